#pragma once

#include <string>
#include <string_view>

#include "paddle/math/Exception.h"

namespace paddle::qasm {

struct Source {
  std::string name;
  std::string text;
};

struct Token {
  enum Kind { kEnd, kName, kInteger, kReal, kString, kHardwareQubit, kSymbol };

  Kind kind = kEnd;
  /// Points into the source. A string keeps its quotes.
  std::string_view text;
  const Source* source = nullptr;

  /// For a message: the text in quotes, or "the end of the file".
  std::string shown() const;
  /// Throws "file:line:column: cause".
  [[noreturn]] void refuse(const std::string& cause) const;

  /// Runs `work`, and gives an error of it this token's place.
  template <class Work>
  void locate(const Work& work) const {
    try {
      work();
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

  int version() const { return version_; }
  const Token& peek() const { return next_; }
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
