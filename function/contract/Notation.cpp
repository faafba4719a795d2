#include "paddle/function/contract/Notation.h"

#include <algorithm>
#include <map>

#include "paddle/math/base/Fail.h"

namespace paddle::contract {
namespace {

bool isUpper(char c) { return c >= 'A' && c <= 'Z'; }
bool isLower(char c) { return c >= 'a' && c <= 'z'; }
bool isLowerOrDigit(char c) { return isLower(c) || (c >= '0' && c <= '9'); }
bool isBlank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

// The bytes of the UTF-8 character at `at`, or 0 if it is ASCII or malformed.
size_t wideLength(const std::string& text, size_t at) {
  const auto lead = static_cast<unsigned char>(text[at]);
  const size_t length = lead < 0xC2 || lead > 0xF4 ? 0 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  for (size_t i = 1; i < length; ++i) {
    if ((text[at + i] & 0xC0) != 0x80) return 0;
  }
  return length;
}

bool has(const Term& term, const std::string& label) {
  return std::count(term.labels.begin(), term.labels.end(), label) > 0;
}

// Both notations ignore white space, even inside a name.
class Parser {
 public:
  explicit Parser(const std::string& text) : text_(text) { skipBlanks(); }

  Notation numpy() {
    Statement statement;
    do {
      addInput(statement, [&] { return letters(nullptr); });
    } while (accept(','));
    if (accept('-')) {
      expect('>', "the > of ->");
      statement.output = letters(&statement);
      if (!atEnd()) refuse("expected a letter or ...");
    } else {
      if (!atEnd()) refuse("expected a letter, a comma, ... or ->");
      statement.output = implicitOutput(statement);
    }
    return {{statement}, true};
  }

  Notation acrotensor() {
    Notation notation;
    do {
      if (notation.statements.size() == kMaxStatements)
        refuse(fmt::format("the limit is {} statements", kMaxStatements));
      Statement& statement = notation.statements.emplace_back();
      statement.output = tensor();
      statement.negate = accept('-');
      statement.accumulate = statement.negate || accept('+');
      expect('=', "=, += or -=");
      do {
        addInput(statement, [&] { return tensor(); });
      } while (!atEnd() && next() != ';');
    } while (accept(';') && !atEnd());
    return notation;
  }

 private:
  template <class Read>
  void addInput(Statement& statement, const Read& read) {
    if (statement.inputs.size() == kMaxOperands)
      refuse(fmt::format("the limit is {} operands in a product", kMaxOperands));
    statement.inputs.push_back(read());
  }

  // An input's labels, or those of the output of `statement`.
  Term letters(const Statement* statement) {
    Term term;
    for (std::string label; !(label = nextLabel()).empty();) {
      if (label == kEllipsis) {
        if (has(term, label)) refuse("a term may have only one ellipsis");
      } else if (statement != nullptr) {
        if (has(term, label)) refuse("the output repeats the index " + label);
        if (std::none_of(statement->inputs.begin(), statement->inputs.end(),
                         [&](const Term& input) { return has(input, label); })) {
          refuse("no operand has the output's index " + label);
        }
      }
      for (const char c : label) expect(c, "the three dots of an ellipsis");
      term.labels.push_back(label);
    }
    return term;
  }

  // Past Z, opt_einsum names indices by counting through Unicode, letters or not.
  std::string nextLabel() const {
    if (next() == '.') return kEllipsis;
    return text_.substr(at_, isUpper(next()) || isLower(next()) ? 1 : wideLength(text_, at_));
  }

  static Term implicitOutput(const Statement& statement) {
    std::map<std::string, size_t> uses;
    for (const Term& input : statement.inputs) {
      for (const std::string& label : input.labels) ++uses[label];
    }
    Term output{"", {kEllipsis}};
    for (const auto& [label, count] : uses) {
      if (count == 1 && label != kEllipsis) output.labels.push_back(label);
    }
    return output;
  }

  Term tensor() {
    if (!isUpper(next())) refuse("expected a tensor's name, which starts with a capital letter");
    Term term{word([](char c) { return isUpper(c) || isLowerOrDigit(c); })};
    expect('_', "an underscore and an index");
    do {
      term.labels.push_back(word(isLowerOrDigit));
      if (term.labels.back().empty()) refuse("expected an index of small letters and digits");
    } while (accept('_'));
    return term;
  }

  std::string word(bool (*belongs)(char)) {
    std::string taken;
    while (belongs(next())) {
      taken += next();
      accept(next());
    }
    return taken;
  }

  bool atEnd() const { return at_ == text_.size(); }
  char next() const { return text_[at_]; }

  void skipBlanks() {
    while (isBlank(next())) ++at_;
  }

  bool accept(char c) {
    if (next() != c) return false;
    ++at_;
    skipBlanks();
    return true;
  }

  void expect(char c, const std::string& what) {
    if (!accept(c)) refuse("expected " + what);
  }

  [[noreturn]] void refuse(const std::string& cause) const {
    constexpr size_t kShown = 40;
    std::vector<std::string> characters;
    size_t before = 0;
    for (size_t at = 0; at < text_.size() && characters.size() < before + kShown;) {
      const char c = text_[at];
      const char plain = isBlank(c) ? ' ' : c < ' ' || c > '~' ? '?' : c;
      const size_t wide = wideLength(text_, at);
      characters.push_back(wide > 0 ? text_.substr(at, wide) : std::string(1, plain));
      before += at < at_ ? 1 : 0;
      at += characters.back().size();
    }
    const size_t first = before - std::min(before, kShown);
    std::string shown;
    for (size_t i = first; i < characters.size(); ++i) shown += characters[i];
    fail("expr, character {}: {}\n  {}\n  {:>{}}", before + 1, cause, shown, '^',
         before - first + 1);
  }

  const std::string& text_;
  size_t at_ = 0;
};

}  // namespace

Notation parseNotation(const std::string& text) {
  return text.find_first_of("=_") == std::string::npos ? Parser(text).numpy()
                                                       : parseAcrotensor(text);
}

Notation parseAcrotensor(const std::string& text) { return Parser(text).acrotensor(); }

}  // namespace paddle::contract
