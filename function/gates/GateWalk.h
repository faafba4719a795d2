// How the CPU's threads walk over the groups of a batch of states.
#pragma once

#include <algorithm>
#include <utility>

#include "paddle/function/gates/GateRows.h"
#include "paddle/math/base/Parallel.h"

namespace paddle {

/// Consecutive groups of one state: those indices whose bits in `skipMask` are 0.
template <class T>
struct GroupRun {
  T* state;
  uint64_t index;
  uint64_t count;
  uint64_t skipMask;

  /// Returns the index and moves on. Setting the skipped bits makes the carry jump over them.
  uint64_t next() {
    --count;
    return std::exchange(index, ((index | skipMask) + 1) & ~skipMask);
  }

  /// The next few. Past the end it repeats the last, which is harmless to a kernel that loads them
  /// all before it stores any.
  template <int kCount>
  std::array<uint64_t, kCount> take() {
    std::array<uint64_t, kCount> indices;
    for (int i = 0; i < kCount; ++i) indices[i] = i == 0 || count > 0 ? next() : indices[i - 1];
    return indices;
  }
};

/// Shares the groups out among threads, and calls `body(run)`. A group takes `cost` operations.
template <class T, class Body>
void forEachGroupRun(const GateProblem& problem, uint64_t skipMask, size_t cost, const Body& body) {
  const int freeBits = problem.qubits - __builtin_popcountll(skipMask);
  const uint64_t perState = uint64_t{1} << freeBits;
  const uint64_t total = loopCount(problem.batch) * perState;
  parallelRanges(total, total * cost, [&](uint64_t group, uint64_t end) {
    while (group < end) {
      const uint64_t first = group & (perState - 1);
      const uint64_t count = std::min(end - group, perState - first);
      T* state = static_cast<T*>(problem.state) + loopOffsets(problem.batch, group >> freeBits)[0];
      body(GroupRun<T>{state, spreadBits(first, skipMask), count, skipMask});
      group += count;
    }
  });
}

/// The vector kernels, for states of stride 1. Returns false, with nothing done, for a state
/// smaller than a vector or a processor without vectors.
bool applyGateWithVectors(const GateProblem& problem, const GateRows& rows, Workspace& workspace);

}  // namespace paddle
