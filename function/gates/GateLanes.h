// A gate restated for vectors of amplitudes, whose lanes the lowest bits of an index select.
#pragma once

#include "paddle/function/gates/GateRows.h"

namespace paddle {

/// The rows of neighbouring groups lie in a few vectors. Targets above the lanes choose the vector,
/// and a target among the lanes is reached by a shuffle that exchanges lane l with lane l ^ x.
struct GateLanes {
  static constexpr int kMaxLanes = 8;

  /// `laneCount` is the number of amplitudes in a vector.
  GateLanes(const GateProblem& problem, const GateRows& rows, int laneCount) : lanes(laneCount) {
    const auto laneMask = static_cast<uint64_t>(lanes - 1);
    skipMask = rows.fixedMask | laneMask;
    for (int row = 0; row < rows.count; ++row) {
      const uint64_t offset = rows.bits[row] & ~laneMask;
      int vector = 0;
      while (vector < vectorCount && offsets[vector] != offset) ++vector;
      if (vector == vectorCount) {
        offsets[vectorCount++] = offset;
        rowAt[vector].fill(-1);
      }
      for (int lane = 0; lane < lanes; ++lane) {
        if ((lane & rows.fixedMask) == (rows.bits[row] & laneMask)) rowAt[vector][lane] = row;
      }
    }
    const uint64_t laneTargets = rows.fixedMask & ~problem.controlMask & laneMask;
    for (int x = 0; x < lanes; ++x) {
      if ((x & ~laneTargets) == 0) shuffles[shuffleCount++] = x;
    }
  }

  int lanes;
  /// The bits of an index that stay 0 from one step of a kernel to the next.
  uint64_t skipMask = 0;
  int vectorCount = 0;
  /// Where each vector starts, from the step's index.
  std::array<uint64_t, kMaxGateRows> offsets;
  /// The row in each lane of each vector, or -1 for an amplitude that must not change.
  std::array<std::array<int, kMaxLanes>, kMaxGateRows> rowAt;
  int shuffleCount = 0;
  /// Each x, ascending from 0.
  std::array<int, kMaxLanes> shuffles;
};

}  // namespace paddle
