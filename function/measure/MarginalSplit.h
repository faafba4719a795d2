#pragma once

#include <algorithm>

#include "paddle/function/measure/MeasureOps.h"
#include "paddle/math/base/Bits.h"

namespace paddle {

/// How both devices split a marginal sum. A task keeps one sum for each value of the lowest bits,
/// and goes through the values of the `inner` bits. Tasks that differ only in the `chunk` bits add
/// to the same results, which a second step finishes.
struct MarginalSplit {
  static constexpr int kLowBits = 8;
  static constexpr int kInnerBits = 8;

  explicit MarginalSplit(const MarginalProblem& problem)
      : low(lowBits(std::min(problem.qubits, kLowBits))), kept(maskOf(problem.kept)) {
    chunk = lowBits(problem.qubits) & ~low & ~kept;
    for (int i = 0; i < kInnerBits; ++i) {
      inner |= chunk & -chunk;
      chunk &= ~inner;
    }
    taskBits = problem.qubits - countBits(low | inner);
  }

  size_t chunks() const { return bit(countBits(chunk)); }

  uint64_t low;
  uint64_t kept;
  uint64_t inner = 0;
  uint64_t chunk = 0;
  /// A state has 2^taskBits tasks.
  int taskBits = 0;
};

}  // namespace paddle
