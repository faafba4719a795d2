// A thread takes a few blocks of the generator, a thread block's width apart, and writes each with
// one access where the offset and the address allow it.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "paddle/function/random/Philox.h"
#include "paddle/math/gpu/Kernel.cuh"

namespace paddle {
namespace {

constexpr int kThreads = 256;
constexpr int kBlocksOfThread = 4;

template <class T, int kCount>
struct alignas(kCount * sizeof(T) > 16 ? 16 : kCount * sizeof(T)) Packet {
  T at[kCount];
};

template <class Draw, class T>
__global__ void __launch_bounds__(kThreads) fill(const RandomDraw draw, T* out, int64_t count) {
  constexpr int kEach = 4 / Draw::kWords;
  constexpr int64_t kOfTile = kThreads * kBlocksOfThread;
  using Whole = Packet<T, kEach>;
  const uint64_t position =
      (draw.offset + (draw.moreOffset != nullptr ? *draw.moreOffset : 0)) * draw.parts;
  const int64_t tileStart = blockIdx.x * kOfTile * kEach - static_cast<int64_t>(position % kEach);
  const auto numbersOf = [&](int block) {
    typename Draw::Number numbers[kEach];
    Draw::make(draw, blockOf(draw, position / kEach + blockIdx.x * kOfTile + block, Draw::kWords),
               numbers);
    Whole packet;
    for (int i = 0; i < kEach; ++i) packet.at[i] = static_cast<T>(numbers[i]);
    return packet;
  };
  if (tileStart >= 0 && tileStart + kOfTile * kEach <= count &&
      reinterpret_cast<uintptr_t>(out + tileStart) % alignof(Whole) == 0) {
#pragma unroll
    for (int turn = 0; turn < kBlocksOfThread; ++turn) {
      const int block = turn * kThreads + static_cast<int>(threadIdx.x);
      reinterpret_cast<Whole*>(out + tileStart)[block] = numbersOf(block);
    }
    return;
  }
#pragma unroll 1
  for (auto block = static_cast<int>(threadIdx.x); block < kOfTile; block += kThreads) {
    const int64_t start = tileStart + block * kEach;
    if (start >= count) return;
    const Whole packet = numbersOf(block);
#pragma unroll
    for (int i = 0; i < kEach; ++i) {
      if (start + i >= 0 && start + i < count) out[start + i] = packet.at[i];
    }
  }
}

template <class T>
using OnGpu = std::conditional_t<std::is_same_v<T, float16>, __half,
                                 std::conditional_t<std::is_same_v<T, bfloat16>, __nv_bfloat16, T>>;

}  // namespace

void RandomOp::gpu(const RandomProblem& problem, Workspace& workspace) {
  const size_t count = problem.out.size() * problem.draw.parts;
  fillInOrder(problem.out, workspace, [&](void* out) {
    visitDraw(problem.draw, problem.out.valueType(), [&](auto method, auto zero) {
      using Draw = decltype(method);
      using T = OnGpu<decltype(zero)>;
      // The first block of the generator may have up to three numbers before the output's first.
      launch(fill<Draw, T>, blocksFor(count + 3, kThreads * kBlocksOfThread * 4 / Draw::kWords),
             kThreads, problem.draw, static_cast<T*>(out), static_cast<int64_t>(count));
    });
  });
}

}  // namespace paddle
