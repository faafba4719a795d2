#include "paddle/function/mul/MulLayout.h"

#include <utility>

#include "paddle/function/mul/LongSums.h"
#include "paddle/math/Copy.h"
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

void makeContiguous(MulProblem& problem, MulSlot slot, CompactCopy::Order order,
                    Workspace& workspace) {
  const MulOperand& operand = problem.operands[slot];
  if (hasContiguousRows(order == CompactCopy::kRowMajor ? operand : operand.transposed()) &&
      (workspace.device() == DEVICE_TYPE_CPU ||
       isAligned(operand.data, sizeOfValuType(problem.type)))) {
    return;
  }
  CALL_LOG(1) << "  copying a dense factor: the kernel needs another layout";
  const CompactCopy copy(problem, slot, order, workspace);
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

MulProblem transposed(const MulProblem& problem) {
  MulProblem result = problem;
  result.operands = {problem.b().transposed(), problem.a().transposed(), problem.c().transposed()};
  for (Loop& loop : result.batch) std::swap(loop.strides[kSlotA], loop.strides[kSlotB]);
  return result;
}

MulProblem batchItem(const MulProblem& problem, const LoopOffsets& offsets) {
  MulProblem item{problem.type,   problem.operands, {},           problem.scaleAB,
                  problem.scaleT, problem.pattern,  problem.wideC};
  for (const MulSlot slot : {kSlotA, kSlotB, kSlotC}) {
    item.operands[slot].data = advanced(item.operands[slot].data, offsets[slot], item.typeOf(slot));
  }
  return item;
}

CompactCopy::CompactCopy(MulProblem& problem, MulSlot slot, Order order, Workspace& workspace)
    : device_(workspace.device()),
      elementBytes_(sizeOfValuType(problem.typeOf(slot))),
      original_(problem.operands[slot].data) {
  MulOperand& operand = problem.operands[slot];
  const int64_t rowStride = order == kRowMajor ? static_cast<int64_t>(operand.cols) : 1;
  const int64_t colStride = order == kRowMajor ? 1 : static_cast<int64_t>(operand.rows);
  loops_ = {{operand.rows, {rowStride, operand.rowStride}},
            {operand.cols, {colStride, operand.colStride}}};
  // A dimension along which the operand is broadcast stays so.
  for (auto loop = problem.batch.rbegin(); loop != problem.batch.rend(); ++loop) {
    if (loop->strides[slot] == 0) continue;
    const auto stride = static_cast<int64_t>(loopCount(loops_));
    loops_.push_back({loop->extent, {stride, loop->strides[slot]}});
    loop->strides[slot] = stride;
  }
  copy_ = workspace.take(loopCount(loops_) * elementBytes_);
  if (slot != kSlotC || problem.scaleT != 0.0) {
    copyElements(device_, copy_, original_, elementBytes_, loops_);
  }
  operand.data = copy_;
  operand.rowStride = rowStride;
  operand.colStride = colStride;
}

void CompactCopy::store() const {
  Loops back = loops_;
  for (Loop& loop : back) std::swap(loop.strides[0], loop.strides[1]);
  copyElements(device_, original_, copy_, elementBytes_, back);
}

Loops redirect(MulProblem& problem, MulSlot slot, ValueType type, Workspace& workspace) {
  MulOperand& operand = problem.operands[slot];
  Loops loops;
  if (operand.sparse != nullptr) {
    loops = {{operand.sparse->nnz(), {1, 1}}};
  } else {
    std::vector<std::pair<size_t, int64_t*>> dims = {{operand.cols, &operand.colStride},
                                                     {operand.rows, &operand.rowStride}};
    if (std::abs(operand.rowStride) < std::abs(operand.colStride)) std::swap(dims[0], dims[1]);
    for (auto loop = problem.batch.rbegin(); loop != problem.batch.rend(); ++loop) {
      if (loop->strides[slot] != 0) dims.emplace_back(loop->extent, &loop->strides[slot]);
    }
    for (const auto& [extent, stride] : dims) {
      const auto compact = static_cast<int64_t>(loopCount(loops));
      if (const int64_t original = std::exchange(*stride, compact); extent != 1)
        loops.insert(loops.begin(), {extent, {compact, original}});
    }
  }
  operand.data = workspace.take(loopCount(loops) * sizeOfValuType(type));
  return loops;
}

void makeRowsContiguous(MulProblem& problem, MulSlot slot, Workspace& workspace) {
  makeContiguous(problem, slot, CompactCopy::kRowMajor, workspace);
}

void makeColumnsContiguous(MulProblem& problem, MulSlot slot, Workspace& workspace) {
  makeContiguous(problem, slot, CompactCopy::kColumnMajor, workspace);
}

void foldBatchIntoRows(MulProblem& problem) {
  if (problem.batch.empty()) return;
  const Loop& loop = problem.batch.back();
  const auto continues = [&](MulSlot slot) {
    return problem.m() == 1 || loop.strides[slot] == problem.operands[slot].rowStride *
                                                         static_cast<int64_t>(problem.m());
  };
  if (loop.strides[kSlotB] != 0 || !continues(kSlotA) || !continues(kSlotC)) return;
  for (const MulSlot slot : {kSlotA, kSlotC}) {
    MulOperand& operand = problem.operands[slot];
    if (operand.rows == 1) operand.rowStride = loop.strides[slot];
    operand.rows *= loop.extent;
  }
  problem.batch.pop_back();
}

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
