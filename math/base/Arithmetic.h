#pragma once

#include <cmath>
#include <complex>

namespace paddle {

/// The plain product. For complex numbers it skips the recovery of infinities that makes
/// `operator*` a library call, as BLAS and the GPU do.
template <class R>
R times(R a, R b) {
  return a * b;
}
template <class R>
std::complex<R> times(std::complex<R> a, std::complex<R> b) {
  return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

inline bool isFinite(std::complex<double> value) {
  return std::isfinite(value.real()) && std::isfinite(value.imag());
}

}  // namespace paddle
