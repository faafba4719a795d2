#include "paddle/function/product/blas/MulLayout.h"

#include <utility>

#include "paddle/math/Copy.h"
#include "paddle/math/base/Log.h"

namespace paddle {
namespace {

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

}  // namespace paddle
