// Reads a statement of shapes:
//
//   statement = arguments "->" arguments [";" bound {"," bound}]
//   argument  = NAME ":" [TYPE | "real"] "(" ["..."] {NAME | NUMBER} ")"
//   bound     = [NUMBER "<="] NAME ["<=" NUMBER] | NAME ">=" NUMBER
#include <algorithm>
#include <cctype>
#include <charconv>

#include "paddle/function/Shapes.h"
#include "paddle/math/base/Fail.h"

namespace paddle {
namespace {

class StatementReader {
 public:
  explicit StatementReader(const std::string& statement)
      : statement_(statement), rest_(statement) {}

  ShapeStatement read() {
    if (!accept("->")) {
      readArguments(shapes_.inputs);
      expect("->");
    }
    readArguments(shapes_.outputs);
    for (bool more = accept(";"); more; more = accept(",")) readBound();
    if (!rest_.empty()) refuse("its end");
    return std::move(shapes_);
  }

 private:
  void skipSpace() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
  }

  bool accept(std::string_view symbol) {
    skipSpace();
    if (rest_.substr(0, symbol.size()) != symbol) return false;
    rest_.remove_prefix(symbol.size());
    return true;
  }

  void expect(std::string_view symbol) {
    if (!accept(symbol)) refuse(fmt::format("\"{}\"", symbol));
  }

  [[noreturn]] void refuse(const std::string& wanted) const {
    fail("the statement of shapes {:?} needs {} {}", statement_, wanted,
         rest_.empty() ? "at its end" : fmt::format("in place of {:?}", rest_));
  }

  std::optional<size_t> number() {
    skipSpace();
    size_t value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (error != std::errc()) return std::nullopt;
    rest_.remove_prefix(end - rest_.data());
    return value;
  }

  size_t neededNumber() {
    const std::optional<size_t> value = number();
    if (!value) refuse("a number");
    return *value;
  }

  std::string_view nextWord() {
    skipSpace();
    const auto isLetter = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
    return rest_.substr(0, std::find_if_not(rest_.begin(), rest_.end(), isLetter) - rest_.begin());
  }

  std::string name() {
    const std::string word(nextWord());
    if (word.empty() || std::isdigit(static_cast<unsigned char>(word[0])) != 0) refuse("a name");
    rest_.remove_prefix(word.size());
    return word;
  }

  auto findSize(std::string_view word) {
    return std::find_if(shapes_.sizes.begin(), shapes_.sizes.end(),
                        [&](const ShapeStatement::Size& size) { return size.name == word; });
  }

  size_t readSize() {
    const std::optional<size_t> fixed = number();
    const ShapeStatement::Size size =
        fixed ? ShapeStatement::Size{std::to_string(*fixed), *fixed, *fixed}
              : ShapeStatement::Size{name()};
    const auto index = static_cast<size_t>(findSize(size.name) - shapes_.sizes.begin());
    if (index == NamedSizes::kMaxCount)
      fail("the statement of shapes {:?} has more than {} sizes", statement_, index);
    if (index == shapes_.sizes.size()) shapes_.sizes.push_back(size);
    return index;
  }

  void readType(ShapeStatement::Argument& argument) {
    const std::string_view word = nextWord();
    if (word.empty()) return;
    const auto* type = std::find_if(kValueTypes.begin(), kValueTypes.end(),
                                    [&](ValueType known) { return word == valueTypeName(known); });
    if (word == "real") {
      argument.typing = ShapeStatement::Argument::Typing::kReal;
    } else if (type != kValueTypes.end()) {
      argument.typing = ShapeStatement::Argument::Typing::kFixed;
      argument.fixedType = *type;
    } else {
      refuse("a shape in brackets, or before it a type such as int32 or real,");
    }
    rest_.remove_prefix(word.size());
  }

  void readArguments(std::vector<ShapeStatement::Argument>& arguments) {
    do {
      ShapeStatement::Argument& argument = arguments.emplace_back();
      argument.name = name();
      expect(":");
      readType(argument);
      expect("(");
      argument.batched = accept("...");
      argument.text = argument.batched ? "..." : "";
      while (!accept(")")) {
        if (!argument.text.empty() && !accept(",")) refuse("\",\" or \")\"");
        argument.sizes.push_back(readSize());
        argument.text +=
            (argument.text.empty() ? "" : ", ") + shapes_.sizes[argument.sizes.back()].name;
      }
      argument.text = "(" + argument.text + ")";
    } while (accept(","));
  }

  void readBound() {
    const std::optional<size_t> least = number();
    if (least) expect("<=");
    const auto size = findSize(nextWord());
    if (size == shapes_.sizes.end()) refuse("the name of one of its sizes");
    name();
    if (least) size->least = *least;
    if (accept("<=")) {
      size->most = std::min(size->most, neededNumber());
    } else if (!least) {
      expect(">=");
      size->least = neededNumber();
    }
    if (size->least > size->most)
      fail("the statement of shapes {:?} leaves no value for {}", statement_, size->name);
  }

  const std::string& statement_;
  std::string_view rest_;
  ShapeStatement shapes_;
};

}  // namespace

ShapeStatement parseShapes(const std::string& statement) {
  return StatementReader(statement).read();
}

}  // namespace paddle
