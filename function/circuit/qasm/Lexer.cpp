#include "paddle/function/circuit/qasm/Lexer.h"

#include <algorithm>
#include <utility>

#include "paddle/math/base/Fail.h"

namespace paddle::qasm {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr std::string_view kNoBreakSpace = "\xC2\xA0";

bool isDigit(char c) { return c >= '0' && c <= '9'; }

bool startsName(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || (c & 0x80) != 0;
}

bool startsWith(std::string_view text, std::string_view start) {
  return text.substr(0, start.size()) == start;
}

}  // namespace

std::string Token::shown() const {
  return kind == kEnd ? "the end of the file" : fmt::format("{:?}", text.substr(0, 40));
}

bool Token::isOneOf(std::initializer_list<std::string_view> texts) const {
  return std::find(texts.begin(), texts.end(), text) != texts.end();
}

std::string Token::place() const {
  const std::string& all = source->text;
  std::vector<size_t>& lines = source->lines;
  if (lines.empty()) {
    lines.push_back(startsWith(all, kByteOrderMark) ? kByteOrderMark.size() : 0);
    for (size_t at = 0; at < all.size(); ++at) {
      if (all[at] == '\n' || (all[at] == '\r' && all[at + 1] != '\n')) lines.push_back(at + 1);
    }
  }
  const auto next = std::upper_bound(lines.begin(), lines.end(), text.data() - all.data());
  // The later bytes of a character in UTF-8 do not count.
  const auto column =
      std::count_if(all.data() + next[-1], text.data(), [](char c) { return (c & 0xc0) != 0x80; });
  return fmt::format("{}:{}:{}", source->name, next - lines.begin(), column + 1);
}

void Token::refuse(const std::string& cause) const { throw LocatedError(place() + ": " + cause); }

Lexer::Lexer(const Source& source, const int& version)
    : source_(source), version_(version), rest_(source.text) {
  if (startsWith(rest_, kByteOrderMark)) rest_.remove_prefix(kByteOrderMark.size());
  take();
}

Token Lexer::take() {
  skipBlanks();
  const char* start = rest_.data();
  const Token::Kind kind = scan();
  return std::exchange(next_, {kind, {start, static_cast<size_t>(rest_.data() - start)}, &source_});
}

void Lexer::keepToLine(const Token& token) {
  rest_ = std::string_view(source_.text).substr(token.text.data() - source_.text.data());
  rest_ = rest_.substr(0, rest_.find_first_of("\r\n"));
  take();
  take();
}

void Lexer::skipLine(const Token& token) {
  rest_ = std::string_view(source_.text).substr(token.text.data() - source_.text.data());
  rest_.remove_prefix(std::min(rest_.find_first_of("\r\n"), rest_.size()));
  take();
}

bool Lexer::accept(std::string_view text) {
  if (next_.text != text) return false;
  take();
  return true;
}

void Lexer::expect(std::string_view text) {
  if (!accept(text)) refuseNext(fmt::format("'{}'", text));
}

Token Lexer::expect(Token::Kind kind, const char* what) {
  if (next_.kind != kind) refuseNext(what);
  return take();
}

void Lexer::refuseNext(const std::string& expected) const {
  next_.refuse(fmt::format("expected {}, but found {}", expected, next_.shown()));
}

void Lexer::refuseHere(const std::string& cause) const {
  Token{Token::kSymbol, rest_, &source_}.refuse(cause);
}

void Lexer::skipBlanks() {
  while (!rest_.empty()) {
    if (at() == ' ' || (at() >= '\t' && at() <= '\r')) {
      rest_.remove_prefix(1);
    } else if (startsWith(rest_, kNoBreakSpace)) {
      rest_.remove_prefix(kNoBreakSpace.size());
    } else if (startsWith(rest_, "//")) {
      rest_.remove_prefix(std::min(rest_.find_first_of("\r\n"), rest_.size()));
    } else if (startsWith(rest_, "/*")) {
      if (version_ == 2) refuseHere("OpenQASM 2 has no /* */ comments; use //");
      const size_t end = rest_.find("*/", 2);
      if (end == std::string_view::npos) refuseHere("this comment has no end");
      rest_.remove_prefix(end + 2);
    } else {
      return;
    }
  }
}

Token::Kind Lexer::scan() {
  if (rest_.empty()) return Token::kEnd;
  const char first = at();
  if (isDigit(first) || (first == '.' && isDigit(at(1)))) return scanNumber();
  if (startsName(first) || (first == '$' && isDigit(at(1)))) {
    do {
      rest_.remove_prefix(1);
    } while (isDigit(at()) ||
             (first != '$' && startsName(at()) && !startsWith(rest_, kNoBreakSpace)));
    return first == '$' ? Token::kHardwareQubit : Token::kName;
  }
  if (first == '"' || first == '\'') {
    const size_t end = rest_.find_first_of(std::string{first, '\r', '\n'}, 1);
    if (end == std::string_view::npos || rest_[end] != first) refuseHere("this string has no end");
    rest_.remove_prefix(end + 1);
    return Token::kString;
  }
  // The longest first. In version 2, "1++2" is a sum.
  for (const std::string_view symbol :
       {"<<=", ">>=", "**=", "->", "==", "!=", "**", "&&", "||", "<=", ">=",
        "<<",  ">>",  "+=",  "-=", "*=", "/=", "%=", "&=", "|=", "^=", "++"}) {
    if (first != symbol[0] || !startsWith(rest_, symbol) || (symbol == "++" && version_ == 2))
      continue;
    rest_.remove_prefix(symbol.size());
    return Token::kSymbol;
  }
  if (first < ' ') {
    refuseHere(
        fmt::format("the byte {:#04x} is not text; the file must be ASCII or UTF-8", int{first}));
  }
  rest_.remove_prefix(1);
  return Token::kSymbol;
}

Token::Kind Lexer::scanNumber() {
  size_t length = 0;
  const auto skipDigits = [&] {
    while (isDigit(at(length)) || (length > 0 && at(length) == '_' && isDigit(at(length + 1))))
      ++length;
  };
  if (at() == '0' && std::string_view("xXbBoO").find(at(1)) != std::string_view::npos) {
    for (length = 2; isDigit(at(length)) || startsName(at(length));) ++length;
    rest_.remove_prefix(length);
    return Token::kInteger;
  }
  skipDigits();
  const size_t whole = length;
  if (at(length) == '.') {
    ++length;
    skipDigits();
  }
  const size_t sign = at(length + 1) == '+' || at(length + 1) == '-' ? 1 : 0;
  if ((at(length) == 'e' || at(length) == 'E') && isDigit(at(length + 1 + sign))) {
    length += 1 + sign;
    skipDigits();
  }
  if (length == whole && whole > 1 && at() == '0' && version_ == 2) {
    refuseHere("an integer may not start with 0");
  }
  rest_.remove_prefix(length);
  return length == whole ? Token::kInteger : Token::kReal;
}

}  // namespace paddle::qasm
