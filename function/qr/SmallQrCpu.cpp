// Vectors run down the columns, and read a complex one as a real one of twice the length. With the
// reflector v and also i v at hand, complex products need no shuffles.
#include "paddle/function/qr/SmallQrCpu.h"

#include "paddle/function/qr/Lapack.h"
#include "paddle/math/base/Arithmetic.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "paddle/function/qr/SmallQrCpu.cpp"
#include "paddle/math/base/Simd.h"

#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace paddle::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
class Reflector {
  using R = PartOf<T>;
  using Tag = hn::CappedTag<R, SmallMatrix::kLineBytes / sizeof(R)>;
  static constexpr int kParts = kIsComplex<T> ? 2 : 1;
  static constexpr int kLanes = hn::MaxLanes(Tag());
  static constexpr int kStep = std::max(kLanes / kParts, 1);

 public:
  /// The one below the diagonal in column j.
  Reflector(const SmallMatrix& matrix, int j)
      : a_(static_cast<T*>(matrix.a)),
        v_(static_cast<T*>(matrix.work)),
        leading_(matrix.leading),
        top_(j / kStep * kStep),
        end_((matrix.m + kStep - 1) / kStep * kStep) {
    const T* column = a_ + j * leading_;
    std::fill(v_ + top_, v_ + j, T());
    v_[j] = 1;
    std::copy(column + j + 1, column + end_, v_ + j + 1);
    if constexpr (kIsComplex<T>) {
      for (int i = top_; i < end_; ++i) v_[leading_ + i] = {-v_[i].imag(), v_[i].real()};
    }
  }

  void apply(T tau, int first, int end) const {
    if (tau == T()) return;
    for (; first + 4 <= end; first += 4) applyTo<4>(tau, a_ + first * leading_);
    for (; first < end; ++first) applyTo<1>(tau, a_ + first * leading_);
  }

 private:
  template <int kColumns>
  void applyTo(T tau, T* columns) const {
    const Tag tag;
    // A vector's store may alias anything, so the loops read no member.
    const auto at = [leading = leading_](T* first, int column, int i) {
      return reinterpret_cast<R*>(first + column * leading) + i;
    };
    T* const reflector = v_;
    const int end = end_ * kParts;
    hn::Vec<Tag> parts[kColumns][kParts];
    for (auto& own : parts) std::fill_n(own, kParts, hn::Zero(tag));
    for (int i = top_ * kParts; i < end; i += kLanes) {
      for (int c = 0; c < kColumns; ++c) {
        const auto entries = hn::LoadU(tag, at(columns, c, i));
        for (int p = 0; p < kParts; ++p)
          parts[c][p] = hn::MulAdd(hn::LoadU(tag, at(reflector, p, i)), entries, parts[c][p]);
      }
    }
    for (auto& own : parts) {
      const auto total = [&](int p) { return hn::GetLane(hn::SumOfLanes(tag, own[p])); };
      T product = total(0);
      if constexpr (kIsComplex<T>) product.imag(total(1));
      const T factor = times(tau, product);
      for (int p = 0; p < kParts; ++p)
        own[p] = hn::Set(tag, p == 0 ? std::real(factor) : std::imag(factor));
    }
    for (int i = top_ * kParts; i < end; i += kLanes) {
      hn::Vec<Tag> v[kParts];
      for (int p = 0; p < kParts; ++p) v[p] = hn::LoadU(tag, at(reflector, p, i));
      for (int c = 0; c < kColumns; ++c) {
        auto entries = hn::LoadU(tag, at(columns, c, i));
        for (int p = 0; p < kParts; ++p) entries = hn::NegMulAdd(parts[c][p], v[p], entries);
        hn::StoreU(entries, tag, at(columns, c, i));
      }
    }
  }

  T* a_;
  T* v_;
  int64_t leading_;
  int top_;
  int end_;
};

template <class T>
void factor(const SmallMatrix& matrix) {
  T* const tau = static_cast<T*>(matrix.tau);
  for (int j = 0; j < std::min(matrix.m, matrix.n); ++j) {
    lapack::larfg(matrix.m - j, static_cast<T*>(matrix.a) + int64_t{j} * matrix.leading + j,
                  tau + j);
    T adjoint = tau[j];
    if constexpr (kIsComplex<T>) adjoint = std::conj(adjoint);
    Reflector<T>(matrix, j).apply(adjoint, j + 1, matrix.n);
  }
}

template <class T>
void formQ(const SmallMatrix& matrix, int reflectors) {
  for (int j = matrix.n - 1; j >= 0; --j) {
    T* const column = static_cast<T*>(matrix.a) + int64_t{j} * matrix.leading;
    const T tau = j < reflectors ? static_cast<T*>(matrix.tau)[j] : T();
    if (j < reflectors) {
      Reflector<T>(matrix, j).apply(tau, j + 1, matrix.n);
      for (int i = j + 1; i < matrix.m; ++i) column[i] = times(-tau, column[i]);
    }
    std::fill_n(column, j < reflectors ? j : matrix.m, T());
    column[j] = T(1) - tau;
  }
}

void factorAny(const SmallMatrix& matrix) {
  visitBlasType(matrix.type, [&](auto zero) { factor<decltype(zero)>(matrix); });
}

void formAnyQ(const SmallMatrix& matrix, int reflectors) {
  visitBlasType(matrix.type, [&](auto zero) { formQ<decltype(zero)>(matrix, reflectors); });
}

}  // namespace
}  // namespace paddle::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace paddle {

HWY_EXPORT(factorAny);
HWY_EXPORT(formAnyQ);

void factorSmall(const SmallMatrix& matrix) { HWY_DYNAMIC_DISPATCH(factorAny)(matrix); }

void formSmallQ(const SmallMatrix& matrix, int reflectors) {
  HWY_DYNAMIC_DISPATCH(formAnyQ)(matrix, reflectors);
}

}  // namespace paddle
#endif
