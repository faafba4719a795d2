#include "paddle/function/mul/MulRoute.h"

#include "paddle/function/product/blas/LongSums.h"
#include "paddle/math/base/Log.h"

namespace paddle {
namespace {

bool hasEntries(const MulOperand& operand) {
  return operand.sparse == nullptr || operand.sparse->nnz() > 0;
}

Loops outputLoops(const MulProblem& problem) {
  const MulOperand& c = problem.c();
  if (c.sparse != nullptr) return {{c.sparse->nnz(), {1}}};
  Loops loops;
  for (const Loop& loop : problem.batch) appendLoop(loops, {loop.extent, {loop.strides[kSlotC]}});
  const MulOperand byRow = std::abs(c.rowStride) >= std::abs(c.colStride) ? c : c.transposed();
  appendLoop(loops, {byRow.rows, {byRow.rowStride}});
  appendLoop(loops, {byRow.cols, {byRow.colStride}});
  return loops;
}

// Whether single precision could lose a scale, or the values that it brings back into range.
bool needsDouble(const MulProblem& problem) {
  const auto extreme = [](double part) {
    return part != 0 && (std::abs(part) < 0x1p-64 || std::abs(part) > 0x1p64);
  };
  return (extreme(problem.scaleAB.real()) || extreme(problem.scaleAB.imag()) ||
          extreme(problem.scaleT.real()) || extreme(problem.scaleT.imag())) &&
         problem.type != doubleTypeOf(problem.type);
}

void multiplyInDouble(const MulProblem& problem, const MulKernels& kernels, Workspace& workspace) {
  CALL_LOG(1) << "  on copies in double precision: a scale is huge or tiny";
  MulProblem wide = problem;
  wide.type = doubleTypeOf(problem.type);
  const auto widening = [&](MulSlot slot) {
    Loops loops = redirect(wide, slot, wide.type, workspace);
    return Combination{wide.type, wide.operands[slot].data, problem.type,
                       problem.operands[slot].data, std::move(loops)};
  };
  for (const MulSlot slot : {kSlotA, kSlotB}) {
    if (problem.operands[slot].data != nullptr) kernels.combine(widening(slot));
  }
  const Combination c = widening(kSlotC);
  if (problem.scaleT != 0.0) kernels.combine(c);
  routeProduct(wide, kernels, workspace);
  kernels.combine(c.reversed());
}

}  // namespace

void routeProduct(const MulProblem& problem, const MulKernels& kernels, Workspace& workspace) {
  const size_t count = loopCount(problem.batch);
  if (count == 0 || problem.m() == 0 || problem.n() == 0 || !hasEntries(problem.c())) return;

  if (problem.k() == 0 || problem.scaleAB == 0.0 || !hasEntries(problem.a()) ||
      !hasEntries(problem.b())) {
    CALL_LOG(1) << "  only scaling C: the product is empty, or scaleAB is 0";
    if (problem.scaleT == 1.0) return;
    kernels.combine({problem.type, problem.c().data, problem.type, nullptr, outputLoops(problem), 0,
                     0, 1, problem.scaleT});
  } else if (needsDouble(problem)) {
    multiplyInDouble(problem, kernels, workspace);
  } else if (problem.c().sparse != nullptr) {
    const bool byRow = problem.c().sparse->format() == SPARSE_CSR;
    kernels.sampled(byRow ? problem : transposed(problem), workspace);
  } else if (problem.pattern) {
    MulProblem sparseFirst = problem.a().sparse != nullptr ? problem : transposed(problem);
    if (kernels.orderValues != nullptr) kernels.orderValues(sparseFirst, workspace);
    for (size_t step = 0; step < count; ++step) {
      const Workspace::Reuse reuse(workspace);
      kernels.sparseTimesDense(batchItem(sparseFirst, loopOffsets(sparseFirst.batch, step)),
                               workspace);
    }
  } else {
    kernels.dense(problem, workspace);
  }
}

}  // namespace paddle
