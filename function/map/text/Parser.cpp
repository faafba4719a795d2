// The grammar and the precedence are those of Python's expressions and assignments.
#include <algorithm>
#include <cctype>

#include "paddle/function/Suggest.h"
#include "paddle/function/map/text/Syntax.h"
#include "paddle/math/base/Fail.h"

namespace paddle::map {
namespace {

constexpr size_t kMaxTerms = 8192;
constexpr int kMaxDepth = 200;
constexpr size_t kMaxToken = 400;

// Longer ones first.
constexpr std::string_view kSigns[] = {
    "**=", "//=", "<<=", ">>=", "**", "//", "<<", ">>", "<=", ">=", "==", "!=",
    "+=",  "-=",  "*=",  "/=",  "%=", "&=", "|=", "^=", "+",  "-",  "*",  "/",
    "%",   "&",   "|",   "^",   "~",  "<",  ">",  "=",  "(",  ")",  ",",  ";"};

// The operators between operands, from the loosest. ** binds tighter than a prefix, and is apart.
constexpr std::string_view kLevels[] = {" == != < <= > >= ", " | ",   " ^ ",       " & ",
                                        " << >> ",           " + - ", " * / // % "};

bool isDigit(char c) { return c >= '0' && c <= '9'; }
bool isLetter(char c) { return c == '_' || (c & 0x80) != 0 || std::isalpha(c) != 0; }

class Parser {
 public:
  explicit Parser(const std::string& text) : syntax_{text} { advance(); }

  Syntax statements() && {
    while (!token_.empty()) {
      if (accept(";") || accept("\n")) continue;
      statement();
      if (!token_.empty() && token_ != ";" && token_ != "\n") unexpected("an operator");
    }
    return std::move(syntax_);
  }

 private:
  void advance() {
    const std::string& text = syntax_.text;
    place_ = end_;
    for (; place_ < text.size(); ++place_) {
      if (text[place_] == '#') place_ = std::min(text.find('\n', place_), text.size());
      const char c = text[place_];
      if (c != ' ' && c != '\t' && c != '\r' && (c != '\n' || open_ == 0)) break;
    }
    end_ = tokenEnd();
    if (end_ - place_ > kMaxToken) refuse(fmt::format("a word has more than {} bytes", kMaxToken));
    token_ = text.substr(place_, end_ - place_);
    open_ += token_ == "(" ? 1 : token_ == ")" ? -1 : 0;
  }

  size_t tokenEnd() const {
    const std::string& text = syntax_.text;
    size_t end = place_;
    if (end == text.size()) return end;
    const bool isNumber = isDigit(text[end]) || (text[end] == '.' && isDigit(text[end + 1]));
    const auto continuesNumber = [&](char c) {
      return c == '.' || ((c == '+' || c == '-') && (text[end - 1] | 0x20) == 'e');
    };
    while (isLetter(text[end]) || isDigit(text[end]) || (isNumber && continuesNumber(text[end])))
      ++end;
    if (end > place_) return end;
    for (const std::string_view sign : kSigns) {
      if (text.compare(end, sign.size(), sign) == 0) return end + sign.size();
    }
    return end + 1;
  }

  bool accept(const char* sign) {
    if (token_ != sign) return false;
    advance();
    return true;
  }

  void expect(const char* sign) {
    if (!accept(sign)) unexpected(fmt::format("{:?}", sign));
  }

  [[noreturn]] void refuse(const std::string& message) const { syntax_.refuse(place_, message); }

  [[noreturn]] void unexpected(const std::string& wanted) const {
    if (token_ == "and" || token_ == "or" || token_ == "not")
      refuse("write &, | and ~ for and, or and not, with each comparison in parentheses");
    if (token_ == "if") refuse("write where(condition, a, b) for a choice");
    refuse(fmt::format("expected {}, but found {}", wanted,
                       token_.empty() ? "the end" : fmt::format("{:?}", token_)));
  }

  bool atName() const {
    return isLetter(token_[0]) && token_ != "not" && token_ != "True" && token_ != "False" &&
           token_ != "true" && token_ != "false";
  }

  std::string peek() {
    const auto state = std::tuple(token_, place_, end_, open_);
    advance();
    std::string next = token_;
    std::tie(token_, place_, end_, open_) = state;
    return next;
  }

  int add(Term term) {
    if (syntax_.terms.size() == kMaxTerms)
      refuse(fmt::format("there are more than {} operations and operands, the limit", kMaxTerms));
    syntax_.terms.push_back(std::move(term));
    return static_cast<int>(syntax_.terms.size()) - 1;
  }

  int addOperator(const std::string& sign, size_t place, std::vector<int> args) {
    const Operation* operation = findOperation(sign);
    return add({operation->op, place, operation, std::move(args), true});
  }

  int nameOf(const std::string& text, size_t place) {
    const auto [found, isNew] = names_.emplace(text, names_.size());
    if (isNew) syntax_.names.push_back({text, place});
    return found->second;
  }

  int read(int name, size_t place) {
    syntax_.names[name].isRead |= !syntax_.names[name].isAssigned;
    Term term{Op::kName, place};
    term.name = name;
    return add(term);
  }

  void statement() {
    const size_t place = place_;
    std::string sign = atName() ? peek() : "";
    const bool assigns = !sign.empty() && sign.back() == '=' && !isAt(0, sign);
    // No name in a text has a space.
    const int name = nameOf(assigns ? token_ : fmt::format("result {}", ++unnamed_), place);
    if (assigns) advance();
    const size_t signPlace = place_;
    if (assigns) advance();
    const bool isUpdate = assigns && sign != "=";
    const int old = isUpdate ? read(name, place) : -1;
    int value = binary(0);
    if (isUpdate) value = addOperator(sign.substr(0, sign.size() - 1), signPlace, {old, value});
    syntax_.names[name].isAssigned = true;
    syntax_.statements.push_back({name, value, place, isUpdate});
  }

  static bool isAt(size_t level, const std::string& sign) {
    return !sign.empty() && kLevels[level].find(" " + sign + " ") != std::string_view::npos;
  }

  int binary(size_t level) {
    if (level == std::size(kLevels)) return prefixed();
    int left = binary(level + 1);
    for (int count = 0; isAt(level, token_); ++count) {
      if (level == 0 && count > 0) refuse("comparisons do not chain; write (a < b) & (b < c)");
      const auto [sign, place] = std::pair(token_, place_);
      advance();
      left = addOperator(sign, place, {left, binary(level + 1)});
    }
    return left;
  }

  int prefixed() {
    if (++depth_ > kMaxDepth) refuse(fmt::format("this is nested more than {} deep", kMaxDepth));
    const auto [sign, place] = std::pair(token_, place_);
    int value = 0;
    if (accept("-") || accept("+") || accept("~")) {
      value = addOperator(sign + "x", place, {prefixed()});
    } else {
      value = operand();
      const size_t powerPlace = place_;
      if (accept("**")) value = addOperator("**", powerPlace, {value, prefixed()});
    }
    --depth_;
    return value;
  }

  int operand() {
    const auto [word, place] = std::pair(token_, place_);
    if (accept("(")) {
      const int value = binary(0);
      expect(")");
      return value;
    }
    if (atName()) {
      advance();
      return accept("(") ? call(word, place) : read(nameOf(word, place), place);
    }
    const std::optional<Number> number = readNumber(word);
    if (!number && isDigit(word[0])) refuse(fmt::format("cannot read the number {:?}", word));
    if (!number) unexpected("a name, a number or \"(\"");
    advance();
    Term term{Op::kNumber, place};
    term.number = *number;
    return add(term);
  }

  int call(const std::string& name, size_t place) {
    Term term{Op::kCast, place, findOperation(name)};
    if (term.operation != nullptr) {
      term.op = term.operation->op;
    } else {
      term.type = typeNamed(name, place);
    }
    bool hasOptions = false;
    while (token_ != ")") {
      if (isReduction(term.op) && !term.args.empty()) {
        option(term, name);
        hasOptions = true;
      } else {
        term.args.push_back(binary(0));
      }
      if (!accept(",")) break;
    }
    const size_t arity = term.operation != nullptr ? term.operation->arity : 1;
    if (token_ == ")" && !hasOptions && term.args.size() != arity) {
      syntax_.refuse(place, fmt::format("{} takes {} argument{}, but has {}", name, arity,
                                        arity == 1 ? "" : "s", term.args.size()));
    }
    expect(")");
    return add(term);
  }

  ValueType typeNamed(const std::string& name, size_t place) const {
    std::vector<std::string> known = functionNames();
    for (const ValueType type : kValueTypes) {
      if (name == known.emplace_back(valueTypeName(type))) return type;
    }
    syntax_.refuse(place, fmt::format("there is no function {:?}{}", name, suggest(name, known)));
  }

  void option(Term& term, const std::string& function) {
    if (accept("keepdims")) {
      expect("=");
      const std::optional<Number> flag = readNumber(token_);
      if (!flag || flag->kind > Kind::kInteger) unexpected("True or False");
      term.keepsDims = flag->real != 0;
      return advance();
    }
    if (term.axes || !accept("axis")) {
      refuse(fmt::format("after its array, {} takes axis= and keepdims=, once each{}", function,
                         term.op == Op::kSum ? "" : "; " + function + "imum compares two arrays"));
    }
    expect("=");
    if (accept("None")) return;
    term.axes.emplace();
    if (!accept("(")) return term.axes->push_back(axis());
    while (token_ != ")") {
      term.axes->push_back(axis());
      if (!accept(",")) break;
    }
    expect(")");
  }

  int64_t axis() {
    const int sign = accept("-") ? -1 : 1;
    const std::optional<Number> number = readNumber(token_);
    if (!number || number->kind != Kind::kInteger || !number->fits(VALUE_TYPE_INT32))
      unexpected("the number of an axis");
    advance();
    return sign * static_cast<int64_t>(number->real);
  }

  Syntax syntax_;
  std::map<std::string, int> names_;
  /// Empty at the end of the text.
  std::string token_;
  size_t place_ = 0;
  size_t end_ = 0;
  /// Within parentheses, a new line does not end the statement.
  int open_ = 0;
  int depth_ = 0;
  int unnamed_ = 0;
};

}  // namespace

Syntax parse(const std::string& text) { return Parser(text).statements(); }

}  // namespace paddle::map
