// LAPACK's LU routines, for any of the four types and for compact column-major matrices.
#pragma once

#include "paddle/function/qr/Lapack.h"

namespace paddle::lapack {

template <class T>
void getrf(int n, T* a, int* pivots) {
  int info = 0;
  choiceFor<T>(LAPACK_sgetrf, LAPACK_dgetrf, LAPACK_cgetrf, LAPACK_zgetrf)(&n, &n, a, &n, pivots,
                                                                           &info);
}

template <class T>
void getrs(int n, int k, const T* packed, const int* pivots, T* x) {
  int info = 0;
  // These are macros, which add the length of the string.
  if constexpr (std::is_same_v<T, float>) {
    LAPACK_sgetrs("N", &n, &k, packed, &n, pivots, x, &n, &info);
  } else if constexpr (std::is_same_v<T, double>) {
    LAPACK_dgetrs("N", &n, &k, packed, &n, pivots, x, &n, &info);
  } else if constexpr (std::is_same_v<T, complex64>) {
    LAPACK_cgetrs("N", &n, &k, packed, &n, pivots, x, &n, &info);
  } else {
    LAPACK_zgetrs("N", &n, &k, packed, &n, pivots, x, &n, &info);
  }
}

}  // namespace paddle::lapack
