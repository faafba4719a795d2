// Householder's method within one thread block, on a column-major matrix in any memory. Each column
// belongs to a group of lanes in one warp, and each of its rows to one of those lanes.
#pragma once

#include "paddle/function/qr/Reflection.cuh"

namespace paddle {

template <class T>
class ColumnGroup {
  using R = PartOf<T>;
  using V = typename GpuType<T>::Value;

 public:
  /// `lanes` is a power of two, and the block has a group for each of the `cols` columns.
  __device__ ColumnGroup(V* matrix, int64_t leading, int rows, int cols, int lanes)
      : matrix_(matrix),
        leading_(leading),
        rows_(rows),
        lanes_(lanes),
        lane_(static_cast<int>(threadIdx.x) & (lanes - 1)),
        col_(static_cast<int>(threadIdx.x) / lanes),
        exists_(col_ < cols),
        mask_(~0U >> (kWarpSize - lanes) << (threadIdx.x % kWarpSize - lane_)),
        own_(matrix + col_ * leading) {}

  /// Scales the column as Scaling.h describes.
  __device__ void scale(int* exponents) const {
    const int exponent = scaleColumn(own_, exists_ ? rows_ : 0, lanes_);
    if (exists_ && lane_ == 0) exponents[col_] = exponent;
  }

  /// Leaves LAPACK's packed form. Unless `gram` is null, it gets the reflectors' inner products
  /// below its diagonal and tau on it, as a square of side `count`.
  __device__ void factor(int count, V* tau, V* gram) const {
    for (int j = 0; j < count; ++j) {
      if (anyLane(col_ == j)) {
        const auto reflection = makeReflector(own_, j, col_ == j ? rows_ : 0, lanes_);
        if (col_ == j && hasRow(j)) {
          own_[j] = V{reflection.beta};
          tau[j] = reflection.tau;
        }
      }
      __syncthreads();
      if (exists_ && col_ > j) reflect(j, conjugateIf(true, tau[j]));
      if (gram == nullptr || col_ > j) continue;
      const V product = col_ == j ? tau[j] : dotWith(j);
      if (lane_ == 0) gram[j + col_ * count] = product;
    }
    __syncthreads();
  }

  /// Turns the first `count` columns from reflectors into Q.
  __device__ void formQ(int count, const V* tau) const {
    for (int j = count - 1; j >= 0; --j) {
      if (col_ > j && col_ < count) reflect(j, tau[j]);
      __syncthreads();
      if (col_ != j) continue;
      const V factor = scaled(tau[j], R(-1));
      forRows(0, [&](int i) { own_[i] = i < j ? V{} : i == j ? V{1} + factor : factor * own_[i]; });
    }
    __syncthreads();
  }

 private:
  template <class Visit>
  __device__ void forRows(int first, const Visit& visit) const {
    forOwnRows(first, rows_, lanes_, visit);
  }

  __device__ bool hasRow(int i) const { return (i & (lanes_ - 1)) == lane_; }

  __device__ V dotWith(int j) const {
    const V* reflector = matrix_ + j * leading_;
    V sum = hasRow(j) ? own_[j] : V{};
    forRows(j + 1,
            [&](int i) { sum = multiplyAdd(conjugateIf(true, reflector[i]), own_[i], sum); });
    return sumOverLanes(sum, lanes_, mask_);
  }

  __device__ void reflect(int j, V tau) const {
    const V* __restrict__ reflector = matrix_ + j * leading_;
    V* __restrict__ own = own_;
    const V factor = scaled(tau * dotWith(j), R(-1));
    if (hasRow(j)) own[j] = own[j] + factor;
    forRows(j + 1, [&](int i) { own[i] = multiplyAdd(factor, reflector[i], own[i]); });
  }

  V* matrix_;
  int64_t leading_;
  int rows_;
  int lanes_;
  int lane_;
  int col_;
  bool exists_;
  unsigned mask_;
  V* own_;
};

/// The reflectors' product is I - V T V^H. `square` has their inner products below its diagonal and
/// tau on it, and gets the rest of T above. A warp takes eight rows, which need no others, with
/// four lanes for each.
template <class V>
__device__ void formTriangle(V* square, int side) {
  const auto own = static_cast<int>(threadIdx.x);
  const int quarter = own % kWarpSize / 8;
  for (int top = own / kWarpSize * 8; top < side; top += static_cast<int>(blockDim.x) / 4) {
    const int i = top + own % 8;
    for (int j = top + 1; j < side; ++j) {
      V sum{};
#pragma unroll 4
      for (int l = top + quarter; l < j; l += 4) {
        if (l >= i)
          sum = multiplyAdd(square[i + l * side], conjugateIf(true, square[j + l * side]), sum);
      }
      sum = sum + shuffleXor(sum, 8);
      sum = sum + shuffleXor(sum, 16);
      if (quarter == 0 && j > i) square[i + j * side] = scaled(square[j + j * side] * sum, -1);
      __syncwarp(~0U);
    }
  }
}

}  // namespace paddle
