// A column whose entries are huge or tiny is divided by a power of two before it is factored. That
// changes neither Q nor the reflectors, and R's column gets the power back.
#pragma once

#include <cmath>

#include "paddle/math/HostDevice.h"

namespace paddle {

/// For a column whose largest part is `largest`. Nearly every column gets 0.
template <class R>
PADDLE_HOST_DEVICE int scalingExponent(R largest) {
  // A huge column comes down only until its squares can be summed, which spares its small entries.
  constexpr int kHighest = sizeof(R) == sizeof(float) ? 44 : 480;
  constexpr R kHuge = sizeof(R) == sizeof(float) ? 0x1p45 : 0x1p481;
  constexpr R kTiny = sizeof(R) == sizeof(float) ? 0x1p-20 : 0x1p-100;
  if (largest >= kHuge && largest < INFINITY) return ilogb(static_cast<double>(largest)) - kHighest;
  return largest < kTiny && largest > 0 ? ilogb(static_cast<double>(largest)) : 0;
}

/// The logarithm of a diagonal entry of R, from its scaled value.
PADDLE_HOST_DEVICE inline double unscaledLog(double value, int exponent) {
  return log(fabs(value)) + exponent * M_LN2;
}

}  // namespace paddle
