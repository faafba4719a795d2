// The steps of Gaussian elimination that the GPU's kernels share. V is a real number or a
// GpuComplex.
#pragma once

#include "paddle/function/lu/LuRun.h"
#include "paddle/function/lu/Pivot.h"
#include "paddle/math/gpu/Kernel.cuh"

namespace paddle::lu {

template <class V>
struct Number {
  using Real = V;
  using Wide = double;
  static constexpr bool kComplex = false;
  __device__ static V of(Real re, Real /*im*/) { return re; }
  __device__ static Real re(V value) { return value; }
  __device__ static Real im(V /*value*/) { return 0; }
};
template <class R>
struct Number<GpuComplex<R>> {
  using Real = R;
  using Wide = GpuComplex<double>;
  static constexpr bool kComplex = true;
  __device__ static GpuComplex<R> of(R re, R im) { return {re, im}; }
  __device__ static R re(GpuComplex<R> value) { return value.re; }
  __device__ static R im(GpuComplex<R> value) { return value.im; }
};
template <class V>
using RealOf = typename Number<V>::Real;
template <class V>
using WideOf = typename Number<V>::Wide;

/// Calls `visit(V())`.
template <class Visit>
void visitGpuType(ValueType type, const Visit& visit) {
  visitBlasType(type, [&](auto zero) { visit(typename GpuType<decltype(zero)>::Value()); });
}

template <class To, class V>
__device__ To converted(V value) {
  return Number<To>::of(Number<V>::re(value), Number<V>::im(value));
}
template <class V>
__device__ V negated(V value) {
  return Number<V>::of(-Number<V>::re(value), -Number<V>::im(value));
}
template <class V>
__device__ bool areEqual(V a, V b) {
  return Number<V>::re(a) == Number<V>::re(b) && Number<V>::im(a) == Number<V>::im(b);
}

template <class V>
__device__ Divisor<RealOf<V>> divisorFor(V pivot) {
  return divisorOf<Number<V>::kComplex>(Number<V>::re(pivot), Number<V>::im(pivot));
}
template <class V>
__device__ V divided(V value, const Divisor<RealOf<V>>& by) {
  using N = Number<V>;
  return N::of(N::re(value) * by.scale, N::im(value) * by.scale) * N::of(by.re, by.im);
}

/// The entry of L. It is exact for a row that repeats the pivot's, and 0 below a pivot of 0.
template <class V>
__device__ V multiplier(V entry, V pivot, const Divisor<RealOf<V>>& by) {
  const V exact = Number<V>::of(areEqual(pivot, V{}) ? 0 : 1, 0);
  return choose(areEqual(entry, pivot), exact, divided(entry, by));
}

/// Orders the candidates for a pivot by |re| + |im|, as LAPACK does, with a NaN above all others.
/// No candidate's is 0.
template <class V>
__device__ uint64_t pivotKey(V entry) {
  RealOf<V> size = fabs(Number<V>::re(entry));
  if constexpr (Number<V>::kComplex) size += fabs(Number<V>::im(entry));
  if constexpr (sizeof(size) == 4) {
    return uint64_t{sameBits<uint32_t>(size) | 1U << 31} << 32;
  } else {
    return sameBits<uint64_t>(size) | uint64_t{1} << 63;
  }
}

template <int kLanes>
__device__ unsigned largestOverLanes(unsigned value) {
#if __CUDA_ARCH__ >= 800
  if constexpr (kLanes == kWarpSize) value = __reduce_max_sync(~0U, value);
  constexpr int kLeft = kLanes % kWarpSize;
#else
  constexpr int kLeft = kLanes;
#endif
#pragma unroll
  for (int apart = kLeft / 2; apart > 0; apart /= 2) {
    const unsigned other = shuffleXor(value, apart);
    value = other > value ? other : value;
  }
  return value;
}

/// Of each `kLanes` neighbouring lanes, the one with the largest key, and among those with the
/// first row. All lanes of the warp must call it.
template <int kLanes>
__device__ int laneOfPivot(uint64_t key, int row) {
  const auto high = static_cast<unsigned>(key >> 32);
  bool leads = high == largestOverLanes<kLanes>(high);
  unsigned leaders = __ballot_sync(~0U, leads);
  if (__popc(leaders) > kWarpSize / kLanes && anyLane(key != 0)) {
    for (const unsigned next : {static_cast<unsigned>(key), ~static_cast<unsigned>(row)})
      leads = largestOverLanes<kLanes>(leads ? next : 0) == next && leads;
    leaders = __ballot_sync(~0U, leads);
  }
  const int first = static_cast<int>(threadIdx.x) % kWarpSize / kLanes * kLanes;
  return first + __ffs(static_cast<int>(leaders >> first)) - 1;
}

/// The row of B that the exchanges bring to `row`, or -1 if one of them names no row.
__device__ inline int sourceOfRow(const LuOperand& pivots, int64_t item, int n, int row) {
  bool isValid = true;
#pragma unroll 4
  for (int j = n - 1; j >= 0; --j) {
    const unsigned other = static_cast<unsigned>(pivots.at<int32_t>(item, j)) - 1;
    isValid = isValid && other < static_cast<unsigned>(n);
    row = row == j ? static_cast<int>(other) : row == static_cast<int>(other) ? j : row;
  }
  return isValid ? row : -1;
}

template <class V>
using DeterminantOf = Determinant<Number<V>::kComplex>;

template <class V>
__device__ DeterminantOf<V> determinantFor(V pivot, bool exchanges) {
  const V factor = choose(exchanges, negated(pivot), pivot);
  return DeterminantOf<V>::of(Number<V>::re(factor), Number<V>::im(factor));
}

template <int kLanes, bool kComplex>
__device__ Determinant<kComplex> productOverLanes(Determinant<kComplex> own) {
#pragma unroll
  for (int apart = kLanes / 2; apart > 0; apart /= 2) {
    own = own * Determinant<kComplex>{shuffleXor(own.re, apart),
                                      kComplex ? shuffleXor(own.im, apart) : 0,
                                      shuffleXor(own.exponent, apart)};
  }
  return own;
}

template <class V>
__device__ void writeDeterminant(const LuRun& run, int64_t item, DeterminantOf<V> determinant) {
  run.logAbs.at<RealOf<V>>(item) = determinant.takeLogarithm();
  run.sign.at<V>(item) = Number<V>::of(determinant.re, determinant.im);
}

}  // namespace paddle::lu
