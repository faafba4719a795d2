// The kernels that factor a few columns, with one thread block for each matrix.
#pragma once

#include "paddle/function/qr/Factors.cuh"

namespace paddle {

constexpr int kPanel = 16;

/// `width` columns, from the diagonal entry `first` on. They become whole reflectors, R's part of
/// them moves to `upper`, and `triangle` gets their T.
template <class T>
struct Panel {
  using V = typename GpuType<T>::Value;

  Factors<T> f;
  Stack<V> triangle;
  int first;
  int width;

  __host__ __device__ int rows() const { return f.a.rows - first; }

  /// The last step of the whole block. `square` is as `formTriangle` takes it.
  __device__ void finish(V* square, int col, int lane) const {
    formTriangle(square, width);
    __syncthreads();
    const int64_t item = blockIdx.x;
    for (int i = lane; i < first; i += kWarpSize) {
      f.upper(item, i, first + col) = f.a(item, i, first + col);
      f.a(item, i, first + col) = V{};
    }
    for (int i = lane; i < width; i += kWarpSize)
      triangle(item, i, col) = i <= col ? square[i + col * width] : V{};
    if (lane == 0) f.tau(item, first + col, 0) = square[col + col * width];
  }
};

/// A warp keeps one column in registers, `kHeld` rows in each lane, filled up with zeros. Only the
/// current reflector goes through shared memory, and no loop has a branch.
template <class T, int kHeld>
__global__ void __launch_bounds__(kPanel* kWarpSize, kHeld * sizeof(T) > 128 ? 1 : 2)
    factorInRegisters(const __grid_constant__ Panel<T> panel) {
  using R = PartOf<T>;
  using V = typename GpuType<T>::Value;
  __shared__ V reflectors[2][kHeld][kWarpSize];
  __shared__ V square[kPanel * kPanel];
  const int col = static_cast<int>(threadIdx.x) / kWarpSize;
  const int lane = static_cast<int>(threadIdx.x) % kWarpSize;
  const int width = panel.width;
  V* const stored = &panel.f.a(blockIdx.x, panel.first + lane, panel.first + col);
  V held[kHeld];
  const auto forHeld = [&](const auto& visit) {
#pragma unroll
    for (int slot = 0; slot < kHeld; ++slot) visit(held[slot], slot);
  };
  forHeld([&](V& entry, int slot) {
    entry = slot * kWarpSize + lane < panel.rows() ? stored[slot * kWarpSize] : V{};
  });

#pragma unroll 1
  for (int j = 0; j < width; ++j) {
    auto& reflector = reflectors[j % 2];
    if (col == j) {
      if (lane < j) panel.f.upper(blockIdx.x, panel.first + lane, panel.first + j) = held[0];
      V alpha = shuffleXor(held[0], lane ^ j);
      if (lane <= j) held[0] = V{};
      R below;
      int boosts = 0;
#pragma unroll 1
      for (;; ++boosts) {
        R sums[2] = {};
        forHeld([&](V& entry, int slot) { sums[slot % 2] += squared(entry); });
        below = sumOverLanes(sums[0] + sums[1]);
        if (!Reflection<V, R>::needsBoost(alpha, below, boosts)) break;
        alpha = scaled(alpha, Reflection<V, R>::kBoost);
        forHeld([](V& entry, int) { entry = scaled(entry, Reflection<V, R>::kBoost); });
      }
      if (below == 0) {
        forHeld([&](V& entry, int) {
          below = largestPart(entry) > 0 ? Reflection<V, R>::kLeast : below;
        });
        below = sumOverLanes(below);
      }
      const Reflection<V, R> reflection(alpha, below, boosts);
      forHeld([&](V& entry, int) { entry = reflection.factor * entry; });
      if (lane == j) {
        held[0] = V{1};
        square[j + j * width] = reflection.tau;
        panel.f.upper(blockIdx.x, panel.first + j, panel.first + j) = V{reflection.beta};
      }
      forHeld([&](V& entry, int slot) { reflector[slot][lane] = entry; });
    }
    __syncthreads();
    if (col == j) continue;
    V sums[2] = {};
    forHeld([&](V& entry, int slot) {
      sums[slot % 2] = multiplyAdd(conjugateIf(true, reflector[slot][lane]), entry, sums[slot % 2]);
    });
    const V product = sumOverLanes(sums[0] + sums[1]);
    if (col < j) {
      if (lane == 0) square[j + col * width] = product;
      continue;
    }
    // This makes the compiler read the reflector again. Keeping it would spill the column.
    __syncwarp(~0U);
    const V factor = scaled(conjugateIf(true, square[j + j * width]) * product, R(-1));
    forHeld([&](V& entry, int slot) { entry = multiplyAdd(factor, reflector[slot][lane], entry); });
  }
  forHeld([&](V& entry, int slot) {
    if (slot * kWarpSize + lane < panel.rows()) stored[slot * kWarpSize] = entry;
  });
  __syncthreads();
  panel.finish(square, col, lane);
}

/// For longer columns. They stay in shared memory if `kShared`, and else where they are.
template <class T, bool kShared>
__global__ void __launch_bounds__(kPanel* kWarpSize)
    factorInMemory(const __grid_constant__ Panel<T> panel) {
  using V = typename GpuType<T>::Value;
  const int col = static_cast<int>(threadIdx.x) / kWarpSize;
  const int lane = static_cast<int>(threadIdx.x) % kWarpSize;
  const int rows = panel.rows();
  const int64_t leading = kShared ? rows : panel.f.a.rows;
  V* const square = sharedValues<V>();
  V* const tau = square + kPanel * kPanel;
  V* const columns = kShared ? tau + kPanel : &panel.f.a(blockIdx.x, panel.first, panel.first);
  V* const stored = &panel.f.a(blockIdx.x, panel.first, panel.first + col);
  V* const own = columns + col * leading;
#pragma unroll 8
  for (int i = lane; kShared && i < rows; i += kWarpSize) own[i] = stored[i];
  ColumnGroup<T>(columns, leading, rows, panel.width, kWarpSize).factor(panel.width, tau, square);
  if (lane <= col) {
    panel.f.upper(blockIdx.x, panel.first + lane, panel.first + col) = own[lane];
    own[lane] = lane == col ? V{1} : V{};
  }
  for (int i = lane; kShared && i < rows; i += kWarpSize) stored[i] = own[i];
  panel.finish(square, col, lane);
}

/// Returns the columns that it took: fewer than the panel's, if only they fit shared memory.
template <class T>
int factorPanel(Panel<T> panel) {
  const int rows = panel.rows();
  if (rows <= 16 * kWarpSize) {
    const auto kernel = rows <= 4 * kWarpSize   ? factorInRegisters<T, 4>
                        : rows <= 8 * kWarpSize ? factorInRegisters<T, 8>
                                                : factorInRegisters<T, 16>;
    launch(kernel, panel.f.count, panel.width * kWarpSize, panel);
    return panel.width;
  }
  const auto bytes = [&](size_t cols) {
    return sizeof(T) * (size_t{kPanel} * (kPanel + 1) + rows * cols);
  };
  const bool shared = bytes(kPanel / 2) <= maxSharedBytes();
  if (shared && bytes(panel.width) > maxSharedBytes()) panel.width = kPanel / 2;
  launchWithShared(shared ? factorInMemory<T, true> : factorInMemory<T, false>, panel.f.count,
                   panel.width * kWarpSize, bytes(shared ? panel.width : 0), panel);
  return panel.width;
}

}  // namespace paddle
