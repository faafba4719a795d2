// A matrix is cut into strips, each as wide as a vector. Left-looking LU and the forward
// substitution are then the same step: a strip has L's columns so far taken out of it.
#include "paddle/function/lu/StripLuCpu.h"

#include <algorithm>
#include <numeric>

#include "paddle/function/lu/Pivot.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "paddle/function/lu/StripLuCpu.cpp"
#include "paddle/math/base/Simd.h"

#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#include "paddle/function/lu/StripRow.h"

HWY_BEFORE_NAMESPACE();
namespace paddle::HWY_NAMESPACE {
namespace {

template <class T>
class StripSolver {
  using R = PartOf<T>;
  using Row = StripRow<T>;
  static constexpr int kLanes = Row::kLanes;
  static constexpr int kSize = Row::kSize;
  /// The rows that are held in registers together.
  static constexpr int kBlock = kIsComplex<T> ? 4 : 8;

 public:
  StripSolver(const LuRun& run, void* scratch)
      : run_(run),
        n_(run.n),
        // One more row keeps the strips out of each other's cache sets.
        stripSize_((int64_t{(n_ + kBlock - 1) / kBlock} * kBlock + 1) * kSize),
        x_(reinterpret_cast<R*>(static_cast<char*>(scratch) +
                                -reinterpret_cast<uintptr_t>(scratch) % kLineBytes)),
        a_(x_ + stripSize_),
        divisors_(reinterpret_cast<Divisor<R>*>(strip(n_ + kLanes - 1))),
        pivots_(reinterpret_cast<int*>(divisors_ + n_)),
        sources_(pivots_ + n_) {
    for (R* own = x_; own < strip(n_ + kLanes - 1); own += stripSize_)
      std::fill(own + n_ * kSize, own + stripSize_, R());
  }

  void solve(int64_t item) {
    for (int i = 0; i < n_; ++i) {
      for (int j = 0; j < n_; j += kLanes)
        Row::read(&run_.a.at<T>(item, i, j), run_.a.colStride, n_ - j, entry(i, j));
    }
    for (int j = 0; j < n_; ++j) {
      if (run_.kind == LuKind::kGetrs) {
        pivots_[j] = run_.pivots.at<int32_t>(item, j) - 1;
        setDivisor(j);
        continue;
      }
      if (j % kLanes == 0 && j > 0) forward(strip(j), 0, j);
      eliminate(j);
    }
    for (int i = 0; i < n_ && run_.kind == LuKind::kGetrf; ++i) {
      for (int j = 0; j < n_; j += kLanes)
        Row::write(entry(i, j), &run_.packed.at<T>(item, i, j), run_.packed.colStride, n_ - j);
      run_.pivots.at<int32_t>(item, i) = pivots_[i] + 1;
    }
    if (run_.wantsDeterminant()) {
      Determinant<kIsComplex<T>> product;
      for (int j = 0; j < n_; ++j) {
        const T pivot = pivots_[j] == j ? Row::get(entry(j, j)) : -Row::get(entry(j, j));
        product = product * product.of(std::real(pivot), std::imag(pivot));
      }
      run_.logAbs.at<R>(item) = static_cast<R>(product.takeLogarithm());
      run_.sign.at<T>(item) = narrowValue<T>({product.re, product.im});
    }
    if (run_.k > 0) substitute(item);
  }

 private:
  R* strip(int j) const { return a_ + static_cast<unsigned>(j) / kLanes * stripSize_; }
  R* entry(int i, int j) const { return strip(j) + i * kSize + static_cast<unsigned>(j) % kLanes; }

  void setDivisor(int j) const {
    const T pivot = Row::get(entry(j, j));
    divisors_[j] = divisorOf<kIsComplex<T>, R>(std::real(pivot), std::imag(pivot));
  }

  // Step j, which updates only its own strip.
  void eliminate(int j) const {
    using Bits = hwy::MakeUnsigned<R>;
    const int n = n_;
    R* const column = entry(0, j);
    R* const rows = strip(j);
    int best = j;
    Bits largest = 0;
    for (int i = j; i < n; ++i) {
      R size = std::abs(column[i * kSize]);
      if constexpr (kIsComplex<T>) size += std::abs(column[i * kSize + kLanes]);
      // As integers, NaNs are above all numbers.
      best = sameBits<Bits>(size) > largest ? i : best;
      largest = std::max(largest, sameBits<Bits>(size));
    }
    pivots_[j] = best;
    for (R *own = a_, *end = strip(n + kLanes - 1); own < end; own += stripSize_) {
      const Row rising = Row::load(own + best * kSize);
      Row::load(own + j * kSize).store(own + best * kSize);
      rising.store(own + j * kSize);
    }
    setDivisor(j);
    const Divisor<R> divisor = divisors_[j];
    const T pivot = Row::get(column + j * kSize);
    const typename Row::Tag tag;
    const Row exact{hn::Set(tag, pivot == T() ? 0 : 1), hn::Zero(tag)};
    const Row upper = Row::load(rows + j * kSize);
    const auto before = hn::FirstN(tag, j % kLanes);
    const auto upTo = hn::FirstN(tag, j % kLanes + 1);
    for (int i = j + 1; i < n; ++i) {
      const Row factor = HWY_UNLIKELY(Row::get(column + i * kSize) == pivot)
                             ? exact
                             : Row::filled(column + i * kSize).dividedBy(divisor);
      const Row old = Row::load(rows + i * kSize);
      Row row = old;
      row.subtract(factor, upper);
      row.replaced(upTo, factor).replaced(before, old).store(rows + i * kSize);
    }
  }

  // The rows of `x` from `top` on, less the matrix's columns [begin, end) times those rows of `x`.
  HWY_INLINE void reduce(const R* x, int top, int begin, int end, Row (&held)[kBlock]) const {
#pragma GCC unroll 8
    for (int r = 0; r < kBlock; ++r) held[r] = Row::load(x + (top + r) * kSize);
    int j = begin;
    for (; j < end && j % kLanes != 0; ++j) subtractColumn(held, entry(top, j), x + j * kSize);
    const int64_t step = stripSize_;
    for (const R* factors = entry(top, j); j + kLanes <= end; j += kLanes, factors += step) {
#pragma GCC unroll 4
      for (int c = 0; c < kLanes; ++c) subtractColumn(held, factors + c, x + (j + c) * kSize);
    }
    for (; j < end; ++j) subtractColumn(held, entry(top, j), x + j * kSize);
  }

  static HWY_INLINE void subtractColumn(Row (&held)[kBlock], const R* factors, const R* row) {
    const Row known = Row::load(row);
#pragma GCC unroll 8
    for (int r = 0; r < kBlock; ++r) held[r].subtract(Row::filled(factors + r * kSize), known);
  }

  // The rows of `x` above `first`, which starts a block, are zeros.
  HWY_NOINLINE void forward(R* x, int first, int columns) const {
    for (int top = first; top < n_; top += kBlock) {
      Row held[kBlock];
      reduce(x, top, first, std::min(top, columns), held);
#pragma GCC unroll 8
      for (int c = 0; c < kBlock; ++c) {
        held[c].store(x + (top + c) * kSize);
        if (top + c >= columns) continue;
        const R* const factors = entry(top, top + c);
#pragma GCC unroll 8
        for (int r = c + 1; r < kBlock; ++r)
          held[r].subtract(Row::filled(factors + r * kSize), held[c]);
      }
    }
  }

  HWY_NOINLINE void backward(R* x) const {
    for (int top = (n_ - 1) / kBlock * kBlock; top >= 0; top -= kBlock) {
      Row held[kBlock];
      reduce(x, top, top + kBlock, n_, held);
#pragma GCC unroll 8
      for (int c = kBlock - 1; c >= 0; --c) {
        if (top + c >= n_) continue;
        const Row known = held[c].dividedBy(divisors_[top + c]);
        known.store(x + (top + c) * kSize);
        const R* const factors = entry(top, top + c);
#pragma GCC unroll 8
        for (int r = 0; r < c; ++r) held[r].subtract(Row::filled(factors + r * kSize), known);
      }
    }
  }

  void substitute(int64_t item) const {
    if (n_ == 0) return;
    std::iota(sources_, sources_ + n_, 0);
    for (int j = 0; j < n_; ++j) {
      std::swap(sources_[j], sources_[pivots_[j]]);
      // The last unknown reaches all others.
      if (Row::get(entry(j, j)) == T()) divisors_[n_ - 1].scale = NAN;
    }
    for (int col = 0; col < run_.k; col += kLanes)
      run_.kind == LuKind::kInverse ? invertStrip(item, col) : solveStrip(item, col);
  }

  void solveStrip(int64_t item, int col) const {
    for (int i = 0; i < n_; ++i)
      Row::read(&run_.b.at<T>(item, sources_[i], col), run_.b.colStride, run_.k - col,
                x_ + i * kSize);
    forward(x_, 0, n_);
    backward(x_);
    for (int i = 0; i < n_; ++i)
      Row::write(x_ + i * kSize, &run_.x.at<T>(item, i, col), run_.x.colStride, run_.k - col);
  }

  // The identity's columns are taken in the order of the pivots, so that their zeros come first.
  void invertStrip(int64_t item, int col) const {
    const typename Row::Tag tag;
    for (int i = 0; i < n_; ++i) {
      const auto isOne = hn::Eq(hn::Iota(tag, 0), hn::Set(tag, i - col));
      Row{hn::IfThenElseZero(isOne, hn::Set(tag, 1)), hn::Zero(tag)}.store(x_ + i * kSize);
    }
    forward(x_, col / kBlock * kBlock, n_);
    backward(x_);
    const int count = std::min(kLanes, n_ - col);
    for (int i = 0; i < n_; ++i) {
      for (int c = 0; c < count; ++c)
        run_.x.at<T>(item, i, sources_[col + c]) = Row::get(x_ + i * kSize + c);
    }
  }

  const LuRun run_;
  int n_;
  int64_t stripSize_;
  /// A strip of right-hand sides.
  R* x_;
  R* a_;
  Divisor<R>* divisors_;
  int* pivots_;
  /// For each row of L, its row of B.
  int* sources_;
};

void solveAny(const LuRun& run, void* scratch) {
  visitBlasType(run.type, [&](auto zero) {
    StripSolver<decltype(zero)> solver(run, scratch);
    for (int64_t item = 0; item < run.count; ++item) solver.solve(item);
  });
}

}  // namespace
}  // namespace paddle::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace paddle {

HWY_EXPORT(solveAny);

size_t stripScratchBytes(const LuRun& run) {
  // Room for whole blocks and strips, a further strip, and three short lists.
  return (size_t{8} + run.n) * (size_t{48} + run.n) * sizeOfValuType(run.type);
}

void solveInStrips(const LuRun& run, void* scratch) {
  HWY_DYNAMIC_DISPATCH(solveAny)(run, scratch);
}

}  // namespace paddle
#endif
