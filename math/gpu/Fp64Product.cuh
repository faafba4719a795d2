// The matrix instruction of Fp64Product.h at twice the depth, which is faster than two of those.
#pragma once

namespace paddle {

/// What `addFp64Product` takes.
struct Fp64Factors {
  double upper, lower, right;
};

/// Adds both products. It needs Hopper or later.
__device__ __forceinline__ void addFp64Products(double* sums, Fp64Factors a, Fp64Factors b) {
  asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 "
      "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
      : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])
      : "d"(a.upper), "d"(a.lower), "d"(b.upper), "d"(b.lower), "d"(a.right), "d"(b.right));
}

}  // namespace paddle
