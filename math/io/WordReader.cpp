#include "paddle/math/io/WordReader.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <limits>

#include "paddle/math/base/Fail.h"

namespace paddle {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
constexpr size_t kShownBytes = 40;

bool isBlank(char c) { return c == ' ' || c == '\t' || c == '\v' || c == '\f'; }

template <class T>
std::errc parseWhole(std::string_view word, T& value) {
  if (word.size() > 1 && word[0] == '+' && word[1] != '-') word.remove_prefix(1);
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  return end == word.data() + word.size() ? error : std::errc::invalid_argument;
}

// Fortran writes D for E, and drops the letter before an exponent of three digits.
std::string fromFortran(std::string_view word) {
  std::string text(word);
  std::replace_if(
      text.begin(), text.end(), [](char c) { return c == 'D' || c == 'd'; }, 'e');
  const size_t sign = text.find_last_of("+-");
  if (sign != std::string::npos && sign + 4 == text.size() && text.find('.') < sign &&
      std::isdigit(static_cast<unsigned char>(text[sign - 1])) != 0) {
    text.insert(sign, "e");
  }
  return text;
}

}  // namespace

bool WordReader::readLine() {
  constexpr int kEnd = std::char_traits<char>::eof();
  int c = source_.sbumpc();
  if (c == kEnd) return false;
  ++lineNumber_;
  line_.clear();
  for (; c != kEnd && c != '\n' && c != '\r'; c = source_.sbumpc()) {
    if (line_.size() == kMaxLineBytes) fail("the line is longer than {} bytes", kMaxLineBytes);
    line_.push_back(static_cast<char>(c));
  }
  if (c == '\r' && source_.sgetc() == '\n') source_.sbumpc();
  if (lineNumber_ == 1 && line_.rfind(kByteOrderMark, 0) == 0)
    line_.erase(0, kByteOrderMark.size());
  for (size_t at = 0; (at = line_.find(kNoBreakSpace, at)) != std::string::npos;) {
    line_.replace(at, kNoBreakSpace.size(), "  ");
  }
  return true;
}

bool WordReader::next() {
  words_.clear();
  while (words_.empty() && readLine()) {
    auto end = line_.begin();
    for (auto begin = end; (begin = std::find_if_not(end, line_.end(), isBlank)) != line_.end();) {
      end = std::find_if(begin, line_.end(), isBlank);
      words_.emplace_back(&*begin, end - begin);
    }
  }
  return !words_.empty();
}

bool WordReader::next(char comment) {
  while (next()) {
    words_.erase(std::find_if(words_.begin(), words_.end(),
                              [&](std::string_view word) { return word[0] == comment; }),
                 words_.end());
    if (!words_.empty()) return true;
  }
  return false;
}

int64_t WordReader::integer(size_t word, const char* what) const {
  int64_t value = 0;
  const std::errc error = parseWhole(words_[word], value);
  if (error != std::errc()) {
    fail("{} {:?} is {}", what, words_[word].substr(0, kShownBytes),
         error == std::errc::result_out_of_range ? "too large" : "not an integer");
  }
  return value;
}

double WordReader::number(size_t word, const char* what) const {
  double value = 0;
  if (parseWhole(words_[word], value) == std::errc()) return value;
  // The wider type tells a number too small for double, which rounds, from one too large.
  long double wide = 0;
  const std::errc error = parseWhole(fromFortran(words_[word]), wide);
  if (error == std::errc() && std::abs(wide) <= std::numeric_limits<double>::max()) {
    return parseWhole(fromFortran(words_[word]), value) == std::errc() ? value
                                                                       : static_cast<double>(wide);
  }
  fail("{} {:?} is {}", what, words_[word].substr(0, kShownBytes),
       error == std::errc::invalid_argument ? "not a number" : "out of range for float64");
}

}  // namespace paddle
