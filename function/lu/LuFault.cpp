// Right results differ widely if a matrix is badly conditioned or two pivots nearly tie, so they
// are judged by residuals. Elimination gives the exact result for a matrix that differs from A by
// at most about n epsilon |L| |U|, and each rule here follows from that.
#include <fmt/format.h>

#include <cfloat>
#include <numeric>

#include "paddle/function/lu/Lapack.h"
#include "paddle/function/lu/LuOp.h"
#include "paddle/math/base/Arithmetic.h"
#include "paddle/math/base/Blas.h"

namespace paddle {
namespace {

bool isNan(complex128 x) { return std::isnan(x.real()) || std::isnan(x.imag()); }

// Column-major.
struct Dense {
  int rows, cols;
  std::vector<complex128> entries;

  template <class Entry>
  Dense(int height, int width, const Entry& entry) : rows(height), cols(width) {
    entries.reserve(static_cast<size_t>(rows) * cols);
    for (int j = 0; j < cols; ++j) {
      for (int i = 0; i < rows; ++i) entries.emplace_back(entry(i, j));
    }
  }

  complex128 operator()(int64_t i, int64_t j) const { return entries[i + j * rows]; }
  Dense sizes() const {
    return {rows, cols, [&](int i, int j) { return std::abs((*this)(i, j)); }};
  }
  bool hasNan() const { return std::any_of(entries.begin(), entries.end(), isNan); }
  bool isAllFinite() const { return std::all_of(entries.begin(), entries.end(), isFinite); }
  double largestIn(int j) const {
    double largest = 0;
    for (int i = 0; i < rows; ++i) largest = std::max(largest, std::abs((*this)(i, j)));
    return largest;
  }

  Dense operator*(const Dense& right) const {
    Dense product(rows, right.cols, [](int, int) { return 0; });
    const complex128 one = 1;
    const BlasTurn turn;
    cblas_zgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, rows, right.cols, cols, &one,
                entries.data(), rows, right.entries.data(), cols, &one, product.entries.data(),
                rows);
    return product;
  }
};

Dense identity(int n) {
  return {n, n, [](int i, int j) { return i == j ? 1 : 0; }};
}

struct Factors {
  Dense packed;
  std::vector<int> pivots;

  /// P^T L U from these entries.
  Dense productOf(const Dense& from) const {
    const int n = packed.rows;
    std::vector<int> rows(n);
    std::iota(rows.begin(), rows.end(), 0);
    for (int i = n - 1; i >= 0; --i) std::swap(rows[i], rows[pivots[i] - 1]);
    return Dense(n, n,
                 [&](int i, int j) {
                   return rows[i] > j ? from(rows[i], j) : rows[i] == j ? 1 : 0;
                 }) *
           Dense(n, n, [&](int i, int j) { return i <= j ? from(i, j) : 0; });
  }
  Dense solution(Dense b) const {
    const BlasTurn turn;
    lapack::getrs(b.rows, b.cols, packed.entries.data(), pivots.data(), b.entries.data());
    return b;
  }
};

class MatrixCheck {
 public:
  MatrixCheck(const LuRun& run, int64_t item)
      : run_(run),
        item_(item),
        n_(run.n),
        isSingle_(partTypeOf(run.type) == VALUE_TYPE_FLOAT),
        rounding_(4 * (n_ + 4) * machineEpsilon(run.type)),
        tiny_(n_ * (isSingle_ ? FLT_MIN : DBL_MIN)),
        a_(read(run.a, n_, n_, run.type)),
        factors_{run.kind == LuKind::kGetrf ? read(run.packed, n_, n_, run.type) : a_,
                 std::vector<int>(n_)} {}

  std::string fault() {
    if (!a_.isAllFinite())
      return a_.hasNan() && !showsNan() ? "a NaN does not reach the results" : "";
    if (run_.pivots.data == nullptr) {
      const BlasTurn turn;
      lapack::getrf(n_, factors_.packed.entries.data(), factors_.pivots.data());
    }
    for (int i = 0; i < n_ && run_.pivots.data != nullptr; ++i) {
      const int row = factors_.pivots[i] = run_.pivots.at<int32_t>(item_, i);
      if (row > n_ || row < (run_.kind == LuKind::kGetrf ? i + 1 : 1))
        return fmt::format("pivot {} is {}", i, row);
    }
    if (run_.kind == LuKind::kGetrs) a_ = factors_.productOf(factors_.packed);
    const Dense sizes = factors_.productOf(factors_.packed.sizes());
    if (run_.kind == LuKind::kGetrf) return faultInFactors(sizes);
    // To first order, how far rounding can move log det.
    const Dense inverse = factors_.solution(identity(n_));
    double doubt = 0;
    for (int i = 0; i < n_; ++i) {
      for (int j = 0; j < n_; ++j)
        doubt += rounding_ / std::sqrt(n_) * std::abs(inverse(j, i)) * sizes(i, j).real();
    }
    const std::string text = run_.k > 0 ? faultInSolution(sizes, doubt) : "";
    return text.empty() && run_.wantsDeterminant() ? faultInDeterminant(doubt) : text;
  }

 private:
  Dense read(const LuOperand& operand, int rows, int cols, ValueType type) const {
    return visitBlasType(type, [&](auto zero) {
      return Dense(rows, cols,
                   [&](int i, int j) { return operand.at<decltype(zero)>(item_, i, j); });
    });
  }
  complex128 sign() const { return read(run_.sign, 1, 1, run_.type)(0, 0); }
  double logAbs() const { return read(run_.logAbs, 1, 1, partTypeOf(run_.type))(0, 0).real(); }
  bool mayOverflow(double size) const { return !(size * n_ < (isSingle_ ? FLT_MAX : DBL_MAX)); }

  bool showsNan() const {
    return factors_.packed.hasNan() &&
           (run_.k == 0 || read(run_.x, n_, run_.k, run_.type).hasNan()) &&
           (!run_.wantsDeterminant() || (std::isnan(logAbs()) && isNan(sign())));
  }

  std::string faultInFactors(const Dense& sizes) const {
    const Dense back = factors_.productOf(factors_.packed);
    for (int j = 0; j < n_; ++j) {
      const double largest = a_.largestIn(j);
      if (mayOverflow(n_ * largest)) return "";
      for (int i = 0; i < n_; ++i) {
        // Pivots are chosen by |re| + |im|.
        const double most = (isComplexType(run_.type) ? std::sqrt(2) : 1) + rounding_;
        if (i > j && !(std::abs(factors_.packed(i, j)) <= most))
          return fmt::format("L at ({}, {}) is too large for partial pivoting", i, j);
        if (!(std::abs(back(i, j) - a_(i, j)) <=
              rounding_ * sizes(i, j).real() + tiny_ * (1 + largest)))
          return fmt::format("L U misses A at ({}, {})", i, j);
      }
    }
    return "";
  }

  // Another choice of pivots spreads the error over other rows, so a column's largest counts.
  std::string faultInSolution(const Dense& sizes, double doubt) const {
    const Dense b =
        run_.kind == LuKind::kInverse ? identity(n_) : read(run_.b, n_, run_.k, run_.type);
    const Dense x = read(run_.x, n_, run_.k, run_.type);
    const Dense expected = factors_.solution(b);
    const Dense back = a_ * x;
    const Dense room = sizes * Dense(n_, run_.k, [&](int i, int j) {
                         return rounding_ * std::abs(x(i, j)) + tiny_;
                       });
    for (int j = 0; j < run_.k; ++j) {
      const auto columnOf = [&](const Dense& all) {
        return Dense(n_, 1, [&](int i, int) { return all(i, j); });
      };
      if (!columnOf(b).isAllFinite()) continue;
      if (!columnOf(x).isAllFinite()) {
        if (doubt < 1 && columnOf(expected).isAllFinite() && !mayOverflow(expected.largestIn(j)))
          return fmt::format("column {} is not finite, though the matrix is far from singular", j);
        continue;
      }
      const double most = room.largestIn(j) + tiny_;
      for (int i = 0; i < n_; ++i) {
        if (std::abs(back(i, j) - b(i, j)) > most) {
          return fmt::format("the residual at ({}, {}) is {:.3g}, where rounding explains {:.3g}",
                             i, j, std::abs(back(i, j) - b(i, j)), most);
        }
      }
    }
    return "";
  }

  std::string faultInDeterminant(double doubt) const {
    if (!(doubt < 1)) return "";
    complex128 phase = 1;
    long double sum = 0;
    for (int i = 0; i < n_; ++i) {
      const complex128 pivot = factors_.packed(i, i);
      phase *= pivot / (factors_.pivots[i] == i + 1 ? std::abs(pivot) : -std::abs(pivot));
      sum += std::log(static_cast<long double>(std::abs(pivot)));
    }
    const auto expected = static_cast<double>(sum);
    if (!(std::abs(logAbs() - expected) <=
          doubt + 4 * machineEpsilon(run_.type) * std::abs(expected)))
      return fmt::format("logabsdet is {} instead of {}", logAbs(), expected);
    return std::abs(sign() - phase) <= doubt ? "" : "the sign is wrong";
  }

  const LuRun& run_;
  int64_t item_;
  int n_;
  bool isSingle_;
  double rounding_;
  /// What underflow can lose.
  double tiny_;
  Dense a_;
  /// The call's own if it has any, and else LAPACK's in double precision.
  Factors factors_;
};

}  // namespace

std::string faultInLu(const LuProblem& problem) {
  if (problem.n == 0) return "an empty matrix has one answer";
  std::string text;
  Workspace copies(DEVICE_TYPE_CPU);
  problem.forEachRun(copies, [&](const LuRun& run) {
    for (int64_t item = 0; item < run.count && text.empty(); ++item) {
      text = MatrixCheck(run, item).fault();
      if (!text.empty() && problem.batch.size() == 1)
        text = fmt::format("in matrix {}, {}", item, text);
    }
  });
  return text;
}

}  // namespace paddle
