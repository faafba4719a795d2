#include <climits>
#include <optional>

#include "paddle/function/qr/Lapack.h"
#include "paddle/function/qr/QrOp.h"
#include "paddle/function/qr/Scaling.h"
#include "paddle/function/qr/SmallQrCpu.h"
#include "paddle/function/qr/TallQr.h"
#include "paddle/math/base/Blas.h"
#include "paddle/math/base/Log.h"
#include "paddle/math/base/Parallel.h"

namespace paddle {
namespace {

// Past this, a matrix leaves the second cache, and LAPACK's blocks are faster.
bool isSmall(const QrProblem& problem) {
  return problem.m() * problem.n() * sizeOfValuType(problem.type) <= 1 << 19;
}

template <class R>
R timesPowerOfTwo(R value, int exponent) {
  return exponent == 0 ? value : std::ldexp(value, exponent);
}
template <class R>
std::complex<R> timesPowerOfTwo(std::complex<R> value, int exponent) {
  return {timesPowerOfTwo(value.real(), exponent), timesPowerOfTwo(value.imag(), exponent)};
}

// One thread's work. LAPACK runs in the output itself if that is column-major. All else runs in a
// copy.
template <class T>
class Solver {
  using R = PartOf<T>;
  static constexpr int64_t kLine = SmallMatrix::kLineBytes / sizeof(T);

 public:
  Solver(const QrProblem& problem, Workspace& workspace)
      : p_(problem),
        m_(problem.m()),
        n_(problem.n()),
        k_(problem.k()),
        small_(isSmall(problem)),
        direct_(!small_ && p_.out.rowStride == 1 && p_.out.cols == n_ && p_.out.colStride >= m_ &&
                p_.out.colStride <= INT_MAX),
        // An odd length keeps the columns out of each other's cache sets.
        leading_(direct_  ? p_.out.colStride
                 : small_ ? ((m_ + kLine - 1) / kLine | 1) * kLine
                          : m_ | 1),
        copy_(direct_ ? nullptr : workspace.take<T>(leading_ * n_)),
        tau_(workspace.take<T>(k_)),
        work_(workspace.take<T>(small_ ? 2 * leading_ : lapack::workSize(m_, n_))),
        exponents_(workspace.take<int>(n_)),
        signs_(workspace.take<R>(k_)) {}

  void solve(size_t item) {
    T* const out = p_.out.item<T>(item);
    a_ = direct_ ? out : copy_;
    const int64_t reflectors = p_.kind == QrKind::kUngqr ? p_.tau.rows : k_;
    const auto entryAt = [a = a_, leading = leading_](int64_t i, int64_t j) -> T& {
      return a[i + j * leading];
    };
    T* const in = p_.in.item<T>(item);
    const int64_t cols = p_.kind == QrKind::kUngqr ? reflectors : n_;
    if (in != a_ && p_.in.rowStride == 1) {
      for (int64_t j = 0; j < cols; ++j) std::copy_n(in + j * p_.in.colStride, m_, column(j));
    } else if (in != a_) {
      forEachEntry(p_.in, in, cols, [&](T& entry, int64_t i, int64_t j) { entryAt(i, j) = entry; });
    }
    for (int64_t j = 0; j < n_ && small_; ++j) std::fill(column(j) + m_, column(j + 1), T());
    T* const tau = p_.tau.item<T>(item);
    if (p_.kind == QrKind::kUngqr) {
      for (int64_t j = 0; j < reflectors; ++j) tau_[j] = tau[j * p_.tau.rowStride];
    } else {
      for (int64_t j = 0; j < n_; ++j) scaleColumn(j);
      small_ ? factorSmall(firstColumns(n_)) : lapack::geqrf(m_, n_, a_, leading_, tau_, work_);
    }
    if (p_.kind == QrKind::kGeqrf) {
      for (int64_t j = 0; j < k_; ++j) tau[j * p_.tau.rowStride] = tau_[j];
      for (int64_t j = 0; j < n_; ++j) multiplyColumn(j, std::min(j + 1, m_), exponents_[j]);
    } else {
      if (p_.kind == QrKind::kQr) writeTriangle(item);
      small_ ? formSmallQ(firstColumns(k_), reflectors)
             : lapack::ungqr(m_, k_, reflectors, a_, leading_, tau_, work_);
      for (int64_t j = 0; j < k_ && p_.kind == QrKind::kQr; ++j) {
        if (signs_[j] < 0) std::transform(column(j), column(j) + m_, column(j), std::negate<>());
      }
    }
    if (!direct_ && p_.out.rowStride == 1) {
      for (int64_t j = 0; j < p_.out.cols; ++j)
        std::copy_n(column(j), m_, out + j * p_.out.colStride);
    } else if (!direct_) {
      forEachEntry(p_.out, out, p_.out.cols,
                   [&](T& entry, int64_t i, int64_t j) { entry = entryAt(i, j); });
    }
  }

 private:
  T* column(int64_t j) const { return a_ + j * leading_; }

  SmallMatrix firstColumns(int cols) const {
    return {p_.type, static_cast<int>(m_), cols, static_cast<int>(leading_), a_, tau_, work_};
  }

  // Calls `visit(entry, i, j)` in the order of the operand's memory.
  template <class Visit>
  static void forEachEntry(const QrOperand& operand, T* first, int64_t cols, const Visit& visit) {
    const int64_t rows = operand.rows;
    const int64_t down = operand.rowStride;
    const int64_t across = operand.colStride;
    if (std::abs(down) <= std::abs(across)) {
      for (int64_t j = 0; j < cols; ++j) {
        for (int64_t i = 0; i < rows; ++i) visit(first[i * down + j * across], i, j);
      }
      return;
    }
    for (int64_t i = 0; i < rows; ++i) {
      for (int64_t j = 0; j < cols; ++j) visit(first[i * down + j * across], i, j);
    }
  }

  void multiplyColumn(int64_t j, int64_t rows, int exponent) const {
    for (int64_t i = 0; i < rows && exponent != 0; ++i)
      column(j)[i] = timesPowerOfTwo(column(j)[i], exponent);
  }

  void scaleColumn(int64_t j) const {
    const R* parts = reinterpret_cast<const R*>(column(j));
    R largest = 0;
    for (int64_t left = m_ * (kIsComplex<T> ? 2 : 1); left > 0; left -= INT_MAX) {
      const R* run = parts + std::max<int64_t>(left - INT_MAX, 0);
      const auto count = static_cast<int>(parts + left - run);
      largest =
          std::max(largest, std::abs(run[choiceFor<R>(cblas_isamax, cblas_idamax)(count, run, 1)]));
    }
    exponents_[j] = scalingExponent(largest);
    multiplyColumn(j, m_, -exponents_[j]);
  }

  void writeTriangle(size_t item) const {
    double logdet = 0;
    for (int64_t j = 0; j < k_; ++j) {
      signs_[j] = std::copysign(R(1), std::real(column(j)[j]));
      logdet += unscaledLog(std::real(column(j)[j]), exponents_[j]);
    }
    *p_.logdet.item<R>(item) = static_cast<R>(logdet);
    forEachEntry(p_.r, p_.r.item<T>(item), p_.r.cols, [&](T& entry, int64_t i, int64_t j) {
      entry = i <= j ? timesPowerOfTwo(signs_[i] * column(j)[i], exponents_[j]) : T();
    });
  }

  const QrProblem& p_;
  int64_t m_, n_, k_;
  bool small_;
  bool direct_;
  int64_t leading_;
  T* copy_;
  T* tau_;
  T* work_;
  int* exponents_;
  R* signs_;
  T* a_ = nullptr;
};

}  // namespace

void QrOp::cpu(const QrProblem& problem, Workspace& workspace) {
  if (problem.count == 0) return;
  if (isTooTallForItsPrecision(problem))
    return solveInDouble(problem, cpu, combineOnCpu, workspace);
  const QrProblem safe = problem.withSafeInputs(workspace);
  const auto threads = static_cast<size_t>(omp_get_max_threads());
  // LAPACK gains little from threads, so even a few matrices are better taken side by side.
  const bool acrossBatch = safe.count > 1 && ops(safe) >= kParallelWork &&
                           (isSmall(safe) || (blasNestsInThreads() && 4 * safe.count >= threads));
  CALL_LOG(1) << (isSmall(safe) ? "  vector code" : "  LAPACK")
              << (acrossBatch ? ", threads across the batch" : "");
  visitBlasType(safe.type, [&](auto zero) {
    using T = decltype(zero);
    if (safe.k() == 0) {
      for (size_t item = 0; item < safe.count && safe.kind == QrKind::kQr; ++item)
        *safe.logdet.item<PartOf<T>>(item) = 0;
      return;
    }
    std::vector<Solver<T>> solvers;
    while (solvers.size() < (acrossBatch ? std::min(threads, safe.count) : 1))
      solvers.emplace_back(safe, workspace);
    parallelTasks(solvers.size(), [&](size_t own) {
      Solver<T> solver = solvers[own];
      // A small matrix needs only routines that take none of the library's buffers.
      std::optional<BlasTurn> turn;
      if (!isSmall(safe)) turn.emplace();
      for (size_t item = safe.count * own / solvers.size();
           item < safe.count * (own + 1) / solvers.size(); ++item)
        solver.solve(item);
    });
  });
}

}  // namespace paddle
