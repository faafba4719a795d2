// Gaussian elimination as LAPACK defines it. The range of long double makes scaling needless.
#include <cmath>

#include "paddle/function/lu/LuOp.h"
#include "paddle/math/base/Arithmetic.h"

namespace paddle {
namespace {

using Wide = std::complex<long double>;
using Rows = std::vector<std::vector<Wide>>;

Wide quotient(Wide a, Wide b) { return times(a, std::conj(b)) / std::norm(b); }

std::vector<int> factor(Rows& a) {
  std::vector<int> pivots(a.size());
  for (size_t j = 0; j < a.size(); ++j) {
    const auto size = [&](size_t i) { return std::abs(a[i][j].real()) + std::abs(a[i][j].imag()); };
    size_t best = j;
    for (size_t i = j + 1; i < a.size() && !std::isnan(size(best)); ++i) {
      if (!(size(i) <= size(best))) best = i;
    }
    pivots[j] = static_cast<int>(best) + 1;
    std::swap(a[j], a[best]);
    for (size_t i = j + 1; i < a.size(); ++i) {
      if (a[j][j] != Wide()) a[i][j] = quotient(a[i][j], a[j][j]);
      for (size_t c = j + 1; c < a.size(); ++c) a[i][c] -= times(a[i][j], a[j][c]);
    }
  }
  return pivots;
}

void substitute(const Rows& lu, const std::vector<int>& pivots, std::vector<Wide>& x) {
  for (size_t i = 0; i < x.size(); ++i) std::swap(x[i], x[pivots[i] - 1]);
  for (size_t i = 0; i < x.size(); ++i) {
    for (size_t j = 0; j < i; ++j) x[i] -= times(lu[i][j], x[j]);
  }
  for (size_t i = x.size(); i-- > 0;) {
    if (lu[i][i] == Wide()) return x.assign(x.size(), Wide(NAN, NAN));
    for (size_t j = i + 1; j < x.size(); ++j) x[i] -= times(lu[i][j], x[j]);
    x[i] = quotient(x[i], lu[i][i]);
  }
}

template <class T>
void solve(const LuRun& run, int64_t item) {
  const auto narrow = [](Wide value) { return narrowValue<T>(complex128(value)); };
  const int n = run.n;
  Rows a(n, std::vector<Wide>(n));
  std::vector<int> pivots(n);
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < n; ++j) a[i][j] = widenValue(run.a.at<T>(item, i, j));
    if (run.kind == LuKind::kGetrs) pivots[i] = run.pivots.at<int32_t>(item, i);
  }
  if (run.kind != LuKind::kGetrs) pivots = factor(a);
  for (int i = 0; i < n && run.kind == LuKind::kGetrf; ++i) {
    for (int j = 0; j < n; ++j) run.packed.at<T>(item, i, j) = narrow(a[i][j]);
    run.pivots.at<int32_t>(item, i) = pivots[i];
  }
  for (int col = 0; col < run.k; ++col) {
    std::vector<Wide> x(n);
    for (int i = 0; i < n; ++i)
      x[i] = widenValue(run.kind == LuKind::kInverse ? T(i == col) : run.b.at<T>(item, i, col));
    substitute(a, pivots, x);
    for (int i = 0; i < n; ++i) run.x.at<T>(item, i, col) = narrow(x[i]);
  }
  if (!run.wantsDeterminant()) return;
  Wide sign = 1;
  long double logAbs = 0;
  for (int i = 0; i < n; ++i) {
    const long double size = std::abs(a[i][i]);
    sign = times(sign, size == 0 ? Wide() : a[i][i] / (pivots[i] == i + 1 ? size : -size));
    logAbs += std::log(size);
  }
  run.sign.at<T>(item) = narrow(sign == Wide() ? Wide() : sign);
  run.logAbs.at<PartOf<T>>(item) = static_cast<PartOf<T>>(logAbs);
}

}  // namespace

void LuOp::reference(const LuProblem& problem) {
  problem.checkPivots();
  Workspace copies(DEVICE_TYPE_CPU);
  problem.forEachRun(copies, [](const LuRun& run) {
    for (int64_t item = 0; item < run.count; ++item)
      visitBlasType(run.type, [&](auto zero) { solve<decltype(zero)>(run, item); });
  });
}

}  // namespace paddle
