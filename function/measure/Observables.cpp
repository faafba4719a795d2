#include "paddle/function/measure/Observables.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <optional>
#include <utility>

#include "paddle/math/base/Bits.h"
#include "paddle/math/base/Fail.h"

namespace paddle {
namespace {

class TermParser {
 public:
  TermParser(const std::string& text, QubitPlaces places)
      : text_(text), places_(std::move(places)) {}

  std::vector<PauliTerm> parse(uint64_t& named) {
    std::vector<PauliTerm> terms;
    for (size_t observable = 0;;) {
      terms.push_back(term(observable, named));
      if (next() == '\0' && at_ == text_.size()) return terms;
      if (accept(',')) {
        ++observable;
      } else if (next() != '+' && next() != '-') {
        refuse("a Pauli such as X0, Y1 or Z2, or one of + - ,");
      }
    }
  }

  /// The Pauli matrices of each term so far, as the text spells them.
  std::vector<std::string_view> spellings;

 private:
  PauliTerm term(size_t observable, uint64_t& named) {
    PauliTerm term{1, 0, 0, observable};
    for (bool minus = false; (minus = accept('-')) || accept('+');) term.weight *= minus ? -1 : 1;
    const size_t start = at_;
    if (isDigit(next()) || next() == '.') term.weight *= number<double>("a weight");
    seen_.clear();
    const size_t paulis = at_;
    while (true) {
      const bool times = at_ > start && accept('*');
      const auto letter = static_cast<char>(std::toupper(static_cast<unsigned char>(next())));
      if (letter != 'I' && (letter < 'X' || letter > 'Z')) {
        if (times || at_ == start) refuse("a weight, or a Pauli such as X0, Y1 or Z2");
        spellings.push_back(std::string_view(text_).substr(paulis, at_ - paulis));
        return term;
      }
      if (!isDigit(text_[++at_]) && letter == 'I') continue;
      const auto qubit = number<unsigned>("a qubit's number");
      const bool outside = !places_ && qubit >= 62;
      if (outside || std::count(seen_.begin(), seen_.end(), qubit) > 0) {
        fail("qubit {} is {} in the observables, before character {}", qubit,
             outside ? "out of range" : "repeated", at_ + 1);
      }
      seen_.push_back(qubit);
      const std::optional<int> place = places_ ? places_(qubit) : static_cast<int>(qubit);
      const bool flips = letter == 'X' || letter == 'Y';
      if (!place) {
        if (flips) term.weight = 0;
        continue;
      }
      named |= bit(*place);
      if (flips) term.flips |= bit(*place);
      if (letter == 'Z' || letter == 'Y') term.signs |= bit(*place);
    }
  }

  static bool isDigit(char c) { return c >= '0' && c <= '9'; }

  char next() {
    while (std::isspace(static_cast<unsigned char>(text_[at_])) != 0) ++at_;
    return text_[at_];
  }

  bool accept(char c) {
    if (next() != c) return false;
    ++at_;
    next();
    return true;
  }

  template <class T>
  T number(const char* what) {
    T value{};
    const auto [end, error] =
        std::from_chars(text_.data() + at_, text_.data() + text_.size(), value);
    if (error != std::errc()) refuse(what);
    at_ = end - text_.data();
    return value;
  }

  [[noreturn]] void refuse(const char* expected) const {
    fail("expected {} at character {} of the observables, but found {}", expected, at_ + 1,
         at_ < text_.size() ? fmt::format("{:?}", text_.substr(at_, 20)) : "their end");
  }

  const std::string& text_;
  /// Empty if qubits keep their numbers.
  QubitPlaces places_;
  size_t at_ = 0;
  std::vector<unsigned> seen_;
};

int highestBit(uint64_t mask) { return 63 - __builtin_clzll(mask); }

// The combination of the basis that gives `flips`. The basis grows if it must and can.
std::optional<unsigned> coordinates(PauliPass& pass, uint64_t flips, size_t tileBits) {
  unsigned result = 0;
  while (flips != 0) {
    const int top = highestBit(flips);
    if (!hasBit(pass.pivots, top)) {
      if (pass.basis.size() == tileBits) return std::nullopt;
      pass.basis.push_back(flips);
      pass.pivots |= bit(top);
    }
    const auto same = std::find_if(pass.basis.begin(), pass.basis.end(),
                                   [&](uint64_t v) { return highestBit(v) == top; });
    result ^= 1U << (same - pass.basis.begin());
    flips ^= *same;
  }
  return result;
}

// Takes terms from `next` on for as long as they fit.
PauliPass nextPass(std::vector<PauliTerm>::const_iterator& next,
                   std::vector<PauliTerm>::const_iterator end, int qubits,
                   std::vector<bool>& begun) {
  const size_t tileBits = std::min(qubits, PauliPass::kMaxTileBits);
  PauliPass pass;
  // The lowest bits make a tile's reads whole lines of memory.
  for (int position = 0; position < std::min(qubits, 3); ++position)
    coordinates(pass, bit(position), tileBits);
  std::map<size_t, std::vector<TileTerm>> byObservable;
  for (; next != end && byObservable.size() < PauliPass::kMaxSlots; ++next) {
    const std::optional<unsigned> flips = coordinates(pass, next->flips, tileBits);
    if (!flips) break;
    // Each Y is i X Z, and only the real part of the sum remains.
    const int ys = countBits(next->flips & next->signs) % 4;
    const double weight = ys == 1 || ys == 2 ? -next->weight : next->weight;
    byObservable[next->observable].push_back(
        {ys % 2 == 0 ? weight : 0, ys % 2 == 0 ? 0 : weight, next->signs, 0, *flips});
  }
  while (pass.basis.size() < tileBits) coordinates(pass, bit(lowestBit(~pass.pivots)), tileBits);

  for (const auto& [observable, terms] : byObservable) {
    for (TileTerm term : terms) {
      for (size_t j = 0; j < tileBits; ++j)
        term.signs |= (countBits(pass.basis[j] & term.outerSigns) % 2) << j;
      term.slot = static_cast<int>(pass.targets.size());
      pass.terms.push_back(term);
    }
    pass.targets.push_back(static_cast<int64_t>(2 * observable + (begun[observable] ? 1 : 0)));
    begun[observable] = true;
  }
  return pass;
}

}  // namespace

Observables::Observables(std::string text) : text_(std::move(text)) {
  terms_ = TermParser(text_, {}).parse(qubits_);
}

std::string renumberObservables(const std::string& text, const QubitPlaces& places) {
  uint64_t named = 0;
  std::string result;
  size_t observable = 0;
  for (const PauliTerm& term : TermParser(text, places).parse(named)) {
    if (std::exchange(observable, term.observable) != term.observable) result += ',';
    result += fmt::format(" {:+}", term.weight);
    for (const int qubit : BitsOf(term.flips | term.signs)) {
      const char flip = hasBit(term.signs, qubit) ? 'Y' : 'X';
      result += fmt::format(" {}{}", hasBit(term.flips, qubit) ? flip : 'Z', qubit);
    }
  }
  return result;
}

std::string weightedSum(const std::vector<std::pair<std::string, double>>& sums) {
  std::string result;
  for (const auto& [text, weight] : sums) {
    uint64_t named = 0;
    // Only the weights are wanted, so any place will do for a qubit.
    TermParser parser(text, [](size_t /*qubit*/) { return 0; });
    const std::vector<PauliTerm> terms = parser.parse(named);
    if (terms.back().observable > 0) fail("{:?} has a comma, but must be one sum", text);
    for (size_t i = 0; i < terms.size(); ++i)
      result += fmt::format(" {:+} {}", weight * terms[i].weight, parser.spellings[i]);
  }
  return result.empty() ? "0" : result;
}

std::vector<PauliPass>& Observables::passes(int stateQubits) {
  std::vector<PauliPass>& passes = passes_[stateQubits];
  if (!passes.empty()) return passes;
  std::vector<PauliTerm> sorted = terms_;
  std::stable_sort(sorted.begin(), sorted.end(),
                   [](const PauliTerm& a, const PauliTerm& b) { return a.flips < b.flips; });
  std::vector<bool> begun(count());
  for (auto next = sorted.cbegin(); next != sorted.cend();)
    passes.push_back(nextPass(next, sorted.cend(), stateQubits, begun));
  return passes;
}

}  // namespace paddle
