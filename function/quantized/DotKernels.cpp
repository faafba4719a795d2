#include "paddle/function/quantized/DotKernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "paddle/function/quantized/DotKernels.cpp"
#include "paddle/math/base/Simd.h"

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace paddle::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Words = hn::CappedTag<int32_t, DotKernel::kMaxCols / 2>;

// Products of 16-bit terms, because the instructions for pairs of bytes saturate.
void multiplyPairs(const int32_t* a, const int32_t* b, size_t words, int32_t* sums) {
  constexpr size_t kLanes = hn::MaxLanes(Words());
  const Words d;
  hn::Vec<Words> totals[2 * DotKernel::kRows];
  for (auto& total : totals) total = hn::Zero(d);
  for (size_t word = 0; word < words; ++word, a += DotKernel::kRows, b += 2 * kLanes) {
#pragma GCC unroll 12
    for (size_t i = 0; i < 2 * DotKernel::kRows; ++i) {
#if HWY_TARGET == HWY_SCALAR
      const auto term = [](int32_t pair, int half) {
        return static_cast<int16_t>(pair >> 16 * half);
      };
      const auto product =
          hn::Set(d, term(a[i / 2], 0) * term(b[i % 2], 0) + term(a[i / 2], 1) * term(b[i % 2], 1));
#else
      const hn::Repartition<int16_t, Words> halves;
      auto rest = hn::Zero(d);
      const auto first = hn::ReorderWidenMulAccumulate(
          d, hn::BitCast(halves, hn::Set(d, a[i / 2])),
          hn::BitCast(halves, hn::LoadU(d, b + i % 2 * kLanes)), hn::Zero(d), rest);
      const auto product = hn::RearrangeToOddPlusEven(first, rest);
#endif
      totals[i] = hn::Add(totals[i], product);
    }
  }
#pragma GCC unroll 12
  for (size_t i = 0; i < 2 * DotKernel::kRows; ++i) hn::StoreU(totals[i], d, sums + i * kLanes);
}

DotKernel pairKernel() { return {"16-bit products", 2, 2 * hn::MaxLanes(Words()), multiplyPairs}; }

}  // namespace
}  // namespace paddle::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#ifdef __x86_64__
#include <cpuid.h>
#include <immintrin.h>
#endif

namespace paddle {
namespace {

#ifdef __x86_64__
// Highway 1.0 has no operation for VNNI.
// NOLINTBEGIN(portability-simd-intrinsics)
__attribute__((target("avx512f,avx512vnni"))) void multiplyBy512Bits(const int32_t* a,
                                                                     const int32_t* b, size_t words,
                                                                     int32_t* sums) {
  __m512i totals[4 * DotKernel::kRows];
#pragma GCC unroll 24
  for (__m512i& total : totals) total = _mm512_setzero_si512();
  for (size_t word = 0; word < words; ++word, a += DotKernel::kRows, b += 64) {
#pragma GCC unroll 24
    for (size_t i = 0; i < 4 * DotKernel::kRows; ++i)
      totals[i] = _mm512_dpbusd_epi32(totals[i], _mm512_set1_epi32(a[i / 4]),
                                      _mm512_loadu_si512(b + i % 4 * 16));
  }
#pragma GCC unroll 24
  for (size_t i = 0; i < 4 * DotKernel::kRows; ++i) _mm512_storeu_si512(sums + i * 16, totals[i]);
}

__attribute__((target("avx2,avxvnni"))) void multiplyBy256Bits(const int32_t* a, const int32_t* b,
                                                               size_t words, int32_t* sums) {
  __m256i totals[2 * DotKernel::kRows];
#pragma GCC unroll 12
  for (__m256i& total : totals) total = _mm256_setzero_si256();
  for (size_t word = 0; word < words; ++word, a += DotKernel::kRows, b += 16) {
#pragma GCC unroll 12
    for (size_t i = 0; i < 2 * DotKernel::kRows; ++i) {
      totals[i] =
          _mm256_dpbusd_avx_epi32(totals[i], _mm256_set1_epi32(a[i / 2]),
                                  _mm256_loadu_si256(reinterpret_cast<const __m256i*>(b) + i % 2));
    }
  }
#pragma GCC unroll 12
  for (size_t i = 0; i < 2 * DotKernel::kRows; ++i)
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(sums) + i, totals[i]);
}
// NOLINTEND(portability-simd-intrinsics)

bool hasAvxVnni() {
  unsigned features = 0;
  unsigned unused = 0;
  return __builtin_cpu_supports("avx2") &&
         __get_cpuid_count(7, 1, &features, &unused, &unused, &unused) != 0 &&
         (features & bit_AVXVNNI) != 0;
}
#endif

}  // namespace

HWY_EXPORT(pairKernel);

std::vector<DotKernel> dotKernels() {
  std::vector<DotKernel> kernels;
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512vnni"))
    kernels.push_back({"AVX-512 VNNI", 4, 64, multiplyBy512Bits});
  if (hasAvxVnni()) kernels.push_back({"AVX VNNI", 4, 16, multiplyBy256Bits});
#endif
  kernels.push_back(HWY_DYNAMIC_DISPATCH(pairKernel)());
  return kernels;
}

}  // namespace paddle
#endif
