// What the GPU's kernels on states share.
#pragma once

#include "paddle/function/measure/MeasureOps.h"
#include "paddle/function/measure/SampleTree.h"
#include "paddle/math/gpu/Kernel.cuh"

namespace paddle {

using Wide = GpuComplex<double>;

/// Evenly spaced states, and their rows of results.
template <class T, class Result = double>
struct StateRun {
  typename GpuType<T>::Loose* states;
  Result* results;
  int qubits;
  uint64_t count;
  int64_t stride;
  int64_t resultStride;
  /// From one state to the next: in the states, in the results, and in the states' numbers.
  int64_t steps[3];
  int64_t firstNumber;

  __device__ auto& at(uint64_t item, uint64_t index) const {
    return states[static_cast<int64_t>(item) * steps[0] + static_cast<int64_t>(index) * stride];
  }
  __device__ Wide read(uint64_t item, uint64_t index) const {
    const auto value = at(item, index);
    return {value.re, value.im};
  }
  /// 0 past the state's end.
  __device__ double weight(uint64_t item, uint64_t index) const {
    if (index >> qubits != 0) return 0;
    const Wide value = read(item, index);
    return weightOf(value.re, value.im);
  }
  __device__ Result& result(uint64_t item, uint64_t index) const {
    return results[static_cast<int64_t>(item) * steps[1] +
                   static_cast<int64_t>(index) * resultStride];
  }
};

/// Calls `visit(T(), run)` for runs that are short enough for one grid.
template <class Result, class Visit>
void forEachStateRun(const States& states, const ResultRow& out, Workspace& workspace,
                     const Visit& visit) {
  constexpr size_t kMaxStates = size_t{1} << 20;
  if (loopCount(states.batch) == 0 || out.size == 0) return;
  visitTypeAmong<complex64, complex128>(states.type, [&](auto zero) {
    using T = decltype(zero);
    forEachRun(states.batch, kMaxStates, [&](const Loop& run, const LoopOffsets& offsets) {
      const Workspace::Reuse reuse(workspace);
      visit(zero,
            StateRun<T, Result>{static_cast<typename GpuType<T>::Loose*>(states.state) + offsets[0],
                                static_cast<Result*>(out.data) + offsets[1],
                                states.qubits,
                                run.extent,
                                states.stride,
                                out.stride,
                                {run.strides[0], run.strides[1], run.strides[2]},
                                offsets[2]});
    });
  });
}

__device__ inline double warpSum(double value, bool largest = false) {
  for (int distance = 1; distance < kWarpSize; distance *= 2)
    value = joinWeights(largest, value, shuffleXor(value, distance));
  return value;
}

/// One warp for each of a state's `size` sums, which lie in `chunks` parts. `targets` is null, or
/// as in PauliPass.
template <class T>
__global__ void finishSums(StateRun<T> run, const double* partial, uint64_t size, uint64_t chunks,
                           const int64_t* targets, bool largest) {
  const uint64_t sum = gridThread() / kWarpSize;
  if (sum >= run.count * size) return;
  double value = 0;
  for (uint64_t i = threadIdx.x % kWarpSize; i < chunks; i += kWarpSize)
    value = joinWeights(largest, value, partial[sum * chunks + i]);
  value = warpSum(value, largest);
  if (threadIdx.x % kWarpSize != 0) return;
  const uint64_t target = targets != nullptr ? targets[sum % size] : 2 * (sum % size);
  double& result = run.result(sum / size, target / 2);
  result = target % 2 == 1 ? result + value : value;
}

}  // namespace paddle
