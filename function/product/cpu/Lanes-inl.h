// The vectors of the CPU's products, and their one inner loop. Highway includes this once for each
// instruction set.
#if defined(PADDLE_CONTRACT_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef PADDLE_CONTRACT_LANES_INL_H
#undef PADDLE_CONTRACT_LANES_INL_H
#else
#define PADDLE_CONTRACT_LANES_INL_H
#endif

#include <hwy/highway.h>

#include <cstring>

#include "paddle/function/product/cpu/Tasks.h"

HWY_BEFORE_NAMESPACE();
namespace paddle::contract::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Two vectors: twice the real values of one, or the real and the imaginary parts of complex ones.
template <class T>
struct Lanes {
  using R = PartOf<T>;
  using Tag = hn::ScalableTag<R>;
  static constexpr size_t kVector = hn::MaxLanes(Tag());
  static constexpr size_t kCount = kIsComplex<T> ? kVector : 2 * kVector;

  alignas(kVector * sizeof(R)) R parts[2 * kVector];

  T get(size_t lane) const {
    if constexpr (kIsComplex<T>) {
      return {parts[lane], parts[kVector + lane]};
    } else {
      return parts[lane];
    }
  }

  void set(size_t lane, T value) {
    parts[lane] = std::real(value);
    if constexpr (kIsComplex<T>) parts[kVector + lane] = value.imag();
  }

  /// These two take lanes that are neighbours in memory.
  HWY_INLINE void load(const T* from) {
    if constexpr (kIsComplex<T>) {
      for (size_t lane = 0; lane < kCount; ++lane) set(lane, from[lane]);
    } else {
      std::memcpy(parts, from, sizeof(parts));
    }
  }

  HWY_INLINE void storeResults(T* to, double scale, bool accumulate) const {
    // Unlike the original, a copy cannot overlap `to`, so the compiler makes vector code.
    const Lanes copy = *this;
    for (size_t lane = 0; lane < kCount; ++lane)
      storeResult(to[lane], copy.get(lane), scale, accumulate);
  }
};

/// The elements in a cache line. With AVX-512 a set of lanes spans two lines.
template <class T>
constexpr size_t kLine = 64 / sizeof(T);

/// Lanes in registers.
template <class T>
struct Packet {
  using Tag = typename Lanes<T>::Tag;
  static constexpr size_t kVector = Lanes<T>::kVector;

  hn::Vec<Tag> low, high;

  static HWY_INLINE Packet of(const Lanes<T>& lanes) {
    return {hn::Load(Tag(), lanes.parts), hn::Load(Tag(), lanes.parts + kVector)};
  }

  static HWY_INLINE Packet of(const T& value) {
    return {hn::Set(Tag(), std::real(value)),
            hn::Set(Tag(), kIsComplex<T> ? std::imag(value) : std::real(value))};
  }

  HWY_INLINE void store(Lanes<T>& lanes) const {
    hn::Store(low, Tag(), lanes.parts);
    hn::Store(high, Tag(), lanes.parts + kVector);
  }

  HWY_INLINE void add(const Packet& other) {
    low = hn::Add(low, other.low);
    high = hn::Add(high, other.high);
  }

  HWY_INLINE void addProduct(const Packet& a, const Packet& b) {
    if constexpr (kIsComplex<T>) {
      low = hn::NegMulAdd(a.high, b.high, hn::MulAdd(a.low, b.low, low));
      high = hn::MulAdd(a.high, b.low, hn::MulAdd(a.low, b.high, high));
    } else {
      low = hn::MulAdd(a.low, b.low, low);
      high = hn::MulAdd(a.high, b.high, high);
    }
  }
};

/// As many sums as 16 registers hold beside their factors.
template <class T>
constexpr size_t kMaxWidth = kIsComplex<T> ? 5 : 6;

/// out(j) gets the sum over k of left(k) right(k, j), added to its old value if `adds`.
template <class T, size_t kWidth, class Left, class Right, class Out>
HWY_INLINE void multiplyLanes(size_t terms, const Left& left, const Right& right, const Out& out,
                              bool adds) {
  Packet<T> sums[kWidth];
#pragma GCC unroll 6
  for (size_t j = 0; j < kWidth; ++j) sums[j] = Packet<T>::of(T());
  for (size_t k = 0; k < terms; ++k) {
    const Packet<T> a = Packet<T>::of(left(k));
#pragma GCC unroll 6
    for (size_t j = 0; j < kWidth; ++j) sums[j].addProduct(a, Packet<T>::of(right(k, j)));
  }
#pragma GCC unroll 6
  for (size_t j = 0; j < kWidth; ++j) {
    // Added last, so that the rounding of a long sum grows with its rounds and not its terms.
    if (adds) sums[j].add(Packet<T>::of(out(j)));
    sums[j].store(out(j));
  }
}

}  // namespace paddle::contract::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
