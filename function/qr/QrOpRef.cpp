// Householder's method as LAPACK defines it. The range of long double makes scaling needless.
#include <cmath>

#include "paddle/function/qr/QrOp.h"
#include "paddle/math/base/Arithmetic.h"

namespace paddle {
namespace {

using Wide = std::complex<long double>;
using Column = std::vector<Wide>;

// Multiplies by I - tau v v^H, where v is 1 at j, and below that `reflector`.
void reflect(const Column& reflector, size_t j, Wide tau, Column& x) {
  Wide dot = x[j];
  for (size_t i = j + 1; i < x.size(); ++i) dot += times(std::conj(reflector[i]), x[i]);
  dot = times(dot, tau);
  x[j] -= dot;
  for (size_t i = j + 1; i < x.size(); ++i) x[i] -= times(dot, reflector[i]);
}

Column factor(std::vector<Column>& a, size_t k) {
  Column tau(k);
  for (size_t j = 0; j < k; ++j) {
    const Wide alpha = a[j][j];
    long double below = 0;
    for (size_t i = j + 1; i < a[j].size(); ++i) below += std::norm(a[j][i]);
    if (below == 0 && alpha.imag() == 0) continue;
    const long double beta = -std::copysign(std::sqrt(below + std::norm(alpha)), alpha.real());
    tau[j] = (beta - alpha) / beta;
    for (size_t i = j + 1; i < a[j].size(); ++i) a[j][i] /= alpha - beta;
    a[j][j] = beta;
    for (size_t col = j + 1; col < a.size(); ++col) reflect(a[j], j, std::conj(tau[j]), a[col]);
  }
  return tau;
}

template <class T>
std::vector<Column> read(const QrOperand& operand, size_t item) {
  std::vector<Column> columns(operand.cols, Column(operand.rows));
  const T* first = operand.item<T>(item);
  for (int64_t j = 0; j < operand.cols; ++j) {
    for (int64_t i = 0; i < operand.rows; ++i)
      columns[j][i] = widenValue(first[i * operand.rowStride + j * operand.colStride]);
  }
  return columns;
}

template <class T, class Entry>
void write(const QrOperand& operand, size_t item, const Entry& entry) {
  T* first = operand.item<T>(item);
  for (int64_t j = 0; j < operand.cols; ++j) {
    for (int64_t i = 0; i < operand.rows; ++i)
      first[i * operand.rowStride + j * operand.colStride] =
          narrowValue<T>(complex128(Wide(entry(i, j))));
  }
}

template <class T>
void solve(const QrProblem& problem, size_t item, std::vector<Column> a, Column tau) {
  if (problem.kind != QrKind::kUngqr) tau = factor(a, problem.k());
  if (problem.kind == QrKind::kGeqrf) {
    write<T>(problem.out, item, [&](size_t i, size_t j) { return a[j][i]; });
    return write<T>(problem.tau, item, [&](size_t i, size_t) { return tau[i]; });
  }
  const auto sign = [&](size_t j) {
    return problem.kind == QrKind::kQr && std::signbit(a[j][j].real()) ? -1.0L : 1.0L;
  };
  std::vector<Column> q(problem.out.cols, Column(problem.m()));
  for (size_t col = 0; col < q.size(); ++col) {
    q[col][col] = sign(col);
    for (size_t j = std::min(col + 1, tau.size()); j-- > 0;) reflect(a[j], j, tau[j], q[col]);
  }
  write<T>(problem.out, item, [&](size_t i, size_t j) { return q[j][i]; });
  if (problem.kind == QrKind::kUngqr) return;
  write<T>(problem.r, item,
           [&](size_t i, size_t j) { return i <= j ? sign(i) * a[j][i] : Wide(); });
  long double logdet = 0;
  for (size_t j = 0; j < tau.size(); ++j) logdet += std::log(std::abs(a[j][j]));
  write<PartOf<T>>(problem.logdet, item, [&](size_t, size_t) { return logdet; });
}

}  // namespace

void QrOp::reference(const QrProblem& problem) {
  visitBlasType(problem.type, [&](auto zero) {
    using T = decltype(zero);
    // An output may overlap any input, so all are read first.
    std::vector<std::pair<std::vector<Column>, Column>> inputs;
    inputs.reserve(problem.count);
    for (size_t item = 0; item < problem.count; ++item) {
      inputs.emplace_back(read<T>(problem.in, item), problem.kind == QrKind::kUngqr
                                                         ? read<T>(problem.tau, item)[0]
                                                         : Column());
    }
    for (size_t item = 0; item < problem.count; ++item)
      solve<T>(problem, item, inputs[item].first, inputs[item].second);
  });
}

}  // namespace paddle
