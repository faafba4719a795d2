#include "paddle/math/Float16.h"

#include <algorithm>
#include <cmath>

namespace paddle {
namespace {

constexpr int kFractionBits = 10;
constexpr int kMinExponent = -14;
constexpr int kImplicitOne = 1 << kFractionBits;
constexpr int kSign = 0x8000;
constexpr int kInfinity = 0x7c00;
constexpr int kQuietNan = 0x7e00;

int magnitudeBits(double magnitude) {
  if (std::isnan(magnitude)) return kQuietNan;
  if (magnitude >= 65536.0) return kInfinity;
  const int exponent = std::max(std::ilogb(magnitude), kMinExponent);
  const double significand = std::nearbyint(std::ldexp(magnitude, kFractionBits - exponent));
  // The implicit one carries into the exponent field, which also covers rounding up to infinity.
  return (exponent - kMinExponent) * kImplicitOne + static_cast<int>(significand);
}

}  // namespace

float16::float16(double value)
    : bits(static_cast<uint16_t>((std::signbit(value) ? kSign : 0) |
                                 magnitudeBits(std::abs(value)))) {}

float16::operator float() const {
  const int magnitude = bits & ~kSign;
  float value = magnitude == kInfinity ? INFINITY : NAN;
  if (magnitude < kInfinity) {
    const int shift = std::max(magnitude / kImplicitOne - 1, 0);
    value = std::ldexp(static_cast<float>(magnitude - shift * kImplicitOne),
                       shift + kMinExponent - kFractionBits);
  }
  return (bits & kSign) != 0 ? -value : value;
}

}  // namespace paddle
