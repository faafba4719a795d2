#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "paddle/math/base/Exception.h"

namespace paddle::qasm {

struct Source {
  std::string name;
  std::string text;
  /// Where each line starts. It is filled in when a token's place is first wanted.
  mutable std::vector<size_t> lines;
};

/// An error that names its place already.
struct LocatedError : Exception {
  using Exception::Exception;
};

struct Token {
  enum Kind { kEnd, kName, kInteger, kReal, kString, kHardwareQubit, kSymbol };

  Kind kind = kEnd;
  /// Points into the source. A string keeps its quotes.
  std::string_view text;
  const Source* source = nullptr;

  /// For a message: the text in quotes, or "the end of the file".
  std::string shown() const;
  bool isOneOf(std::initializer_list<std::string_view> texts) const;
  /// "file:line:column".
  std::string place() const;
  /// Throws "file:line:column: cause".
  [[noreturn]] void refuse(const std::string& cause) const;

  /// Runs `work`, and gives this token's place to an error of it that has none.
  template <class Work>
  auto locate(const Work& work) const {
    try {
      return work();
    } catch (const LocatedError&) {
      throw;
    } catch (const Exception& error) {
      refuse(error.what());
    }
  }
};

/// The tokens of one file, with one of look-ahead.
class Lexer {
 public:
  /// `version` is 2, 3, or 0 until the version line has been read.
  Lexer(const Source& source, const int& version);

  const Token& peek() const { return next_; }
  /// Reads the rest of this token's line, as if the file ended there.
  void keepToLine(const Token& token);
  /// Goes on with the line after that of `token`.
  void skipLine(const Token& token);
  Token take();
  /// Takes the next token if it is this symbol or word.
  bool accept(std::string_view text);
  void expect(std::string_view text);
  Token expect(Token::Kind kind, const char* what);
  [[noreturn]] void refuseNext(const std::string& expected) const;

 private:
  void skipBlanks();
  Token::Kind scan();
  Token::Kind scanNumber();
  char at(size_t ahead = 0) const { return ahead < rest_.size() ? rest_[ahead] : '\0'; }
  [[noreturn]] void refuseHere(const std::string& cause) const;

  const Source& source_;
  const int& version_;
  std::string_view rest_;
  Token next_;
};

}  // namespace paddle::qasm
