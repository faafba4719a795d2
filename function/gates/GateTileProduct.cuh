// A gate's matrix times a tile of amplitudes in shared memory, in place.
#pragma once

#include <type_traits>

#include "paddle/math/gpu/Fp64Product.h"
#include "paddle/math/gpu/Kernel.cuh"

namespace paddle {

PADDLE_FP64_PRODUCT(PADDLE_AS_CODE)

constexpr int kTileThreadBits = 8;
constexpr int kTileThreads = 1 << kTileThreadBits;

/// 32 KB: 16 amplitudes for each thread in single precision, and 8 in double.
template <class T>
constexpr int kTileSize = 32768 / sizeof(T);

/// The padding spreads a group's rows over the banks, for when the targets are the low bits.
constexpr int kTilePadding = 1;

/// The matrix lies in row-major strips of this many columns: the tensor cores take four at once.
template <class T>
constexpr int kStripWidth = std::is_same_v<T, complex128> ? 4 : 1;

/// The tile has kSide rows, and a column for each group.
template <class T, int kSide>
class TileProduct {
 public:
  using Value = typename GpuType<T>::Value;
  static constexpr int kGroups = kTileSize<T> / kSide;
  static constexpr int kPitch = kGroups + kTilePadding;

  /// The caller synchronises the block before and after.
  static __device__ __forceinline__ void apply(const Value* __restrict__ matrix, Value* tile) {
#if __CUDA_ARCH__ >= 900
    constexpr bool kOnTensorCores = std::is_same_v<T, complex128> && kSide >= 16;
#else
    constexpr bool kOnTensorCores = false;
#endif
    if constexpr (kOnTensorCores) {
      byWarps(matrix, tile);
    } else {
      byThreads(matrix, tile);
    }
  }

 private:
  static constexpr int kStrip = kStripWidth<T>;

  static __device__ int entryAt(int row, int col) {
    return (col / kStrip * kSide + row) * kStrip + col % kStrip;
  }

  // Each thread computes four rows of a few groups, with neighbouring threads on neighbouring ones.
  static __device__ __forceinline__ void byThreads(const Value* __restrict__ matrix, Value* tile) {
    constexpr int kRows = 4;
    constexpr int kAcross = kTileThreads * kRows / kSide;
    constexpr int kOwnGroups = kGroups / kAcross;
    // Unrolled whole, the loop spills.
    constexpr int kUnrolled = kSide == 8 ? 2 : 8;
    const int top = static_cast<int>(threadIdx.x) / kAcross * kRows;
    const int left = static_cast<int>(threadIdx.x) % kAcross;
    Value sums[kRows][kOwnGroups]{};
#pragma unroll kUnrolled
    for (int col = 0; col < kSide; ++col) {
      struct alignas(16) Entries {
        Value at[kRows];
      } entries;
      if constexpr (kStrip == 1) {
        entries = *reinterpret_cast<const Entries*>(matrix + entryAt(top, col));
      } else {
        for (int r = 0; r < kRows; ++r) entries.at[r] = matrix[entryAt(top + r, col)];
      }
      for (int g = 0; g < kOwnGroups; ++g) {
        const Value amplitude = tile[col * kPitch + left + g * kAcross];
        for (int r = 0; r < kRows; ++r)
          sums[r][g] = multiplyAdd(entries.at[r], amplitude, sums[r][g]);
      }
    }
    __syncthreads();
    for (int r = 0; r < kRows; ++r) {
      for (int g = 0; g < kOwnGroups; ++g)
        tile[(top + r) * kPitch + left + g * kAcross] = sums[r][g];
    }
  }

  // Each warp computes 16 rows of a few sets of eight groups. Column n of a product is group
  // n / 2 + n % 2 * 4 of its set, which keeps the loads on different banks.
  static __device__ __forceinline__ void byWarps(const Value* __restrict__ matrix, Value* tile) {
    constexpr int kDown = kSide / 16;
    constexpr int kSets = kGroups / 8 * kDown / (kTileThreads / kWarpSize);
    const int warp = static_cast<int>(threadIdx.x / kWarpSize);
    const int quad = static_cast<int>(threadIdx.x % kWarpSize / 4);
    const int inQuad = static_cast<int>(threadIdx.x % 4);
    const int row = warp % kDown * 16 + quad;
    const int left = warp / kDown * 8 * kSets;
    double re[kSets][4]{};
    double im[kSets][4]{};
#pragma unroll 4
    for (int col = 0; col < kSide; col += 4) {
      const Value upper = matrix[entryAt(row, col) + inQuad];
      const Value lower = matrix[entryAt(row + 8, col) + inQuad];
      for (int s = 0; s < kSets; ++s) {
        const Value right = tile[(col + inQuad) * kPitch + left + 8 * s + quad / 2 + quad % 2 * 4];
        addFp64Product(re[s], upper.re, lower.re, right.re);
        addFp64Product(im[s], upper.re, lower.re, right.im);
        addFp64Product(re[s], upper.im, lower.im, -right.im);
        addFp64Product(im[s], upper.im, lower.im, right.re);
      }
    }
    __syncthreads();
    for (int s = 0; s < kSets; ++s) {
      for (int i = 0; i < 4; ++i)
        tile[(row + i / 2 * 8) * kPitch + left + 8 * s + i % 2 * 4 + inQuad] = {re[s][i], im[s][i]};
    }
  }
};

}  // namespace paddle
