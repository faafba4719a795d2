// Small products on the tensor cores, in double precision whatever the matrices' type.
//
// A warp's tile has 8 columns, and 8 complex or 16 real lines. Lane 4q + k holds the columns 2k and
// 2k + 1, each as a Pair: the two parts of line q, or the real lines q and q + 8. In a product's
// left factor it holds a Pair of column k, and in the right one the entry of row k and column q.
#pragma once

#include "paddle/function/lu/Elimination.cuh"
#include "paddle/math/gpu/Fp64Product.cuh"
#include "paddle/math/gpu/Fp64Product.h"

namespace paddle::lu {

#if __CUDA_ARCH__ >= 900
PADDLE_FP64_PRODUCT(PADDLE_AS_CODE)
#else
__device__ inline void addFp64Product(double* sums, double upper, double lower, double right) {
  const int lane = static_cast<int>(threadIdx.x) % kWarpSize;
  for (int k = 0; k < 4; ++k) {
    const double left[2] = {__shfl_sync(~0U, upper, lane / 4 * 4 + k),
                            __shfl_sync(~0U, lower, lane / 4 * 4 + k)};
    for (int slot = 0; slot < 2; ++slot) {
      const double entry = __shfl_sync(~0U, right, (lane % 4 * 2 + slot) * 4 + k);
      for (int half = 0; half < 2; ++half)
        sums[2 * half + slot] = fma(left[half], entry, sums[2 * half + slot]);
    }
  }
}
#endif

using Pair = GpuComplex<double>;

template <class V>
constexpr int kTileLines = Number<V>::kComplex ? 8 : 16;

/// The Pair whose lines are `line(0)`, and for real numbers also `line(8)`.
template <class V, class Line>
__device__ Pair pairOf(const Line& line) {
  if constexpr (Number<V>::kComplex) {
    return converted<Pair>(V(line(0)));
  } else {
    return {line(0), line(8)};
  }
}

/// Calls `visit(offset, value)` for the same lines.
template <class V, class Visit>
__device__ void forEachLine(Pair pair, const Visit& visit) {
  visit(0, converted<V>(pair));
  if constexpr (!Number<V>::kComplex) visit(8, static_cast<V>(pair.im));
}

/// A left factor, together with i times it, which a complex product also takes.
struct LeftFactor {
  Pair pair;
  Pair timesI;

  __device__ explicit LeftFactor(Pair own)
      : pair(own), timesI{flipped(own.im, uint64_t{1} << 63), flipped(own.re, 0)} {}

 private:
  // Given one value in two operands, the compiler copies all operands anew for each product. So it
  // must not know that `zero` is 0, as it is in a grid of one dimension. Arithmetic on doubles
  // would hide that too, but would queue behind the tensor cores' work.
  __device__ static double flipped(double value, uint64_t bits) {
    const uint64_t zero = uint64_t{blockIdx.y} << 32 | blockIdx.y;
    return sameBits<double>(sameBits<uint64_t>(value) ^ bits ^ zero);
  }
};

/// It holds the negative of its values, so that subtracting a product is the instruction's sum.
/// That also frees its registers from the order in which loads deliver them.
class Tile {
 public:
  __device__ Pair get(int slot) const { return {-sums_[slot], -sums_[2 + slot]}; }
  __device__ void set(int slot, Pair pair) {
    sums_[slot] = -pair.re;
    sums_[2 + slot] = -pair.im;
  }

  __device__ void subtractProduct(LeftFactor left, double right) {
    addFp64Product(sums_, left.pair.re, left.pair.im, right);
  }
  __device__ void subtractProduct(LeftFactor left, GpuComplex<double> right) {
#if __CUDA_ARCH__ >= 900
    addFp64Products(sums_, {left.pair.re, left.pair.im, right.re},
                    {left.timesI.re, left.timesI.im, right.im});
#else
    addFp64Product(sums_, left.pair.re, left.pair.im, right.re);
    addFp64Product(sums_, left.timesI.re, left.timesI.im, right.im);
#endif
  }

 private:
  double sums_[4];
};

}  // namespace paddle::lu
