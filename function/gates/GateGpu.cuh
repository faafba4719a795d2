// What the GPU's gate kernels share.
#pragma once

#include "paddle/function/gates/GateRows.h"
#include "paddle/math/gpu/Kernel.cuh"

namespace paddle {

/// Finds the groups of a run of evenly spaced states. A is the type of an amplitude in memory.
template <class A>
struct GroupMap {
  A* state;
  /// In all the states together.
  uint64_t groups;
  int qubits;
  int fixedCount;
  /// Whether each amplitude follows the one before it, from one state to the next as well.
  bool contiguous;
  int64_t stride;
  int64_t stateStride;
  /// For each fixed bit, ascending: that bit and all above it.
  uint64_t fromFixed[64];

  /// The amplitude of a group whose fixed bits are all 0.
  __device__ A* first(uint64_t group) const {
    uint64_t index = group;
    for (int i = 0; i < fixedCount; ++i) index += index & fromFixed[i];
    if (contiguous) return state + index;
    const uint64_t which = index >> qubits;
    return state + static_cast<int64_t>(which) * stateStride +
           static_cast<int64_t>(index - (which << qubits)) * stride;
  }
};

/// Calls `launchOver(map)` for each run of evenly spaced states in the batch.
template <class A, class Launch>
void forEachStateRun(const GateProblem& problem, const GateRows& rows, const Launch& launchOver) {
  GroupMap<A> map{};
  map.qubits = problem.qubits;
  map.stride = problem.stride;
  for (uint64_t rest = rows.fixedMask; rest != 0; rest &= rest - 1) {
    map.fromFixed[map.fixedCount++] = rest | -rest;
  }
  forEachRun(problem.batch, SIZE_MAX, [&](const Loop& states, const LoopOffsets& offsets) {
    map.state = static_cast<A*>(problem.state) + offsets[0];
    map.groups = rows.groups * states.extent;
    map.stateStride = states.strides[0];
    map.contiguous =
        map.stride == 1 && (states.extent == 1 || map.stateStride == int64_t{1} << problem.qubits);
    launchOver(map);
  });
}

/// Calls `visit(T(), A())` with the problem's value type, and the type in which kernels may access
/// its amplitudes at their address.
template <class Visit>
void visitAmplitudeType(const GateProblem& problem, const Visit& visit) {
  visitTypeAmong<complex64, complex128>(problem.type, [&](auto zero) {
    using Types = GpuType<decltype(zero)>;
    if (reinterpret_cast<uintptr_t>(problem.state) % sizeof(zero) == 0) {
      visit(zero, typename Types::Value());
    } else {
      visit(zero, typename Types::Loose());
    }
  });
}

/// For three to six targets.
void applyWideGateOnGpu(const GateProblem& problem, const GateRows& rows, Workspace& workspace);

}  // namespace paddle
