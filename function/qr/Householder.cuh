// Householder's method within one thread block, on a column-major matrix in any memory. Each column
// belongs to a group of lanes in one warp, and each of its rows to one of those lanes.
#pragma once

#include "paddle/function/qr/Scaling.h"
#include "paddle/math/Kernel.cuh"

namespace paddle {

template <class R>
__device__ R realPart(R value) {
  return value;
}
template <class R>
__device__ R realPart(GpuComplex<R> value) {
  return value.re;
}
template <class R>
__device__ R imagPart(R /*value*/) {
  return 0;
}
template <class R>
__device__ R imagPart(GpuComplex<R> value) {
  return value.im;
}

/// Applies `change` to each part.
template <class R, class Change>
__device__ R mapParts(R value, const Change& change) {
  return change(value);
}
template <class R, class Change>
__device__ GpuComplex<R> mapParts(GpuComplex<R> value, const Change& change) {
  return {change(value.re), change(value.im)};
}

template <class V, class R>
__device__ V scaled(V value, R factor) {
  return mapParts(value, [=](auto part) { return part * factor; });
}

template <class V>
__device__ V timesPowerOfTwo(V value, int exponent) {
  return exponent == 0 ? value : mapParts(value, [=](auto part) { return ldexp(part, exponent); });
}

template <class V>
__device__ auto largestPart(V value) {
  return fmax(fabs(realPart(value)), fabs(imagPart(value)));
}

/// -1 or 1: what makes a diagonal entry of R non-negative.
template <class V>
__device__ auto signOf(V diagonal) {
  return copysign(decltype(realPart(diagonal))(1), realPart(diagonal));
}

template <class V>
__device__ auto squared(V value) {
  return realPart(value) * realPart(value) + imagPart(value) * imagPart(value);
}

/// The numbers of the reflector for a column whose diagonal entry is `alpha`, and whose squares
/// below that sum to `below`.
template <class V, class R>
struct Reflection {
  // Cancellation can leave a column so small that its squares underflow. Three boosts lift any.
  static constexpr R kBoost = sizeof(R) == sizeof(float) ? 0x1p40 : 0x1p400;

  static __device__ bool needsBoost(V alpha, R below, int boosts) {
    return below + squared(alpha) < 1 / kBoost / kBoost && boosts < 3;
  }

  /// Stands for squares that all underflowed, so that they still get a reflector, as in LAPACK.
  static constexpr R kLeast = sizeof(R) == sizeof(float) ? 0x1p-126 : 0x1p-1022;

  __device__ Reflection(V alpha, R below, int boosts) : beta(realPart(alpha)) {
    if (below != 0 || imagPart(alpha) != 0) {
      beta = -copysign(sqrt(below + squared(alpha)), beta);
      const V gap = alpha + V{-beta};
      factor = scaled(conjugateIf(true, gap), 1 / squared(gap));
      tau = scaled(gap, -1 / beta);
    }
    for (; boosts > 0; --boosts) beta *= 1 / kBoost;
  }

  /// R's diagonal entry.
  R beta;
  V tau{};
  /// Turns the entries below the diagonal into the reflector's.
  V factor{};
};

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
    if (!exists_) return;
    R largest = 0;
    forRows(0, [&](int i) { largest = fmax(largest, largestPart(own_[i])); });
    for (int apart = lanes_ / 2; apart > 0; apart /= 2)
      largest = fmax(largest, shuffleXor(largest, apart, mask_));
    const int exponent = scalingExponent(largest);
    if (exponent != 0) forRows(0, [&](int i) { own_[i] = timesPowerOfTwo(own_[i], -exponent); });
    if (lane_ == 0) exponents[col_] = exponent;
  }

  /// Leaves LAPACK's packed form. Unless `gram` is null, it gets the reflectors' inner products
  /// below its diagonal and tau on it, as a square of side `count`.
  __device__ void factor(int count, V* tau, V* gram) const {
    for (int j = 0; j < count; ++j) {
      if (col_ == j) makeReflector(tau + j);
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
#pragma unroll 4
    for (int i = first + ((lane_ - first) & (lanes_ - 1)); i < rows_; i += lanes_) visit(i);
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

  __device__ void makeReflector(V* tau) const {
    V alpha;
    R below;
    int boosts = 0;
    for (;; ++boosts) {
      below = 0;
      forRows(col_ + 1, [&](int i) { below += squared(own_[i]); });
      __syncwarp(mask_);
      alpha = own_[col_];
      below = sumOverLanes(below, lanes_, mask_);
      __syncwarp(mask_);
      if (!Reflection<V, R>::needsBoost(alpha, below, boosts)) break;
      forRows(col_, [&](int i) { own_[i] = scaled(own_[i], Reflection<V, R>::kBoost); });
    }
    if (below == 0) {
      forRows(col_ + 1,
              [&](int i) { below = largestPart(own_[i]) > 0 ? Reflection<V, R>::kLeast : below; });
      below = sumOverLanes(below, lanes_, mask_);
    }
    const Reflection<V, R> reflection(alpha, below, boosts);
    forRows(col_ + 1, [&](int i) { own_[i] = reflection.factor * own_[i]; });
    if (!hasRow(col_)) return;
    own_[col_] = V{reflection.beta};
    *tau = reflection.tau;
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
