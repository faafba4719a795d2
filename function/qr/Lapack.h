// LAPACK's QR routines, for any of the four types and for column-major matrices.
#pragma once

#include <algorithm>
#include <complex>

#include "paddle/math/ValueType.h"

// NOLINTBEGIN(readability-identifier-naming)
#define lapack_complex_float std::complex<float>
#define lapack_complex_double std::complex<double>
// NOLINTEND(readability-identifier-naming)
#include <lapack.h>

namespace paddle::lapack {

/// The elements of `work` that let geqrf and ungqr use their blocked forms.
inline int workSize(int m, int n) {
  return static_cast<int>(
      std::clamp<long long>(std::min({64LL, 1LL * m, 1LL * n}) * n, 1, 0x7fffffff));
}

/// Turns a column, from its diagonal entry on, into that entry of R and a reflector.
template <class T>
void larfg(int rows, T* column, T* tau) {
  const int step = 1;
  choiceFor<T>(LAPACK_slarfg, LAPACK_dlarfg, LAPACK_clarfg, LAPACK_zlarfg)(&rows, column,
                                                                           column + 1, &step, tau);
}

template <class T>
void geqrf(int m, int n, T* a, int leading, T* tau, T* work) {
  const int size = workSize(m, n);
  int info = 0;
  choiceFor<T>(LAPACK_sgeqrf, LAPACK_dgeqrf, LAPACK_cgeqrf, LAPACK_zgeqrf)(&m, &n, a, &leading, tau,
                                                                           work, &size, &info);
}

template <class T>
void ungqr(int m, int n, int k, T* a, int leading, const T* tau, T* work) {
  const int size = workSize(m, n);
  int info = 0;
  choiceFor<T>(LAPACK_sorgqr, LAPACK_dorgqr, LAPACK_cungqr, LAPACK_zungqr)(&m, &n, &k, a, &leading,
                                                                           tau, work, &size, &info);
}

}  // namespace paddle::lapack
