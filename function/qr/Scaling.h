// A column whose entries are huge or tiny is divided by a power of two before it is factored. That
// changes neither Q nor the reflectors, and R's column gets the power back.
#pragma once

#include <cmath>

#include "paddle/math/HostDevice.h"

namespace paddle {

/// For a column whose largest part is `largest`. Nearly every column gets 0.
template <class R>
PADDLE_HOST_DEVICE int scalingExponent(R largest) {
  constexpr R kBound = sizeof(R) == sizeof(float) ? 0x1p20 : 0x1p100;
  const bool extreme = largest > kBound || largest < 1 / kBound;
  return extreme && largest > 0 && largest < INFINITY ? ilogb(static_cast<double>(largest)) : 0;
}

/// The logarithm of a diagonal entry of R, from its scaled value.
PADDLE_HOST_DEVICE inline double unscaledLog(double value, int exponent) {
  return log(fabs(value)) + exponent * M_LN2;
}

}  // namespace paddle
