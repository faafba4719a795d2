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
  /// Real strips go in pairs where they can, which halves the reads of the matrix.
  static constexpr int kMostStrips = kIsComplex<T> ? 1 : 2;
  /// The rows that are held in registers together. It sets the order of the backward sums, so it is
  /// the same for a strip and for a pair.
  static constexpr int kBlock = 4;
  template <int kStrips>
  using Held = Row[kBlock][kStrips];

 public:
  StripSolver(const LuRun& run, void* scratch)
      : run_(run),
        n_(run.n),
        // An odd count of rows keeps the strips out of each other's cache sets.
        stripSize_(int64_t{(n_ + kBlock - 1) | 1} * kSize),
        x_(reinterpret_cast<R*>(static_cast<char*>(scratch) +
                                -reinterpret_cast<uintptr_t>(scratch) % kLineBytes)),
        a_(x_ + kMostStrips * stripSize_),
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
      if (j % kLanes == 0 && j > 0) catchUp(j);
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

  // Takes the columns before j out of its strip. Of a pair's second, only the first's are left.
  void catchUp(int j) const {
    if (j / kLanes % kMostStrips != 0) return forward<1>(strip(j), j - kLanes, j);
    j + kLanes < n_ ? forward<kMostStrips>(strip(j), 0, j) : forward<1>(strip(j), 0, j);
  }

  // The rows of `x` from `top` on, less the matrix's columns [begin, end) times those rows of `x`.
  template <int kStrips>
  HWY_INLINE void reduce(const R* x, int top, int begin, int end, Held<kStrips>& held) const {
    const int64_t step = stripSize_;
#pragma GCC unroll 4
    for (int r = 0; r < kBlock; ++r) {
      for (int s = 0; s < kStrips; ++s) held[r][s] = Row::load(x + (top + r) * kSize + s * step);
    }
    int j = begin;
    for (; j < end && j % kLanes != 0; ++j) subtractColumn(held, entry(top, j), x + j * kSize);
    for (const R* factors = entry(top, j); j + kLanes <= end; j += kLanes, factors += step) {
#pragma GCC unroll 4
      for (int c = 0; c < kLanes; ++c) subtractColumn(held, factors + c, x + (j + c) * kSize);
    }
    for (; j < end; ++j) subtractColumn(held, entry(top, j), x + j * kSize);
  }

  template <int kStrips>
  HWY_INLINE void subtractColumn(Held<kStrips>& held, const R* factors, const R* row) const {
    Row known[kStrips];
    for (int s = 0; s < kStrips; ++s) known[s] = Row::load(row + s * stripSize_);
#pragma GCC unroll 4
    for (int r = 0; r < kBlock; ++r) subtract(held[r], factors + r * kSize, known);
  }

  template <int kStrips>
  static HWY_INLINE void subtract(Row (&rows)[kStrips], const R* factor,
                                  const Row (&known)[kStrips]) {
    const Row filled = Row::filled(factor);
    for (int s = 0; s < kStrips; ++s) rows[s].subtract(filled, known[s]);
  }

  // Takes L's columns [first, columns) out of neighbouring strips.
  template <int kStrips>
  HWY_NOINLINE void forward(R* x, int first, int columns) const {
    for (int top = first; top < n_; top += kBlock) {
      Held<kStrips> held;
      reduce<kStrips>(x, top, first, std::min(top, columns), held);
#pragma GCC unroll 4
      for (int c = 0; c < kBlock; ++c) {
        for (int s = 0; s < kStrips; ++s) held[c][s].store(x + (top + c) * kSize + s * stripSize_);
        if (top + c >= columns) continue;
        const R* const factors = entry(top, top + c);
#pragma GCC unroll 4
        for (int r = c + 1; r < kBlock; ++r) subtract(held[r], factors + r * kSize, held[c]);
      }
    }
  }

  template <int kStrips>
  HWY_NOINLINE void backward(R* x) const {
    for (int top = (n_ - 1) / kBlock * kBlock; top >= 0; top -= kBlock) {
      Held<kStrips> held;
      reduce<kStrips>(x, top, top + kBlock, n_, held);
#pragma GCC unroll 4
      for (int c = kBlock - 1; c >= 0; --c) {
        if (top + c >= n_) continue;
        for (int s = 0; s < kStrips; ++s) {
          held[c][s] = held[c][s].dividedBy(divisors_[top + c]);
          held[c][s].store(x + (top + c) * kSize + s * stripSize_);
        }
        const R* const factors = entry(top, top + c);
#pragma GCC unroll 4
        for (int r = 0; r < c; ++r) subtract(held[r], factors + r * kSize, held[c]);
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
    for (int col = 0; col < run_.k; col += kMostStrips * kLanes)
      col + kLanes < run_.k ? solveStrips<kMostStrips>(item, col) : solveStrips<1>(item, col);
  }

  template <int kStrips>
  void solveStrips(int64_t item, int col) const {
    if (run_.kind == LuKind::kInverse) return invertStrips<kStrips>(item, col);
    forEachRow<kStrips>(col, [&](int i, int j, R* row) {
      Row::read(&run_.b.at<T>(item, sources_[i], j), run_.b.colStride, run_.k - j, row);
    });
    forward<kStrips>(x_, 0, n_);
    backward<kStrips>(x_);
    forEachRow<kStrips>(col, [&](int i, int j, R* row) {
      Row::write(row, &run_.x.at<T>(item, i, j), run_.x.colStride, run_.k - j);
    });
  }

  // The identity's columns are taken in the order of the pivots, so that their zeros come first.
  template <int kStrips>
  void invertStrips(int64_t item, int col) const {
    forEachRow<kStrips>(col, [&](int i, int j, R* row) {
      const typename Row::Tag tag;
      const auto isOne = hn::Eq(hn::Iota(tag, 0), hn::Set(tag, i - j));
      Row{hn::IfThenElseZero(isOne, hn::Set(tag, 1)), hn::Zero(tag)}.store(row);
    });
    forward<kStrips>(x_, col, n_);
    backward<kStrips>(x_);
    forEachRow<kStrips>(col, [&](int i, int j, R* row) {
      for (int c = 0; c < std::min(kLanes, n_ - j); ++c)
        run_.x.at<T>(item, i, sources_[j + c]) = Row::get(row + c);
    });
  }

  // Calls `visit(i, j, row)` for each row of the strips of right-hand sides, which start at `col`.
  template <int kStrips, class Visit>
  HWY_INLINE void forEachRow(int col, const Visit& visit) const {
    for (int i = 0; i < n_; ++i) {
      for (int s = 0; s < kStrips; ++s) visit(i, col + s * kLanes, x_ + i * kSize + s * stripSize_);
    }
  }

  const LuRun run_;
  int n_;
  int64_t stripSize_;
  /// The strips of right-hand sides.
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
  // Room for whole blocks and strips, two further strips, and three short lists.
  return (size_t{8} + run.n) * (size_t{64} + run.n) * sizeOfValuType(run.type);
}

void solveInStrips(const LuRun& run, void* scratch) {
  HWY_DYNAMIC_DISPATCH(solveAny)(run, scratch);
}

}  // namespace paddle
#endif
