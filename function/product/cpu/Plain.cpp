// A thread takes a run of outputs through the sums, one run of terms at a time. Tables of offsets
// serve every layout, and a sum over neighbours needs none. The sums are in double precision.
#include <numeric>

#include "paddle/function/product/cpu/Tasks.h"
#include "paddle/math/base/Arithmetic.h"
#include "paddle/math/base/Parallel.h"

namespace paddle::contract {
namespace {

// Whether each sum is over one run of neighbours in every input, long enough for vector code.
bool sumsAreRuns(const Nest& nest) {
  if (nest.sums.size() != 1 || nest.sums[0].extent < 16) return false;
  const LoopOffsets& strides = nest.sums[0].strides;
  return strides[kLeft] == 1 && (nest.inputs() == 1 || strides[kRight] == 1);
}

template <class T, size_t kInputs>
class PlainRunner {
  using Wide = std::conditional_t<kIsComplex<T>, complex128, double>;

 public:
  PlainRunner(const Nest& nest, const std::vector<void*>& data)
      : nest_(nest),
        out_(static_cast<T*>(data[nest.buffers[kOut]])),
        left_(kInputs > 0 ? static_cast<T*>(data[nest.buffers[kLeft]]) : nullptr),
        right_(kInputs > 1 ? static_cast<T*>(data[nest.buffers[kRight]]) : nullptr),
        outputs_(nest.outputs()),
        alongSums_(nest.sumsRunFastest()),
        run_(alongSums_ && loopCount(nest.sums) > kCpuRun ? 4 : kCpuRun) {}

  void run() const {
    const size_t runs = (outputs_ + run_ - 1) / run_;
    parallelRanges(runs * nest_.splits, outputs_ * loopCount(nest_.sums),
                   [&](size_t begin, size_t end) {
                     for (size_t task = begin; task < end; ++task)
                       runOne(task % runs * run_, task / runs);
                   });
  }

 private:
  // GCC would copy a whole complex128 through the stack, which stalls.
  static Wide widened(const T& value) {
    if constexpr (kIsComplex<T>) {
      return {value.real(), value.imag()};
    } else {
      return value;
    }
  }

  Wide term(const LoopOffsets& row, const LoopOffsets& at) const {
    if constexpr (kInputs == 0) return 1;
    const Wide left = widened(left_[row[kLeft] + at[kLeft]]);
    return kInputs == 1 ? left : times(left, widened(right_[row[kRight] + at[kRight]]));
  }

  void runOne(size_t first, size_t part) const {
    const size_t count = std::min(run_, outputs_ - first);
    LoopOffsets rows[kCpuRun];
    listOffsets(nest_.rows, first, count, rows);
    T* out = out_ + part * outputs_;
    const double scale = nest_.scale;
    const bool accumulate = nest_.accumulate;
    if (nest_.sums.empty()) {
      for (size_t i = 0; i < count; ++i)
        storeResult(out[rows[i][kOut]], T(term(rows[i], {})), scale, accumulate);
      return;
    }
    const auto [begin, end] = termsOf(nest_, part);
    if (sumsAreRuns(nest_)) {
      for (size_t i = 0; i < count; ++i)
        storeResult(out[rows[i][kOut]], T(sumOfRun(rows[i], begin, end)), scale, accumulate);
      return;
    }
    Wide sums[kCpuRun];
    std::fill_n(sums, count, 0);
    // Few enough terms that their memory stays in the first cache while each output reads it.
    const size_t step = alongSums_ ? kCpuRun : std::clamp<size_t>(1024 / count, 8, kCpuRun);
    for (size_t at = begin; at < end; at += step) {
      LoopOffsets terms[kCpuRun];
      const size_t length = std::min(step, end - at);
      listOffsets(nest_.sums, at, length, terms);
      size_t i = 0;
      for (; i + 4 <= count; i += 4) addTerms<4>(rows + i, terms, length, sums + i);
      for (; i < count; ++i) addTerms<1>(rows + i, terms, length, sums + i);
    }
    for (size_t i = 0; i < count; ++i)
      storeResult(out[rows[i][kOut]], T(sums[i]), scale, accumulate);
  }

  // Needs no table, so the compiler makes vectors of the chains of additions.
  Wide sumOfRun(const LoopOffsets& row, int64_t begin, int64_t end) const {
    constexpr int64_t kWays = 64 / sizeof(Wide);
    constexpr int64_t kAhead = 4096 / sizeof(T);
    Wide parts[kWays] = {};
    int64_t k = begin;
    for (; k + kWays <= end; k += kWays) {
      __builtin_prefetch(left_ + row[kLeft] + k + kAhead, 0, 2);
      if (kInputs > 1) __builtin_prefetch(right_ + row[kRight] + k + kAhead, 0, 2);
      for (int64_t j = 0; j < kWays; ++j) parts[j] += term(row, {0, k + j, k + j});
    }
    Wide rest = 0;
    for (; k < end; ++k) rest += term(row, {0, k, k});
    return std::accumulate(parts, parts + kWays, rest);
  }

  // Keeps four chains of additions going, over several outputs or over one output's terms.
  template <size_t kRows>
  void addTerms(const LoopOffsets* rows, const LoopOffsets* terms, size_t length,
                Wide* sums) const {
    constexpr size_t kWays = 4 / kRows;
    Wide parts[4] = {};
    size_t k = 0;
    for (; k + kWays <= length; k += kWays) {
      for (size_t j = 0; j < 4; ++j) parts[j] += term(rows[j % kRows], terms[k + j / kRows]);
    }
    for (; k < length; ++k) parts[0] += term(rows[0], terms[k]);
    for (size_t j = 0; j < 4; ++j) sums[j % kRows] += parts[j];
  }

  const Nest& nest_;
  T* out_;
  const T* left_;
  const T* right_;
  size_t outputs_;
  /// Each output is then a stream of its own. A core follows only a few, so they end one by one.
  bool alongSums_;
  size_t run_;
};

}  // namespace

CpuTask plainOnCpu(const Nest& nest, ValueType type) {
  return [nest, type](const std::vector<void*>& data, Workspace& /*workspace*/) {
    visitBlasType(type, [&](auto zero) {
      using T = decltype(zero);
      if (nest.inputs() == 0) return PlainRunner<T, 0>(nest, data).run();
      if (nest.inputs() == 1) return PlainRunner<T, 1>(nest, data).run();
      PlainRunner<T, 2>(nest, data).run();
    });
  };
}

}  // namespace paddle::contract
