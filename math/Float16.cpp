#include "paddle/math/Float16.h"

#include <cmath>
#include <cstring>

namespace paddle {
namespace {

constexpr unsigned kSign = 0x8000;
constexpr unsigned kInfinity = 0x7c00;
constexpr unsigned kQuietNan = 0x7e00;

template <class To, class From>
To bitCast(From from) {
  To to;
  std::memcpy(&to, &from, sizeof(to));
  return to;
}

uint64_t magnitudeBits(double magnitude) {
  if (!(magnitude < 65536.0)) return std::isnan(magnitude) ? kQuietNan : kInfinity;
  // The last place of this sum is that of a subnormal number.
  if (magnitude < 0x1p-14) return bitCast<uint64_t>(magnitude + 0x1p28) & 0x7ff;
  // Rounding carries into the exponent, which also covers rounding up to infinity.
  constexpr int kDropped = 52 - 10;
  const auto bits = bitCast<uint64_t>(magnitude);
  const uint64_t rounded = bits + (uint64_t{1} << (kDropped - 1)) - 1 + (bits >> kDropped & 1);
  return (rounded >> kDropped) - ((1023 - 15) << 10);
}

}  // namespace

float16::float16(double value)
    : bits(static_cast<uint16_t>((bitCast<uint64_t>(value) >> 48 & kSign) |
                                 magnitudeBits(std::abs(value)))) {}

float16::operator float() const {
  const unsigned magnitude = bits & ~kSign;
  const float value = magnitude >= kInfinity ? bitCast<float>(magnitude << 13 | 0x7f800000)
                      : magnitude < 0x400    ? static_cast<float>(magnitude) * 0x1p-24F
                                          : bitCast<float>((magnitude << 13) + ((127 - 15) << 23));
  return bitCast<float>(bitCast<unsigned>(value) | (bits & kSign) << 16);
}

}  // namespace paddle
