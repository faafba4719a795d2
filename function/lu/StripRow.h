// One row of a strip: a vector of real parts and one of imaginary parts, so that complex products
// need no shuffles. Highway includes this once for each instruction set.
#if defined(PADDLE_LU_STRIP_ROW) == defined(HWY_TARGET_TOGGLE)
#ifdef PADDLE_LU_STRIP_ROW
#undef PADDLE_LU_STRIP_ROW
#else
#define PADDLE_LU_STRIP_ROW
#endif

#include <hwy/highway.h>

#include <algorithm>

#include "paddle/function/lu/Pivot.h"
#include "paddle/math/ValueType.h"

HWY_BEFORE_NAMESPACE();
namespace paddle::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr int kLineBytes = 64;

template <class T>
struct StripRow {
  using R = PartOf<T>;
  using Tag = hn::CappedTag<R, kLineBytes / sizeof(R)>;
  static constexpr int kLanes = hn::MaxLanes(Tag());
  static constexpr int kSize = kIsComplex<T> ? 2 * kLanes : kLanes;

  hn::Vec<Tag> re, im;

  static HWY_INLINE StripRow load(const R* row) {
    return {hn::Load(Tag(), row), hn::Load(Tag(), row + kSize - kLanes)};
  }
  static HWY_INLINE StripRow filled(const R* entry) {
    return {hn::Set(Tag(), entry[0]), hn::Set(Tag(), entry[kSize - kLanes])};
  }
  HWY_INLINE void store(R* row) const {
    hn::Store(re, Tag(), row);
    if constexpr (kIsComplex<T>) hn::Store(im, Tag(), row + kLanes);
  }

  /// From `count` of the caller's entries. The other lanes get 0.
  static HWY_INLINE void read(const T* from, int64_t step, int count, R* to) {
    StripRow row{hn::Zero(Tag()), hn::Zero(Tag())};
    const bool isWhole = step == 1 && count >= kLanes;
    if constexpr (kIsComplex<T>) {
      if (isWhole) hn::LoadInterleaved2(Tag(), reinterpret_cast<const R*>(from), row.re, row.im);
    } else {
      if (isWhole) row.re = hn::LoadU(Tag(), from);
    }
    row.store(to);
    for (int c = 0; !isWhole && c < std::min(count, kLanes); ++c) put(to + c, from[c * step]);
  }
  static HWY_INLINE void write(const R* from, T* to, int64_t step, int count) {
    if (step != 1 || count < kLanes) {
      for (int c = 0; c < std::min(count, kLanes); ++c) to[c * step] = get(from + c);
    } else if constexpr (kIsComplex<T>) {
      hn::StoreInterleaved2(load(from).re, load(from).im, Tag(), reinterpret_cast<R*>(to));
    } else {
      hn::StoreU(load(from).re, Tag(), to);
    }
  }

  static HWY_INLINE T get(const R* entry) {
    T value = entry[0];
    if constexpr (kIsComplex<T>) value.imag(entry[kLanes]);
    return value;
  }
  static HWY_INLINE void put(R* entry, T value) {
    entry[0] = std::real(value);
    if constexpr (kIsComplex<T>) entry[kLanes] = value.imag();
  }

  HWY_INLINE void subtract(const StripRow& a, const StripRow& b) {
    re = hn::NegMulAdd(a.re, b.re, re);
    if constexpr (kIsComplex<T>) {
      re = hn::MulAdd(a.im, b.im, re);
      im = hn::NegMulAdd(a.im, b.re, hn::NegMulAdd(a.re, b.im, im));
    }
  }
  HWY_INLINE StripRow dividedBy(const Divisor<R>& by) const {
    const auto x = hn::Mul(re, hn::Set(Tag(), by.scale));
    if constexpr (!kIsComplex<T>) return {hn::Mul(x, hn::Set(Tag(), by.re)), x};
    const auto y = hn::Mul(im, hn::Set(Tag(), by.scale));
    return {hn::NegMulAdd(y, hn::Set(Tag(), by.im), hn::Mul(x, hn::Set(Tag(), by.re))),
            hn::MulAdd(y, hn::Set(Tag(), by.re), hn::Mul(x, hn::Set(Tag(), by.im)))};
  }
  HWY_INLINE StripRow replaced(hn::Mask<Tag> where, const StripRow& by) const {
    return {hn::IfThenElse(where, by.re, re), hn::IfThenElse(where, by.im, im)};
  }
};

}  // namespace paddle::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
