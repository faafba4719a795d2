// Each thread takes whole rows of the sparse operand, and sums a row in storage order, so the
// result does not depend on the number of threads. Vectors run along the rows of the dense factor.
// A complex row is read as a real one of twice the length.
#include "paddle/function/mul/MulSparseCpu.h"

#include <algorithm>
#include <array>

#include "paddle/function/mul/MulRoute.h"
#include "paddle/function/product/blas/LongSums.h"
#include "paddle/math/base/Arithmetic.h"
#include "paddle/math/base/Parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "paddle/function/mul/MulSparseCpu.cpp"
#include "paddle/math/base/Log.h"
#include "paddle/math/base/Simd.h"

#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace paddle::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// A longer sum goes in blocks of this many terms, which are added in double precision.
constexpr int kBlock = 1024;

// Turns sums of products of parts into elements of C.
template <class T>
class Finisher {
 public:
  using R = PartOf<T>;

  explicit Finisher(const MulProblem& problem)
      : alpha_(narrowValue<T>(problem.scaleAB)),
        beta_(narrowValue<T>(problem.scaleT)),
        aSign_(problem.a().conj ? -1 : 1),
        bSign_(problem.b().conj ? -1 : 1) {}

  /// From the sums of re(a) re(b), re(a) im(b), im(a) re(b) and im(a) im(b).
  T combine(R reRe, R reIm, R imRe, R imIm) const {
    return {reRe - aSign_ * bSign_ * imIm, bSign_ * reIm + aSign_ * imRe};
  }

  void write(T& c, T sum) const {
    c = beta_ == T() ? times(alpha_, sum) : times(alpha_, sum) + times(beta_, c);
  }

 private:
  T alpha_;
  T beta_;
  R aSign_;
  R bSign_;
};

template <class T>
class SparseTimesDense {
 public:
  using R = PartOf<T>;

  SparseTimesDense(const MulProblem& problem, const SparseLines& lines)
      : finisher_(problem),
        offsets_(lines.offsets.data<int>()),
        indices_(lines.indices.data<int>()),
        positions_(static_cast<const int*>(lines.positions.data())),
        values_(static_cast<const T*>(problem.a().data)),
        b_(static_cast<const R*>(problem.b().data)),
        bStride_(problem.b().rowStride * kParts),
        width_(static_cast<int64_t>(problem.n()) * kParts),
        c_(problem.c()) {}

  void row(int row) const {
    offsets_[row + 1] - offsets_[row] > kBlock ? longRow(row) : allPanels<false>(row);
  }

 private:
  static constexpr int64_t kParts = kIsComplex<T> ? 2 : 1;

  HWY_NOINLINE void longRow(int row) const { allPanels<true>(row); }

  template <bool kLong>
  HWY_INLINE void allPanels(int row) const {
    constexpr int64_t kLanes = hn::MaxLanes(hn::ScalableTag<R>());
    int64_t done = panels<4 * kLanes, kLong>(row, 0);
    done = panels<2 * kLanes, kLong>(row, done);
    done = panels<8, kLong>(row, panels<kLanes, kLong>(row, done));
    done = panels<4, kLong>(row, done);
    panels<kParts, kLong>(row, panels<2, kLong>(row, done));
  }

  // Computes panels of kWidth reals from `done` for as long as they fit, and returns the new end.
  template <int64_t kWidth, bool kLong>
  HWY_INLINE int64_t panels(int row, int64_t done) const {
    if constexpr (kWidth >= kParts) {
      for (; done + kWidth <= width_; done += kWidth) panel<kWidth, kLong>(row, done);
    }
    return done;
  }

  template <int64_t kWidth>
  HWY_INLINE void sumEntries(int begin, int end, int64_t left, R (&parts)[kParts][kWidth]) const {
    const hn::CappedTag<R, kWidth> d;
    constexpr int64_t kLanes = hn::MaxLanes(d);
    constexpr int64_t kVectors = kWidth / kLanes;
    // sums[part] is the row of B times that part of the sparse values.
    hn::Vec<decltype(d)> sums[kParts][kVectors];
    for (auto& part : sums) std::fill_n(part, kVectors, hn::Zero(d));
    for (int entry = begin; entry < end; ++entry) {
      const T value =
          values_ == nullptr ? T(1) : values_[positions_ == nullptr ? entry : positions_[entry]];
      const R* b = b_ + indices_[entry] * bStride_ + left;
      for (int64_t v = 0; v < kVectors; ++v) {
        const auto loaded = hn::LoadU(d, b + v * kLanes);
        sums[0][v] = hn::MulAdd(hn::Set(d, std::real(value)), loaded, sums[0][v]);
        if constexpr (kIsComplex<T>) {
          sums[1][v] = hn::MulAdd(hn::Set(d, value.imag()), loaded, sums[1][v]);
        }
      }
    }
    for (int64_t part = 0; part < kParts; ++part) {
      for (int64_t v = 0; v < kVectors; ++v) hn::StoreU(sums[part][v], d, &parts[part][v * kLanes]);
    }
  }

  template <int64_t kWidth>
  HWY_INLINE void sumBlocks(int begin, int end, int64_t left, R (&parts)[kParts][kWidth]) const {
    double totals[kParts][kWidth] = {};
    while (begin < end) {
      const int count = std::min(kBlock, end - begin);
      sumEntries(begin, begin + count, left, parts);
      for (int64_t part = 0; part < kParts; ++part) {
        for (int64_t j = 0; j < kWidth; ++j) totals[part][j] += parts[part][j];
      }
      begin += count;
    }
    for (int64_t part = 0; part < kParts; ++part) std::copy_n(totals[part], kWidth, parts[part]);
  }

  template <int64_t kWidth, bool kLong>
  HWY_INLINE void panel(int row, int64_t left) const {
    R parts[kParts][kWidth];
    if constexpr (kLong) {
      sumBlocks(offsets_[row], offsets_[row + 1], left, parts);
    } else {
      sumEntries(offsets_[row], offsets_[row + 1], left, parts);
    }
    const Finisher<T> finisher = finisher_;
    const int64_t step = c_.colStride;
    T* c = static_cast<T*>(c_.data) + row * c_.rowStride + left / kParts * step;
    const auto sum = [&](int64_t j) {
      if constexpr (kIsComplex<T>) {
        return finisher.combine(parts[0][2 * j], parts[0][2 * j + 1], parts[1][2 * j],
                                parts[1][2 * j + 1]);
      } else {
        return parts[0][j];
      }
    };
    // The compiler vectorises only a loop whose step it knows.
    if (step == 1) {
      for (int64_t j = 0; j < kWidth / kParts; ++j) finisher.write(c[j], sum(j));
    } else {
      for (int64_t j = 0; j < kWidth / kParts; ++j) finisher.write(c[j * step], sum(j));
    }
  }

  Finisher<T> finisher_;
  const int* offsets_;
  const int* indices_;
  const int* positions_;
  const T* values_;
  const R* b_;
  int64_t bStride_;
  int64_t width_;
  MulOperand c_;
};

template <class T>
class Sampled {
 public:
  using R = PartOf<T>;

  Sampled(const MulProblem& problem, const SparseLines& lines)
      : p_(problem),
        finisher_(problem),
        offsets_(lines.offsets.data<int>()),
        indices_(lines.indices.data<int>()) {}

  void row(int row) const {
    const T* a = static_cast<const T*>(p_.a().data) + row * p_.a().rowStride;
    for (int entry = offsets_[row]; entry < offsets_[row + 1]; ++entry) {
      const T* b = static_cast<const T*>(p_.b().data) + indices_[entry] * p_.b().colStride;
      finisher_.write(static_cast<T*>(p_.c().data)[entry],
                      p_.k() > kBlock ? dotInBlocks(a, b) : dot(a, b, p_.k()));
    }
  }

 private:
  T dotInBlocks(const T* a, const T* b) const {
    DoubleOf<T> total = 0;
    for (size_t k = 0; k < p_.k(); k += kBlock)
      total += dot(a + k, b + k, std::min<size_t>(kBlock, p_.k() - k));
    return static_cast<T>(total);
  }

  HWY_INLINE T dot(const T* a, const T* b, size_t length) const {
    std::array<R, 4> sums{};  // in the order that Finisher::combine takes
    size_t k = 0;
#if HWY_TARGET != HWY_SCALAR
    if (length >= kAscendingSumLength) {
      const hn::ScalableTag<R> d;
      auto straight = hn::Zero(d);
      auto crossed = hn::Zero(d);
      constexpr size_t kStep = hn::MaxLanes(d) * sizeof(R) / sizeof(T);
      for (; k + kStep <= length; k += kStep) {
        const auto x = hn::LoadU(d, reinterpret_cast<const R*>(a + k));
        const auto y = hn::LoadU(d, reinterpret_cast<const R*>(b + k));
        straight = hn::MulAdd(x, y, straight);
        if constexpr (kIsComplex<T>) crossed = hn::MulAdd(x, hn::Reverse2(d, y), crossed);
      }
      const auto total = [&](auto v) HWY_ATTR { return hn::GetLane(hn::SumOfLanes(d, v)); };
      if constexpr (kIsComplex<T>) {
        const auto zero = hn::Zero(d);
        sums = {total(hn::OddEven(zero, straight)), total(hn::OddEven(zero, crossed)),
                total(hn::OddEven(crossed, zero)), total(hn::OddEven(straight, zero))};
      } else {
        sums[0] = total(straight);
      }
    }
#endif
    for (; k < length; ++k) {
      sums[0] += std::real(a[k]) * std::real(b[k]);
      if constexpr (kIsComplex<T>) {
        sums[1] += a[k].real() * b[k].imag();
        sums[2] += a[k].imag() * b[k].real();
        sums[3] += a[k].imag() * b[k].imag();
      }
    }
    if constexpr (kIsComplex<T>) {
      return finisher_.combine(sums[0], sums[1], sums[2], sums[3]);
    } else {
      return sums[0];
    }
  }

  const MulProblem& p_;
  Finisher<T> finisher_;
  const int* offsets_;
  const int* indices_;
};

template <class T>
void runRowsAs(const MulProblem& problem, const SparseLines& lines, int begin, int end) {
  if (problem.c().sparse != nullptr) {
    const Sampled<T> kernel(problem, lines);
    for (int row = begin; row < end; ++row) kernel.row(row);
  } else {
    const SparseTimesDense<T> kernel(problem, lines);
    for (int row = begin; row < end; ++row) kernel.row(row);
  }
}

void runRows(const MulProblem& problem, const SparseLines& lines, int begin, int end) {
  visitBlasType(problem.type,
                [&](auto zero) HWY_ATTR { runRowsAs<decltype(zero)>(problem, lines, begin, end); });
}

}  // namespace
}  // namespace paddle::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace paddle {
namespace {

HWY_EXPORT(runRows);

// Shares the rows out in runs of about equal cost, counting one for each row and each entry.
void runBalanced(const MulProblem& problem, const SparseLines& lines, size_t costOfEntry) {
  constexpr size_t kTasksPerThread = 16;
  const int* offsets = lines.offsets.data<int>();
  const size_t total = problem.m() + lines.indices.size();
  const size_t tasks = std::clamp(total * costOfEntry / kParallelWork, size_t{1},
                                  kTasksPerThread * omp_get_max_threads());
  const auto firstRow = [&](size_t task) {
    const int* found = std::partition_point(offsets, offsets + problem.m(), [&](const int& offset) {
      return static_cast<size_t>(&offset - offsets + offset) < total * task / tasks;
    });
    return static_cast<int>(found - offsets);
  };
  parallelTasks(tasks, [&](size_t task) {
    HWY_DYNAMIC_DISPATCH(runRows)(problem, lines, firstRow(task), firstRow(task + 1));
  });
}

}  // namespace

void sparseTimesDenseOnCpu(MulProblem problem, Workspace& workspace) {
  CALL_LOG(1) << "  vector code: sparse x dense, by rows";
  const SparseLines& lines = problem.pattern->lines(problem.a().rowFormat());
  makeRowsContiguous(problem, kSlotB, workspace);
  runBalanced(problem, lines, problem.n());
}

void sampledOnCpu(MulProblem problem, Workspace& workspace) {
  CALL_LOG(1) << "  vector code: a dot product for each entry of C";
  makeRowsContiguous(problem, kSlotA, workspace);
  makeColumnsContiguous(problem, kSlotB, workspace);
  runBalanced(problem, problem.pattern->lines(problem.c().rowFormat()), problem.k());
}

}  // namespace paddle
#endif
