#include "paddle/function/Suggest.h"

#include <algorithm>
#include <cctype>
#include <numeric>

namespace paddle {
namespace {

// Levenshtein's distance, ignoring case.
size_t editDistance(const std::string& a, const std::string& b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const unsigned char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 0; j < b.size(); ++j) {
      const bool same = std::tolower(letter) == std::tolower(static_cast<unsigned char>(b[j]));
      const size_t best = std::min({diagonal + (same ? 0 : 1), row[j] + 1, row[j + 1] + 1});
      diagonal = row[j + 1];
      row[j + 1] = best;
    }
  }
  return row.back();
}

}  // namespace

std::string suggest(const std::string& unknown, const std::vector<std::string>& known) {
  const std::string start = unknown.substr(0, 100);
  // Of two that are as near, the one that shares the longer beginning wins.
  const auto distance = [&](const std::string& name) {
    const auto shared = std::mismatch(start.begin(), start.end(), name.begin(), name.end()).first;
    return std::pair(editDistance(start, name), start.end() - shared);
  };
  const auto nearest = std::min_element(
      known.begin(), known.end(), [&](auto& a, auto& b) { return distance(a) < distance(b); });
  return nearest == known.end() ? "" : "; did you mean " + *nearest + "?";
}

std::string shellWord(const std::string& text) {
  const auto isPlain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("_-+=./,:@").find(static_cast<char>(c)) != std::string::npos;
  };
  if (!text.empty() && std::all_of(text.begin(), text.end(), isPlain)) return text;
  std::string quoted = "'";
  for (const char c : text) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

}  // namespace paddle
