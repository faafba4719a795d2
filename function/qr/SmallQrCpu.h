// Householder's method for a matrix that stays in the CPU's cache. LAPACK makes two calls of BLAS
// for each reflector, and at these sizes they cost more than their arithmetic.
#pragma once

#include "paddle/math/ValueType.h"

namespace paddle {

/// Column-major. Each column is filled up with zeros to `leading` entries.
struct SmallMatrix {
  /// What `leading` must be a multiple of, in bytes: the widest vector.
  static constexpr int kLineBytes = 64;

  ValueType type;
  int m, n, leading;
  void* a;
  void* tau;
  /// Room for two columns.
  void* work;
};

/// These two do what LAPACK's geqrf and ungqr do.
void factorSmall(const SmallMatrix& matrix);
void formSmallQ(const SmallMatrix& matrix, int reflectors);

}  // namespace paddle
