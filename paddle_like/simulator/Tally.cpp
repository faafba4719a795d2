#include "paddle_like/simulator/Tally.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "paddle/function/circuit/shots/Draws.h"
#include "paddle/math/base/Bits.h"

namespace paddle {
namespace {

std::string textOf(const ClassicalRegister& bits, const BitWords& memory) {
  if (bits.format == ClassicalRegister::kBits) {
    std::string text;
    for (size_t at = bits.size; at-- > 0;)
      text += readBits(memory.data(), bits.first + at, 1) == 1 ? '1' : '0';
    return text;
  }
  const uint64_t word = readBits(memory.data(), bits.first, bits.size);
  if (bits.format == ClassicalRegister::kReal) return fmt::to_string(realOf(word));
  if (bits.format == ClassicalRegister::kUnsigned) return fmt::to_string(word);
  return fmt::to_string(
      static_cast<int64_t>(applyNarrow({FormulaOp::kExtendSign, 64, bits.size}, word, 0)));
}

}  // namespace

void Tally::addMemory(const BitWords& memory, size_t shots) {
  std::string text;
  for (auto bits = program_.registers.rbegin(); bits != program_.registers.rend(); ++bits) {
    if (!text.empty() && bits->size > 0) text += ' ';
    text += textOf(*bits, memory);
  }
  counts_[text] += shots;
}

void Tally::addIndex(uint64_t index, size_t shots) { counts_[basisText(program_, index)] += shots; }

void Tally::addValues(const double* values, size_t count, size_t shots) {
  sums_.resize(2 * count);
  const auto weight = static_cast<double>(shots);
  for (size_t at = 0; at < count; ++at) {
    sums_[2 * at] += weight * values[at];
    sums_[2 * at + 1] += weight * values[at] * values[at];
  }
  trajectories_ += weight;
}

void Tally::merge(const Team& team, size_t observables) {
  if (team.size() == 1) return;
  sums_.resize(2 * observables);
  sums_.push_back(trajectories_);
  sums_ = team.sum(sums_);
  trajectories_ = sums_.back();
  sums_.pop_back();
  std::vector<char> texts;
  std::vector<size_t> numbers;
  for (const auto& [text, number] : std::exchange(counts_, {})) {
    texts.insert(texts.end(), text.c_str(), text.c_str() + text.size() + 1);
    numbers.push_back(number);
  }
  for (int rank = 0; rank < team.size(); ++rank) {
    const std::vector<char> theirs = team.broadcast(texts, rank);
    const char* next = theirs.data();
    for (const size_t number : team.broadcast(numbers, rank)) {
      const std::string text = next;
      counts_[text] += number;
      next += text.size() + 1;
    }
  }
}

void Tally::report(SimulationResult& result) && {
  result.counts = std::move(counts_);
  for (size_t at = 0; at < sums_.size(); at += 2) {
    const double mean = sums_[at] / trajectories_;
    const double spread = std::max(0.0, sums_[at + 1] / trajectories_ - mean * mean);
    result.expectations.push_back(mean);
    result.errors.push_back(trajectories_ > 1 ? std::sqrt(spread / (trajectories_ - 1)) : INFINITY);
  }
}

std::string basisText(const Program& program, uint64_t index) {
  std::string text(program.labels ? program.labels->declared : program.qubits, '0');
  for (const int qubit : BitsOf(index))
    text[text.size() - 1 - (program.labels ? program.labels->kept[qubit] : qubit)] = '1';
  return text;
}

std::vector<std::string> shuffledShots(const std::map<std::string, size_t>& counts, uint64_t seed) {
  std::vector<std::string> shots;
  for (const auto& [text, count] : counts) shots.insert(shots.end(), count, text);
  const uint64_t stream = streamOf(seed, ~uint64_t{0});
  for (size_t last = shots.size(); last > 1; --last)
    std::swap(shots[last - 1], shots[mixKey(stream, last) % last]);
  return shots;
}

}  // namespace paddle
