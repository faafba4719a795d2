// A thread block holds its tile in registers, and the lowest bits of a place are a thread's number.
// While its amplitudes arrive, a thread works out where each must go. The tile is twice as large as
// the shared memory, so the real parts go through that first, and then the imaginary ones.
#include <glog/logging.h>

#include "paddle/function/circuit/gpu/Kernels.h"
#include "paddle/function/circuit/run/Permutation.h"
#include "paddle/math/gpu/Kernel.cuh"

namespace paddle {
namespace {

template <int kBits, class Vector>
__device__ __forceinline__ Vector sumOf(const Vector* vectors, unsigned which) {
  Vector sum = 0;
  for (int j = 0; j < kBits; ++j) sum ^= (which >> j & 1) != 0 ? vectors[j] : 0;
  return sum;
}

// Two places to a word.
template <int kBits>
__device__ __forceinline__ void findPlaces(const PermutationTables& tables, uint64_t tile,
                                           uint32_t (&found)[1 << (kBits - 1)]) {
  const uint32_t ofTile =
      __ballot_sync(~0U, hasOddCount(tile & tables.masks[threadIdx.x % kWarpSize]));
  const uint32_t ofThread =
      ofTile ^ sumOf<kPermutationThreadBits>(tables.paritiesOfBasis, threadIdx.x);
  // All at once would not fit in the registers.
  constexpr int kAtOnce = 16;
#pragma unroll
  for (int begin = 0; begin < 1 << kBits; begin += kAtOnce) {
    uint32_t parities[kAtOnce];
    uint32_t places[kAtOnce];
#pragma unroll
    for (int i = 0; i < kAtOnce; ++i) {
      parities[i] =
          ofThread ^ sumOf<kBits>(tables.paritiesOfBasis + kPermutationThreadBits, begin + i);
      places[i] = (begin + i) << kPermutationThreadBits | threadIdx.x;
    }
#pragma unroll 1
    for (int at = 0; at < tables.moveCount; ++at) {
      const PermutationTables::Move move = tables.moves[at];
      if (((ofTile ^ move.values) & move.reads & ~tables.varying) != 0) continue;
#pragma unroll
      for (int i = 0; i < kAtOnce; ++i) move.apply(parities[i], places[i]);
    }
#pragma unroll
    for (int i = 0; i < kAtOnce; i += 2) found[(begin + i) / 2] = places[i] | places[i + 1] << 16;
  }
}

// `Stored` is an amplitude with the alignment that the state has.
template <class T, class Stored>
__global__ void __launch_bounds__(1 << kPermutationThreadBits, 1)
    permute(const __grid_constant__ PermutationTables tables, Stored* states, int outerBits,
            int64_t stride, int64_t stateStride) {
  using R = PartOf<T>;
  constexpr int kBits = GpuTileSizes<T>::kBlockBits;
  Stored* const state = states + (blockIdx.x >> outerBits) * stateStride;
  const uint64_t tile = spreadBits(blockIdx.x & ((1U << outerBits) - 1), tables.ownBits);
  uint64_t first = tile ^ sumOf<kPermutationThreadBits>(tables.basis, threadIdx.x);
  const auto inState = [&](int i) -> Stored& {
    const uint64_t index = first ^ sumOf<kBits>(tables.basis + kPermutationThreadBits, i);
    return state[static_cast<int64_t>(index) * stride];
  };

  Stored own[1 << kBits];
#pragma unroll
  for (int i = 0; i < 1 << kBits; ++i) own[i] = inState(i);
  uint32_t places[1 << (kBits - 1)];
  findPlaces<kBits>(tables, tile, places);
  const auto exchange = [&](R Stored::*part) {
    R* const parts = sharedValues<R>();
#pragma unroll
    for (int i = 0; i < 1 << kBits; ++i) parts[places[i / 2] >> i % 2 * 16 & 0xffff] = own[i].*part;
    __syncthreads();
#pragma unroll
    for (int i = 0; i < 1 << kBits; ++i)
      own[i].*part = parts[i << kPermutationThreadBits | threadIdx.x];
  };
  exchange(&Stored::re);
  __syncthreads();
  exchange(&Stored::im);
  // The compiler would otherwise keep the loads' addresses, and spill them.
  asm volatile("" : "+l"(first));
#pragma unroll
  for (int i = 0; i < 1 << kBits; ++i) inState(i) = own[i];
}

}  // namespace

template <class T>
void launchPermutation(const PermutationPass& pass, const GpuStates<T>& states) {
  const PermutationTables tables(pass);
  CHECK_EQ(tables.tileBits, kPermutationThreadBits + GpuTileSizes<T>::kBlockBits);
  const int outerBits = states.qubits - tables.tileBits;
  const auto launchAs = [&](auto stored) {
    using Stored = decltype(stored);
    launchWithShared(permute<T, Stored>, states.count << outerBits, 1U << kPermutationThreadBits,
                     sizeof(PartOf<T>) << tables.tileBits, tables,
                     reinterpret_cast<Stored*>(states.first), outerBits, states.stride,
                     states.stateStride);
  };
  reinterpret_cast<uintptr_t>(states.first) % sizeof(T) == 0
      ? launchAs(typename GpuType<T>::Value())
      : launchAs(typename GpuType<T>::Loose());
}

template void launchPermutation(const PermutationPass& pass, const GpuStates<complex64>& states);
template void launchPermutation(const PermutationPass& pass, const GpuStates<complex128>& states);

}  // namespace paddle
