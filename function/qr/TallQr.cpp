#include "paddle/function/qr/TallQr.h"

#include "paddle/function/product/blas/LongSums.h"
#include "paddle/math/base/Log.h"

namespace paddle {
namespace {

// Points an operand at column-major memory in double precision, which is new unless `shared` gives
// it. Returns the conversion that would fill it.
Combination widen(QrOperand& operand, ValueType type, size_t count, Workspace& workspace,
                  void* shared = nullptr) {
  const int64_t each = operand.rows * operand.cols;
  Combination widening{doubleTypeOf(type), shared, type, operand.data};
  auto span = each * static_cast<int64_t>(count);
  if (shared == nullptr) widening.to = workspace.take(span * sizeOfValuType(widening.toType));
  for (const Loop& loop : operand.batch) {
    span /= static_cast<int64_t>(loop.extent);
    appendLoop(widening.loops, {loop.extent, {span, loop.strides[0]}});
  }
  appendLoop(widening.loops,
             {static_cast<size_t>(operand.cols), {operand.rows, operand.colStride}});
  appendLoop(widening.loops, {static_cast<size_t>(operand.rows), {1, operand.rowStride}});
  operand = {widening.to, operand.rows, operand.cols, 1, operand.rows, {{count, {each}}}};
  return widening;
}

}  // namespace

bool isTooTallForItsPrecision(const QrProblem& problem) {
  // Every path spreads a column's sum over at least four lanes.
  return problem.type != doubleTypeOf(problem.type) && problem.k() > 0 &&
         static_cast<size_t>(problem.m()) > 4 * longestSerialSum(problem.type);
}

void solveInDouble(const QrProblem& problem, void (*solve)(const QrProblem&, Workspace&),
                   Combine combine, Workspace& workspace) {
  CALL_LOG(1) << "  on copies in double precision: the columns are long";
  QrProblem wide = problem;
  wide.type = doubleTypeOf(problem.type);
  combine(widen(wide.in, problem.type, wide.count, workspace));
  std::vector<Combination> outputs = {
      widen(wide.out, problem.type, wide.count, workspace,
            wide.out.cols == wide.in.cols ? wide.in.data : nullptr)};
  if (problem.kind == QrKind::kQr) {
    if (problem.r.data != nullptr)
      outputs.push_back(widen(wide.r, problem.type, wide.count, workspace));
    outputs.push_back(widen(wide.logdet, partTypeOf(problem.type), wide.count, workspace));
  } else {
    const Combination tau = widen(wide.tau, problem.type, wide.count, workspace);
    problem.kind == QrKind::kUngqr ? combine(tau) : outputs.push_back(tau);
  }
  solve(wide, workspace);
  for (const Combination& output : outputs) combine(output.reversed());
}

}  // namespace paddle
