// LAPACK's test ratios for LU, for one matrix. Its own tests accept those below 30.
#pragma once

#include <cblas.h>

#include <cmath>

#include "paddle/math/Compare.h"

namespace paddle {

/// The sums of the absolute values in each column of a row-major complex128 matrix.
inline std::vector<double> columnSums(const Array& matrix) {
  std::vector<double> sums(matrix.shape()[1]);
  const complex128* entries = matrix.data<complex128>();
  for (size_t at = 0; at < matrix.size(); ++at) sums[at % sums.size()] += std::abs(entries[at]);
  return sums;
}

/// The column sums of c - a b.
inline std::vector<double> residualSums(const Array& a, const Array& b, const Array& c) {
  const auto n = static_cast<int>(b.shape()[0]);
  const auto k = static_cast<int>(b.shape()[1]);
  const Array residual = c.convert(VALUE_TYPE_COMPLEX128);
  const complex128 signs[2] = {-1, 1};
  cblas_zgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, k, n, &signs[0], a.data(), n, b.data(),
              k, &signs[1], residual.data(), k);
  return columnSums(residual);
}

/// The largest value, or a NaN if there is one.
inline double worstOf(const std::vector<double>& values) {
  double worst = 0;
  for (const double value : values) worst = std::isnan(worst) || value <= worst ? worst : value;
  return worst;
}

/// |P A - L U| / (n |A| epsilon), in the 1-norm, as xGET01 has it.
inline double factorRatio(const Array& a, const Array& packed, const Array& pivots) {
  const size_t n = a.shape()[0];
  const Array exchanged = a.convert(VALUE_TYPE_COMPLEX128);
  const Array lower = packed.convert(VALUE_TYPE_COMPLEX128);
  const Array upper = packed.convert(VALUE_TYPE_COMPLEX128);
  const std::vector<int32_t> rows = pivots.toVector<int32_t>();
  for (size_t i = 0; i < n; ++i) {
    auto* const all = exchanged.data<complex128>();
    for (size_t j = 0; j < n; ++j) std::swap(all[i * n + j], all[(rows[i] - 1) * n + j]);
    std::fill_n(upper.data<complex128>() + i * n, i, 0);
    std::fill_n(lower.data<complex128>() + i * n + i, n - i, 0);
    lower.data<complex128>()[i * n + i] = 1;
  }
  return worstOf(residualSums(lower, upper, exchanged)) / worstOf(columnSums(exchanged)) /
         static_cast<double>(n) / (machineEpsilon(a.valueType()) / 2);
}

/// The largest |b - A x| / (|A| |x| epsilon) among the columns, as xGET02 has it.
inline double solutionRatio(const Array& a, const Array& x, const Array& b) {
  const Array wideA = a.convert(VALUE_TYPE_COMPLEX128);
  const Array wideX = x.convert(VALUE_TYPE_COMPLEX128);
  std::vector<double> ratios = residualSums(wideA, wideX, b);
  const std::vector<double> sizes = columnSums(wideX);
  for (size_t j = 0; j < ratios.size(); ++j) ratios[j] /= sizes[j];
  return worstOf(ratios) / worstOf(columnSums(wideA)) / (machineEpsilon(a.valueType()) / 2);
}

inline Array identityMatrix(size_t n) {
  std::vector<double> entries(n * n);
  for (size_t i = 0; i < n; ++i) entries[i * n + i] = 1;
  return Array::of({n, n}, entries);
}

/// One matrix, vector or number of a batch with one dimension, on the host.
inline Array itemOf(const Array& batch, size_t item) {
  const std::vector<size_t>& dims = batch.shape().dims();
  return batch.slice(0, item, item + 1)
      .to(Place::cpu())
      .reshape(TensorShape(std::vector<size_t>(dims.begin() + 1, dims.end())));
}

}  // namespace paddle
