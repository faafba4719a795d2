#include "paddle/math/Float16.h"

#include <cmath>

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include "paddle/math/ConvertNumbers.h"
#include "paddle/math/base/Bits.h"

namespace paddle {
namespace {

constexpr unsigned kSign = 0x8000;
constexpr unsigned kInfinity = 0x7c00;
constexpr unsigned kQuietNan = 0x7e00;

uint64_t magnitudeBits(double magnitude) {
  if (!(magnitude < 65536.0)) return std::isnan(magnitude) ? kQuietNan : kInfinity;
  // The last place of this sum is that of a subnormal number.
  if (magnitude < 0x1p-14) return sameBits<uint64_t>(magnitude + 0x1p28) & 0x7ff;
  // Rounding carries into the exponent, which also covers rounding up to infinity.
  constexpr int kDropped = 52 - 10;
  const auto bits = sameBits<uint64_t>(magnitude);
  const uint64_t rounded = bits + (uint64_t{1} << (kDropped - 1)) - 1 + (bits >> kDropped & 1);
  return (rounded >> kDropped) - ((1023 - 15) << 10);
}

#ifdef __x86_64__
// Each converts whole vectors, and returns how many numbers they hold. Highway's conversions are
// not used, because without F16C they round otherwise.
__attribute__((target("avx,f16c"))) size_t convertVectors(float* to, const float16* from,
                                                          size_t count) {
  for (size_t i = 0; i + 8 <= count; i += 8)
    _mm256_storeu_ps(to + i,
                     _mm256_cvtph_ps(_mm_loadu_si128(reinterpret_cast<const __m128i*>(from + i))));
  return count - count % 8;
}

__attribute__((target("avx,f16c"))) size_t convertVectors(float16* to, const float* from,
                                                          size_t count) {
  for (size_t i = 0; i + 8 <= count; i += 8)
    _mm_storeu_si128(reinterpret_cast<__m128i*>(to + i),
                     _mm256_cvtps_ph(_mm256_loadu_ps(from + i), _MM_FROUND_TO_NEAREST_INT));
  return count - count % 8;
}
#endif

// The upper half of a float's bits, rounded to the nearest and ties to even.
uint16_t roundedUpperHalf(uint32_t bits) {
  const bool isNan = (bits & 0x7fffffff) > 0x7f800000;
  return static_cast<uint16_t>((isNan ? bits | 0x400000 : bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}

template <class To, class From>
void convertAll(To* to, const From* from, size_t count) {
  size_t done = 0;
#ifdef __x86_64__
  // Every processor with AVX2 has F16C.
  if (__builtin_cpu_supports("avx2")) done = convertVectors(to, from, count);
#endif
  for (; done < count; ++done) to[done] = To(from[done]);
}

}  // namespace

float16::float16(double value)
    : bits(static_cast<uint16_t>((sameBits<uint64_t>(value) >> 48 & kSign) |
                                 magnitudeBits(std::abs(value)))) {}

float16::operator float() const {
  const unsigned magnitude = bits & ~kSign;
  const float value = magnitude >= kInfinity ? sameBits<float>(magnitude << 13 | 0x7f800000)
                      : magnitude < 0x400    ? static_cast<float>(magnitude) * 0x1p-24F
                                          : sameBits<float>((magnitude << 13) + ((127 - 15) << 23));
  return sameBits<float>(sameBits<unsigned>(value) | (bits & kSign) << 16);
}

bfloat16::bfloat16(double value) {
  // Rounding to odd on the way through float keeps the second rounding from seeing a false tie.
  const auto near = static_cast<float>(value);
  auto odd = sameBits<uint32_t>(near);
  if (std::islessgreater(near, value)) odd = (odd - (std::abs(near) > std::abs(value) ? 1 : 0)) | 1;
  bits = roundedUpperHalf(odd);
}

bfloat16::operator float() const { return sameBits<float>(uint32_t{bits} << 16); }

void convertNumbers(float* to, const float16* from, size_t count) { convertAll(to, from, count); }
void convertNumbers(float16* to, const float* from, size_t count) { convertAll(to, from, count); }

void convertNumbers(float* to, const bfloat16* from, size_t count) {
  for (size_t i = 0; i < count; ++i) to[i] = sameBits<float>(uint32_t{from[i].bits} << 16);
}

void convertNumbers(bfloat16* to, const float* from, size_t count) {
  for (size_t i = 0; i < count; ++i) to[i].bits = roundedUpperHalf(sameBits<uint32_t>(from[i]));
}

}  // namespace paddle
