// The operations of a stage on the block that one GPU thread holds. Every index is known at compile
// time, so the block stays in registers.
#pragma once

#include "paddle/function/circuit/gpu/Records.h"
#include "paddle/math/gpu/Kernel.cuh"

namespace paddle {

/// The compiler turns a plain swap under a branch into copies of the whole block, which spill.
__device__ __forceinline__ void swapInPlace(double& a, double& b) {
  asm volatile("{.reg .b64 t; xor.b64 t, %0, %1; xor.b64 %0, %0, t; xor.b64 %1, %0, t;}"
               : "+d"(a), "+d"(b));
}

/// `sign` is 0 or the highest bit. This takes no floating-point unit and no branch.
__device__ __forceinline__ double withSignFlipped(double x, unsigned sign) {
  return __longlong_as_double(__double_as_longlong(x) ^ static_cast<int64_t>(uint64_t{sign} << 32));
}
__device__ __forceinline__ float withSignFlipped(float x, unsigned sign) {
  return __uint_as_float(__float_as_uint(x) ^ sign);
}

/// In the integer unit, which has time to spare where the one for doubles has none.
__device__ __forceinline__ void negateInPlace(double& x) {
  asm volatile("xor.b64 %0, %0, 0x8000000000000000;" : "+d"(x));
}
__device__ __forceinline__ void negateInPlace(float& x) { x = -x; }

template <class R, int kBits>
struct RegisterBlock {
  using Value = GpuComplex<R>;
  static constexpr int kSize = 1 << kBits;

  Value at[kSize];

  /// Where `mask` is set, multiplies by the factor, or if bit i of `odd` is 1 by its conjugate.
  __device__ __forceinline__ void turn(unsigned mask, unsigned odd, Value factor) {
#pragma unroll
    for (int i = 0; i < kSize; ++i) {
      const Value own = {factor.re, withSignFlipped(factor.im, odd << (31 - i) & 0x80000000)};
      if ((i & mask) == mask) at[i] = own * at[i];
    }
  }

  /// The mask is a constant wherever speed matters, and the test then costs nothing.
  __device__ __forceinline__ void phase(unsigned mask, Value factor) {
#pragma unroll
    for (int i = 0; i < kSize; ++i) {
      if ((i & mask) == mask) at[i] = factor * at[i];
    }
  }

  template <int kTarget, bool kShear>
  __device__ __forceinline__ void rotate(Value factor, R cosine, R sine) {
    const R c = kShear ? R(1) : cosine;
#pragma unroll
    for (int i = 0; i < kSize; ++i) {
      if ((i & kTarget) != 0) continue;
      const Value a = at[i];
      const Value b = factor * at[i | kTarget];
      at[i | kTarget] = {fma(sine, a.re, c * b.re), fma(sine, a.im, c * b.im)};
      at[i] = {fma(-sine, b.re, c * a.re), fma(-sine, b.im, c * a.im)};
    }
  }

  /// The same with a real factor.
  template <int kTarget, bool kShear>
  __device__ __forceinline__ void rotate(R factor, R cosine, R sine) {
    const auto turn = [&](R& a, R& b) {
      if constexpr (kShear) {
        const R added = sine * a;
        a = fma(-sine * factor, b, a);
        b = fma(factor, b, added);
      } else {
        const R taken = sine * factor * b;
        b = fma(sine, a, cosine * factor * b);
        a = fma(cosine, a, -taken);
      }
    };
#pragma unroll
    for (int i = 0; i < kSize; ++i) {
      if ((i & kTarget) != 0) continue;
      turn(at[i].re, at[i | kTarget].re);
      turn(at[i].im, at[i | kTarget].im);
    }
  }

  __device__ __forceinline__ void negate(unsigned mask) {
#pragma unroll
    for (int i = 0; i < kSize; ++i) {
      if ((i & mask) != mask) continue;
      negateInPlace(at[i].re);
      negateInPlace(at[i].im);
    }
  }

  /// As a GpuShear defines it.
  template <int kTarget, int kProduct>
  __device__ __forceinline__ void shear(R part, R fromB, R fromA) {
#pragma unroll
    for (int i = 0; i < kSize; ++i) {
      if ((i & kTarget) != 0) continue;
      Value& a = at[i];
      Value& b = at[i | kTarget];
      // In this order each result can take the register of its operand.
      if constexpr (kProduct == 0) {
        a = {fma(-fromB, b.re, a.re), fma(-fromB, b.im, a.im)};
        b = {fma(fromA, a.re, b.re), fma(fromA, a.im, b.im)};
      } else if constexpr (kProduct == 1) {
        const Value added = {fromA * a.re, fromA * a.im};
        a = {fma(-fromB, b.re, a.re), fma(-fromB, b.im, a.im)};
        b = {fma(part, b.re, added.re), fma(part, b.im, added.im)};
      } else {
        const Value c = kProduct == 2 ? Value{fma(-part, b.im, b.re), fma(part, b.re, b.im)}
                                      : Value{fma(part, b.re, -b.im), fma(part, b.im, b.re)};
        b = {fma(fromA, a.re, c.re), fma(fromA, a.im, c.im)};
        a = {fma(-fromB, c.re, a.re), fma(-fromB, c.im, a.im)};
      }
    }
  }

  template <int kLow, int kHigh>
  __device__ __forceinline__ void multiplyByGauss(const GaussMatrix<R>& matrix) {
    constexpr int kRows[] = {0, kLow, kHigh, kLow | kHigh};
#pragma unroll
    for (int i = 0; i < kSize; ++i) {
      if ((i & (kLow | kHigh)) != 0) continue;
      R common[4];
#pragma unroll
      for (int col = 0; col < 4; ++col) {
        const R difference = at[i | kRows[col]].re - at[i | kRows[col]].im;
        for (int row = 0; row < 4; ++row) {
          const R entry = matrix.im[4 * row + col];
          common[row] = col == 0 ? entry * difference : fma(entry, difference, common[row]);
        }
      }
      // Every row's last term is added in place, which saves moving the results.
      const auto finish = [&](R Value::*part, const R* entries) {
        R sums[4];
#pragma unroll
        for (int row = 0; row < 4; ++row) {
          sums[row] = common[row];
#pragma unroll
          for (int col = 0; col < 4; ++col) {
            if (col != row)
              sums[row] = fma(entries[4 * row + col], at[i | kRows[col]].*part, sums[row]);
          }
        }
#pragma unroll
        for (int row = 0; row < 4; ++row)
          at[i | kRows[row]].*part = fma(entries[5 * row], at[i | kRows[row]].*part, sums[row]);
      };
      finish(&Value::re, matrix.reMinusIm);
      finish(&Value::im, matrix.rePlusIm);
    }
  }

  /// By a 2 x 2 matrix.
  template <int kTarget>
  __device__ __forceinline__ void multiply(const Value* matrix, unsigned controls, bool on) {
#pragma unroll
    for (int i = 0; i < kSize; ++i) {
      if ((i & kTarget) != 0) continue;
      // Every row's last term is added in place, which saves moving the results.
      const auto start = [](Value own, R im, Value entry, Value other) {
        return multiplyAdd(entry, other, Value{-im * own.im, im * own.re});
      };
      Value& a = at[i];
      Value& b = at[i | kTarget];
      const Value first = start(a, matrix[0].im, matrix[1], b);
      const Value second = start(b, matrix[3].im, matrix[2], a);
      if (!on || (i & controls) != controls) continue;
      a = {fma(matrix[0].re, a.re, first.re), fma(matrix[0].re, a.im, first.im)};
      b = {fma(matrix[3].re, b.re, second.re), fma(matrix[3].re, b.im, second.im)};
    }
  }

  /// Multiplies by U, then by L, whose diagonal is 1, and then undoes the pivoting.
  template <int kLow, int kHigh>
  __device__ __forceinline__ void multiplyByFactors(const Value* factors, unsigned swaps) {
    constexpr int kRows[] = {0, kLow, kHigh, kLow | kHigh};
    const auto forRows = [&](int row, int col, const auto& visit) {
#pragma unroll
      for (int i = 0; i < kSize; ++i) {
        if ((i & (kLow | kHigh)) == 0) visit(at[i | kRows[row]], at[i | kRows[col]]);
      }
    };
    const auto apply = [&](int row, int col) {
      const Value entry = factors[row * 4 + col];
      forRows(row, col, [&](Value& to, Value from) {
        to = row == col ? entry * from : multiplyAdd(entry, from, to);
      });
    };
#pragma unroll
    for (int step = 0; step < 16; ++step) {
      if (step % 4 >= step / 4) apply(step / 4, step % 4);
    }
#pragma unroll
    for (int step = 15; step >= 0; --step) {
      if (step % 4 < step / 4) apply(step / 4, step % 4);
    }
    if (swaps == 0) return;
#pragma unroll
    for (int step = 15; step >= 0; --step) {
      if (step % 4 <= step / 4 || (swaps >> step & 1) == 0) continue;
      forRows(step / 4, step % 4, [](Value& a, Value& b) {
        swapInPlace(a.re, b.re);
        swapInPlace(a.im, b.im);
      });
    }
  }

  /// Calls `visit(amplitude, place, index)` for each, where the place starts as `first` and
  /// `flip(place, bit, on)` changes it. In Gray's order that is once for each amplitude.
  template <class Where, class Flip, class Visit>
  __device__ __forceinline__ void forEach(Where first, const Flip& flip, const Visit& visit) {
#pragma unroll
    for (int step = 0; step < kSize; ++step) {
      const int i = step ^ (step >> 1);
#pragma unroll
      for (int j = 0; j < kBits; ++j) {
        if ((step & -step) == 1 << j) first = flip(first, j, (i >> j & 1) != 0);
      }
      visit(at[i], first, i);
    }
  }
};

}  // namespace paddle
