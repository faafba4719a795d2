#include "paddle/function/mul/MulHalfCpu.h"

#include <utility>

#include "paddle/math/Parallel.h"

namespace paddle {
namespace {

// Points an operand at float32 memory of the same order. Stride 0 of the loops walks that, and
// stride 1 the original.
Loops redirect(MulProblem& problem, MulSlot slot, Workspace& workspace) {
  MulOperand& operand = problem.operands[slot];
  std::vector<std::pair<size_t, int64_t*>> dims = {{operand.cols, &operand.colStride},
                                                   {operand.rows, &operand.rowStride}};
  if (std::abs(operand.rowStride) < std::abs(operand.colStride)) std::swap(dims[0], dims[1]);
  for (auto loop = problem.batch.rbegin(); loop != problem.batch.rend(); ++loop) {
    if (loop->strides[slot] != 0) dims.emplace_back(loop->extent, &loop->strides[slot]);
  }
  Loops loops;
  for (const auto& [extent, stride] : dims) {
    const auto compact = static_cast<int64_t>(loopCount(loops));
    loops.insert(loops.begin(), {extent, {compact, std::exchange(*stride, compact)}});
  }
  operand.data = workspace.take<float>(loopCount(loops));
  return loops;
}

template <class Convert>
void forEachPair(const Loops& loops, void* wide, void* narrow, const Convert& convert) {
  parallelRanges(loopCount(loops), loopCount(loops), [&](size_t begin, size_t end) {
    forEachStep(loops, begin, end, [=](const LoopOffsets& at) {
      convert(static_cast<float*>(wide)[at[0]], static_cast<float16*>(narrow)[at[1]]);
    });
  });
}

}  // namespace

void multiplyHalves(const MulProblem& problem, Workspace& workspace) {
  MulProblem wide = problem;
  wide.type = VALUE_TYPE_FLOAT;
  Loops loops;
  for (const MulSlot slot : {kSlotA, kSlotB, kSlotC}) {
    loops = redirect(wide, slot, workspace);
    if (slot == kSlotC && problem.scaleT == 0.0) break;
    forEachPair(loops, wide.operands[slot].data, problem.operands[slot].data,
                [](float& to, float16 from) { to = from; });
  }
  MulOp::cpu(wide, workspace);
  forEachPair(loops, wide.c().data, problem.c().data,
              [](float from, float16& to) { to = float16(from); });
}

}  // namespace paddle
