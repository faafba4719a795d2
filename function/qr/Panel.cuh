// The kernels that factor a few columns, with one thread block for each matrix.
#pragma once

#include "paddle/function/qr/Factors.cuh"
#include "paddle/function/qr/HeldColumns.cuh"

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
  __device__ void finish(V* square) const {
    formTriangle(square, width);
    __syncthreads();
    const int64_t item = blockIdx.x;
    const auto own = static_cast<int>(threadIdx.x);
#pragma unroll 4
    for (int at = own; at < first * width; at += static_cast<int>(blockDim.x)) {
      V& entry = f.a(item, at % first, first + at / first);
      f.upper(item, at % first, first + at / first) = entry;
      entry = V{};
    }
    for (int at = own; at < width * width; at += static_cast<int>(blockDim.x))
      triangle(item, at % width, at / width) = at % width <= at / width ? square[at] : V{};
    if (own < width) f.tau(item, first + own, 0) = square[own + own * width];
  }
};

template <class T, class Shape>
__global__ void __launch_bounds__(kPanel / 2 * Shape::kLanes)
    factorInRegisters(const __grid_constant__ Panel<T> panel) {
  using V = typename GpuType<T>::Value;
  auto* const pivots = sharedValues<Pivot<T>>();
  V* const square = reinterpret_cast<V*>(pivots + kPanel);
  const auto stored = [&](const Stack<V>& stack, int i, int j) -> V& {
    return stack(blockIdx.x, panel.first + i, panel.first + j);
  };
  HeldColumns<T, Shape> columns(kPanel / 2, square + kPanel * kPanel, pivots);
  columns.fill(false, [&](int i, int j) {
    return i < panel.rows() && j < panel.width ? &stored(panel.f.a, i, j) : nullptr;
  });
  columns.take();
  columns.factor(0, panel.width, panel.rows(), [&](int j, int earlier, V product) {
    square[j + earlier * panel.width] = product;
  });
  columns.drain(false, [&](int i, int j, V entry) {
    if (i < panel.rows() && j < panel.width) stored(panel.f.a, i, j) = entry;
  });
  columns.forAboveDiagonal(0, [&](int i, int j, V entry) {
    if (i < kPanel && j < panel.width) stored(panel.f.upper, i, j) = entry;
  });
  if (const auto j = static_cast<int>(threadIdx.x); j < panel.width) {
    stored(panel.f.upper, j, j) = V{pivots[j].beta};
    square[j + j * panel.width] = pivots[j].tau;
  }
  __syncthreads();
  panel.finish(square);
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
  panel.finish(square);
}

/// Returns the columns that it took: fewer than the panel's, if only they fit shared memory.
template <class T>
int factorPanel(Panel<T> panel) {
  const int rows = panel.rows();
  const auto inRegisters = [&](auto shape) {
    using Shape = decltype(shape);
    const size_t bytes = kPanel * (sizeof(Pivot<T>) + sizeof(T) * (kPanel + Shape::kPitch));
    if (rows > Shape::kRows || bytes > maxSharedBytes()) return false;
    launchWithShared(factorInRegisters<T, Shape>, panel.f.count, kPanel / 2 * Shape::kLanes, bytes,
                     panel);
    return true;
  };
  if (inRegisters(HeldShape<8, 32>()) || inRegisters(HeldShape<16, 32>())) return panel.width;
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
