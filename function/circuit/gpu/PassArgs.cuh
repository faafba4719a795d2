// A launch as the kernels of a pass get it, and where a thread finds its amplitudes in the state.
#pragma once

#include <glog/logging.h>

#include <algorithm>

#include "paddle/function/circuit/gpu/Kernels.h"
#include "paddle/math/base/Bits.h"
#include "paddle/math/gpu/Kernel.cuh"

namespace paddle {

// How far each bit of a thread's number, and of its block's index, moves in the state, in bytes.
struct Steps {
  int64_t ofThreadBit[8];
  int64_t ofBlockBit[5];
};

template <class T>
struct PassArgs {
  char* state;
  /// In bytes.
  int64_t stride;
  int64_t stateStride;
  /// Whether each amplitude is aligned to its size, and the state fills a block.
  bool plain;
  int blockSize;
  int outerBits;
  int threadBits;
  /// The bits that a tile's number skips, in runs: how many each has, and a mask of its lowest and
  /// all above.
  int runs;
  int runLengths[32];
  uint64_t fromRun[32];
  const GpuComplex<PartOf<T>>* bound;
  /// How far `bound` moves from one state to the next.
  int64_t angles;
  Steps load;
  Steps store;
  /// Where each warp's tile terms start among the records, and where the last end.
  unsigned tileTerms[kTileWarps + 1];
  alignas(16) char records[kRecordBytes];
};

/// `tile` counts through the tiles of one state, and then of the next.
template <class T>
__device__ __forceinline__ unsigned idOf(const PassArgs<T>& args, unsigned tile,
                                         unsigned thread = threadIdx.x) {
  return (tile & ((1U << args.outerBits) - 1)) << args.threadBits | thread;
}

template <class T>
__device__ __forceinline__ char* firstAddress(const PassArgs<T>& args, unsigned tile, char* states,
                                              const Steps& steps) {
  uint64_t index = tile & ((1U << args.outerBits) - 1);
#pragma unroll 1
  for (int run = 0; run < args.runs; ++run) {
    index = (index & ~args.fromRun[run]) | (index & args.fromRun[run]) << args.runLengths[run];
  }
  char* first = states + (tile >> args.outerBits) * args.stateStride +
                static_cast<int64_t>(index) * args.stride;
  for (int j = 0; j < GpuTileSizes<T>::kThreadBits; ++j)
    first += (threadIdx.x >> j & 1) != 0 ? steps.ofThreadBit[j] : 0;
  return first;
}

inline Steps stepsOf(const GpuHolding& holding, int64_t stride) {
  Steps steps{};
  const auto step = [&](int position) { return stride * (int64_t{1} << position); };
  std::transform(holding.thread.begin(), holding.thread.end(), steps.ofThreadBit, step);
  std::transform(holding.block.begin(), holding.block.end(), steps.ofBlockBit, step);
  return steps;
}

template <class T>
PassArgs<T> passArgsOf(const GpuLaunch& launch, const GpuStates<T>& states) {
  constexpr int64_t kBytes = sizeof(T);
  const int qubits = states.qubits;
  const std::vector<int> fixed = listBits(maskOf(launch.tile) | launch.zeros);
  PassArgs<T> args{reinterpret_cast<char*>(states.first), states.stride * kBytes,
                   states.stateStride * kBytes};
  args.bound = reinterpret_cast<const GpuComplex<PartOf<T>>*>(states.bound);
  args.angles = states.boundStride;
  args.blockSize = 1 << launch.load.block.size();
  args.plain = reinterpret_cast<uintptr_t>(args.state) % sizeof(T) == 0 &&
               qubits >= GpuTileSizes<T>::kBlockBits;
  args.outerBits = qubits - static_cast<int>(fixed.size());
  args.threadBits = static_cast<int>(launch.load.thread.size());
  for (size_t j = 0; j < fixed.size(); ++j) {
    if (j == 0 || fixed[j] > fixed[j - 1] + 1) {
      args.runLengths[args.runs] = 0;
      args.fromRun[args.runs++] = ~lowBits(fixed[j]);
    }
    ++args.runLengths[args.runs - 1];
  }
  args.load = stepsOf(launch.load, args.stride);
  args.store = stepsOf(launch.store, args.stride);
  CHECK_LE(launch.bytes(), sizeof(args.records));
  char* end = std::copy(launch.records.begin(), launch.records.end(), args.records);
  args.tileTerms[0] = end - args.records;
  for (int warp = 0; warp < kTileWarps; ++warp) {
    end = std::copy(launch.tileTerms[warp].begin(), launch.tileTerms[warp].end(), end);
    args.tileTerms[warp + 1] = end - args.records;
  }
  return args;
}

}  // namespace paddle
