// One column becomes one reflector, for real and complex numbers alike.
#pragma once

#include "paddle/function/qr/Scaling.h"
#include "paddle/math/gpu/Kernel.cuh"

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

/// Visits the rows from `first` on that belong to this one of `lanes` neighbouring lanes.
template <class Visit>
__device__ __forceinline__ void forOwnRows(int first, int end, int lanes, const Visit& visit) {
#pragma unroll 4
  for (int i = first + ((static_cast<int>(threadIdx.x) - first) & (lanes - 1)); i < end; i += lanes)
    visit(i);
}

/// Scales a column as Scaling.h describes, and returns the exponent. All lanes of a warp call it.
template <class V>
__device__ __forceinline__ int scaleColumn(V* column, int rows, int lanes) {
  decltype(realPart(V{})) largest = 0;
  forOwnRows(0, rows, lanes, [&](int i) { largest = fmax(largest, largestPart(column[i])); });
  for (int apart = lanes / 2; apart > 0; apart /= 2)
    largest = fmax(largest, shuffleXor(largest, apart));
  const int exponent = scalingExponent(largest);
  if (exponent != 0)
    forOwnRows(0, rows, lanes, [&](int i) { column[i] = timesPowerOfTwo(column[i], -exponent); });
  return exponent;
}

/// Turns a column below its row j into a reflector. All lanes of a warp call it, and those without
/// such a column give no rows.
template <class V>
__device__ __forceinline__ auto makeReflector(V* column, int j, int rows, int lanes) {
  using R = decltype(realPart(V{}));
  using Numbers = Reflection<V, R>;
  const auto forBelow = [&](const auto& visit) {
    forOwnRows(j + 1, rows, lanes, [&](int i) { visit(column[i]); });
  };
  __syncwarp(~0U);
  V alpha{1};
  if (rows > 0) alpha = column[j];
  R below;
  int boosts = 0;
#pragma unroll 1
  while (true) {
    below = 0;
    forBelow([&](V entry) { below += squared(entry); });
    below = sumOverLanes(below, lanes);
    const bool boost = Numbers::needsBoost(alpha, below, boosts);
    if (!anyLane(boost)) break;
    if (boost) {
      ++boosts;
      alpha = scaled(alpha, Numbers::kBoost);
      forBelow([](V& entry) { entry = scaled(entry, Numbers::kBoost); });
    }
  }
  if (anyLane(below == 0 && j + 1 < rows)) {
    R least = 0;
    forBelow([&](V entry) { least = largestPart(entry) > 0 ? Numbers::kLeast : least; });
    least = sumOverLanes(least, lanes);
    below = below == 0 ? least : below;
  }
  const Numbers numbers(alpha, below, boosts);
  forBelow([&](V& entry) { entry = numbers.factor * entry; });
  __syncwarp(~0U);
  return numbers;
}

}  // namespace paddle
