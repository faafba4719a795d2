#pragma once

#include <cstdint>
#include <streambuf>
#include <string>
#include <string_view>
#include <vector>

namespace paddle {

/// Reads a text file as lines of words and numbers, however an editor saved it: with a byte-order
/// mark, any line ending, tabs, no-break spaces, or no final newline.
class WordReader {
 public:
  static constexpr size_t kMaxLineBytes = size_t{1} << 20;

  explicit WordReader(std::streambuf& source) : source_(source) {}

  /// Moves to the next line that has a word. Returns false at the end of the file.
  bool next();
  /// The same, but a word that starts with `comment` ends its line.
  bool next(char comment);

  /// Counted from 1. At the end of the file, the last line.
  size_t lineNumber() const { return lineNumber_; }
  const std::vector<std::string_view>& words() const { return words_; }

  /// Each throws, naming `what`, unless the whole word is such a number.
  int64_t integer(size_t word, const char* what) const;
  /// Also takes Fortran's 1.0D+00 and 1.0-100.
  double number(size_t word, const char* what) const;

 private:
  bool readLine();

  std::streambuf& source_;
  std::string line_;
  size_t lineNumber_ = 0;
  std::vector<std::string_view> words_;
};

}  // namespace paddle
