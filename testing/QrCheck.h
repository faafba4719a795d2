#pragma once

#include <cmath>

#include "paddle/function/Function.h"

namespace paddle {

/// LAPACK's measures of a factorisation, in 1-norms. It accepts those under 30.
struct QrRatios {
  /// |A - QR| / (m |A| eps)
  double residual;
  /// |I - Q^H Q| / (m eps)
  double orthogonality;
};

/// For one matrix that is not zero. The arrays may be anywhere.
inline QrRatios qrRatios(const Array& a, const Array& q, const Array& r) {
  const auto norm = [](const Array& matrix) {
    std::vector<double> sums(matrix.shape()[1]);
    for (size_t at = 0; at < matrix.size(); ++at)
      sums[at % sums.size()] += std::abs(matrix.data<complex128>()[at]);
    double largest = 0;
    for (const double sum : sums) largest = std::isnan(sum) ? INFINITY : std::max(largest, sum);
    return largest;
  };
  const auto normAfter = [&](const Array& c, const Array& left, const Array& right, bool adjoint) {
    const auto function = FunctionBase::funcRegistrar_.createByType("MulOp-CPU");
    function->init(FuncConfig().set("scaleAB", -1).set("aTrans", adjoint).set("aConj", adjoint));
    function->calc(argsOf({left, right}), argsOf({c}, ADD_TO));
    return norm(c);
  };
  const Array wideA = a.convert(VALUE_TYPE_COMPLEX128);
  const Array wideQ = q.convert(VALUE_TYPE_COMPLEX128);
  const Array wideR = r.convert(VALUE_TYPE_COMPLEX128);
  // Near 1, no sum overflows.
  double largest = 0;
  std::for_each_n(wideA.data<complex128>(), a.size(),
                  [&](complex128 x) { largest = std::max(largest, std::abs(x)); });
  for (const Array& matrix : {wideA, wideR})
    std::for_each_n(matrix.data<complex128>(), matrix.size(),
                    [&](complex128& x) { x *= std::ldexp(1.0, -std::ilogb(largest)); });

  const size_t k = q.shape()[1];
  std::vector<complex128> identity(k * k);
  for (size_t i = 0; i < k; ++i) identity[i * k + i] = 1;
  const double unit = static_cast<double>(a.shape()[0]) *
                      (partTypeOf(a.valueType()) == VALUE_TYPE_FLOAT ? 0x1p-24 : 0x1p-53);
  const double whole = norm(wideA);
  return {normAfter(wideA, wideQ, wideR, false) / whole / unit,
          normAfter(Array::of({k, k}, identity), wideQ, wideQ, true) / unit};
}

}  // namespace paddle
