// The tensor cores' matrix instruction for float64, from Hopper on.
#pragma once

/// Gives `emit` the definition of `addFp64Product`, so that a .cu file can compile it and a kernel
/// that is generated at run time can take it as text.
///
/// A warp adds a 16 x 4 matrix times a 4 x 8 one to four sums in each lane. Lane 4q + k holds rows
/// q and q + 8 of the left one's column k, row k of the right one's column q, and the sums' columns
/// 2k and 2k + 1.
#define PADDLE_FP64_PRODUCT(emit)                                                               \
  emit(__device__ __forceinline__ void addFp64Product(double* sums, double upper, double lower, \
                                                      double right) {                           \
    asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 "                                     \
        "{%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"                                          \
        : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])                            \
        : "d"(upper), "d"(lower), "d"(right));                                                  \
  })

#define PADDLE_AS_CODE(...) __VA_ARGS__
#define PADDLE_AS_TEXT(...) #__VA_ARGS__
