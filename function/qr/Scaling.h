// A column whose entries are huge or tiny is divided by a power of two before it is factored. That
// changes neither Q nor the reflectors, and R's column gets the power back.
#pragma once

#include <cmath>

#include "paddle/math/base/HostDevice.h"

namespace paddle {

/// A huge column comes down only until its squares can be summed, which spares its small entries.
template <class R>
struct ScalingBounds {
  static constexpr int kHighest = sizeof(R) == sizeof(float) ? 44 : 480;
  static constexpr R kHuge = sizeof(R) == sizeof(float) ? 0x1p45 : 0x1p481;
  static constexpr R kTiny = sizeof(R) == sizeof(float) ? 0x1p-20 : 0x1p-100;
};

/// A quick test for a column of so many parts, whose squares have this sum.
template <class R>
PADDLE_HOST_DEVICE bool needsNoScaling(R squares, int parts) {
  using Bounds = ScalingBounds<R>;
  return squares >= Bounds::kTiny * Bounds::kTiny * parts &&
         squares < Bounds::kHuge * Bounds::kHuge;
}

/// For a column whose largest part is `largest`. Nearly every column gets 0.
template <class R>
PADDLE_HOST_DEVICE int scalingExponent(R largest) {
  using Bounds = ScalingBounds<R>;
  if (largest >= Bounds::kHuge && largest < INFINITY)
    return ilogb(static_cast<double>(largest)) - Bounds::kHighest;
  return largest < Bounds::kTiny && largest > 0 ? ilogb(static_cast<double>(largest)) : 0;
}

/// The logarithm of a diagonal entry of R, from its scaled value.
PADDLE_HOST_DEVICE inline double unscaledLog(double value, int exponent) {
  return log(fabs(value)) + exponent * M_LN2;
}

}  // namespace paddle
