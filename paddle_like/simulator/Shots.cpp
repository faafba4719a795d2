#include "paddle_like/simulator/Shots.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "paddle/function/ProgressScope.h"
#include "paddle/function/measure/SampleTree.h"
#include "paddle/math/Bits.h"

namespace paddle {
namespace {

// Shots that have had the same results so far. One that waits keeps no state, and starts again
// from the beginning with its results known.
struct History {
  std::vector<bool> results;
  size_t shots;
  uint64_t key;
};

class ShotRunner {
 public:
  ShotRunner(const Program& program, State& state) : program_(program), state_(state) {
    if (program.start) targeted_ = maskOf(program.start->qubits);
    for (const Circuit& circuit : program.circuits) {
      for (const CircuitGate& gate : circuit.gates()) targeted_ |= maskOf(gate.targets);
    }
  }

  std::map<std::string, size_t> run(size_t shots, uint64_t seed,
                                    const std::function<void(double)>& progress) {
    waiting_ = {{{}, shots, seed}};
    size_t finished = 0;
    while (!waiting_.empty()) {
      History history = std::move(waiting_.back());
      waiting_.pop_back();
      std::optional<ProgressScope> scope;
      if (progress) {
        scope.emplace([&](double share) {
          progress(program_.dynamic ? static_cast<double>(finished) / static_cast<double>(shots)
                                    : share);
        });
      }
      follow(history);
      count(history);
      finished += history.shots;
    }
    return std::move(counts_);
  }

 private:
  void follow(History& history) {
    const Circuit* first = circuitFromZeros(program_);
    if (first != nullptr) {
      state_.applyToZeros(*first);
    } else {
      state_.setToZeros();
      if (program_.start) state_.load(*program_.start);
    }
    bits_.assign(program_.clbits, false);
    size_t measured = 0;
    for (size_t next = first != nullptr ? 1 : 0; next < program_.instructions.size();) {
      const Instruction& instruction = program_.instructions[next++];
      if (instruction.kind == Instruction::kGates) {
        state_.apply(program_.circuits[instruction.operand]);
      } else if (instruction.kind == Instruction::kJump) {
        next = instruction.target;
      } else if (instruction.kind == Instruction::kJumpUnless) {
        if (!program_.conditions[instruction.operand].holds(bits_)) next = instruction.target;
      } else if (const size_t resets = resetsOfAll(next - 1); resets > 0) {
        state_.setToZeros();
        next += resets - 1;
      } else {
        if (measured == history.results.size()) split(history, probabilityOfOne(instruction));
        const bool result = history.results[measured++];
        state_.collapse(instruction.qubit, result);
        if (instruction.kind == Instruction::kMeasure)
          bits_[instruction.operand] = result != instruction.inverted;
        if (instruction.kind == Instruction::kReset && result) state_.flip(instruction.qubit);
      }
    }
  }

  // How many instructions from `first` on reset every qubit that a gate can change, or else 0.
  size_t resetsOfAll(size_t first) const {
    uint64_t left = targeted_;
    for (size_t at = first; at < program_.instructions.size(); ++at) {
      const Instruction& instruction = program_.instructions[at];
      if (instruction.kind != Instruction::kReset || !hasBit(left, instruction.qubit)) break;
      left &= ~bit(instruction.qubit);
      if (left == 0) return at + 1 - first;
    }
    return 0;
  }

  // Both results of a reset leave the same state unless its qubit is entangled, so one will do.
  double probabilityOfOne(const Instruction& instruction) {
    const std::vector<double> weights = state_.weights(instruction.qubit);
    const double probability = weights[1] / (weights[0] + weights[1]);
    if (instruction.kind != Instruction::kReset || !(probability > 0 && probability < 1))
      return probability;
    const std::vector<double> xy = state_.expectations(fmt::format("X{0},Y{0}", instruction.qubit));
    const bool isSeparate = 4 * weights[0] * weights[1] - xy[0] * xy[0] - xy[1] * xy[1] < 1e-10;
    return isSeparate ? std::round(probability) : probability;
  }

  // Gives `history` its next result. Shots that get the other one become a history of their own.
  void split(History& history, double probabilityOfOne) {
    size_t ones = 0;
    for (size_t shot = 0; shot < history.shots; ++shot) {
      ones += goesRight(mixKey(history.key, 2 + shot), 0, 1 - probabilityOfOne, probabilityOfOne)
                  ? 1
                  : 0;
    }
    if (ones > 0 && ones < history.shots) {
      waiting_.push_back({history.results, ones, mixKey(history.key, 1)});
      waiting_.back().results.push_back(true);
      history.shots -= std::exchange(ones, 0);
    }
    history.results.push_back(ones > 0);
    history.key = mixKey(history.key, ones > 0 ? 1 : 0);
  }

  void count(const History& history) {
    if (history.shots == 0) return;
    const bool everyQubit = program_.clbits == 0 || !program_.measures();
    if (!everyQubit && program_.finalMeasurements.empty()) {
      counts_[registerText()] += history.shots;
      return;
    }
    uint64_t read = everyQubit ? lowBits(program_.qubits) : 0;
    for (const Instruction& measurement : program_.finalMeasurements)
      read |= bit(measurement.qubit);
    std::vector<int64_t> shots = state_.sample(history.shots, history.key);
    if (shots[0] < 0)
      throw Exception("the state's norm is 0 or not finite, so it cannot be measured");
    for (int64_t& shot : shots) shot &= static_cast<int64_t>(read);
    // A part at a time, so that a listener can stop it.
    constexpr ptrdiff_t kSortedAtOnce = 1 << 21;
    for (auto shot = shots.begin(), sorted = shot; shot != shots.end();) {
      if (shot == sorted) {
        if (shot != shots.begin()) ProgressScope::repeatReport(DEVICE_TYPE_CPU);
        sorted += std::min(kSortedAtOnce, shots.end() - shot);
        std::sort(shot, sorted);
      }
      const auto end = std::upper_bound(shot, sorted, *shot);
      for (const Instruction& measurement : program_.finalMeasurements)
        bits_[measurement.operand] = hasBit(*shot, measurement.qubit) != measurement.inverted;
      counts_[everyQubit ? basisText(program_, *shot) : registerText()] += end - shot;
      shot = end;
    }
  }

  std::string registerText() const {
    std::string text;
    for (auto bits = program_.registers.rbegin(); bits != program_.registers.rend(); ++bits) {
      if (!text.empty() && bits->size > 0) text += ' ';
      for (size_t i = bits->size; i-- > 0;) text += bits_[bits->first + i] ? '1' : '0';
    }
    return text;
  }

  const Program& program_;
  State& state_;
  uint64_t targeted_ = 0;
  std::vector<History> waiting_;
  std::vector<bool> bits_;
  std::map<std::string, size_t> counts_;
};

}  // namespace

std::map<std::string, size_t> runShots(const Program& program, State& state, size_t shots,
                                       uint64_t seed, const std::function<void(double)>& progress) {
  return ShotRunner(program, state).run(shots, seed, progress);
}

std::string basisText(const Program& program, uint64_t index) {
  std::string text(program.labels ? program.labels->declared : program.qubits, '0');
  for (const int qubit : BitsOf(index))
    text[text.size() - 1 - (program.labels ? program.labels->kept[qubit] : qubit)] = '1';
  return text;
}

const Circuit* circuitFromZeros(const Program& program) {
  if (program.start || program.instructions.empty()) return nullptr;
  const Instruction& first = program.instructions[0];
  return first.kind == Instruction::kGates ? &program.circuits[first.operand] : nullptr;
}

}  // namespace paddle
