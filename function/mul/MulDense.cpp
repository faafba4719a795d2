#include "paddle/function/mul/MulDense.h"

#include <algorithm>

#include "paddle/function/mul/MulLayout.h"

namespace paddle {
namespace {

std::optional<int> leadingDimension(const MulOperand& operand, size_t limit) {
  const auto width = static_cast<int64_t>(operand.cols);
  const int64_t leading = operand.rows == 1 ? width : operand.rowStride;
  if (!hasContiguousRows(operand) || leading < width || leading > static_cast<int64_t>(limit)) {
    return std::nullopt;
  }
  return static_cast<int>(leading);
}

std::optional<GemmLayout> layoutOf(const MulProblem& problem, MulSlot slot,
                                   const GemmLibrary& library) {
  const MulOperand& operand = problem.operands[slot];
  if (!library.lenient) {
    const bool forwards = std::all_of(problem.batch.begin(), problem.batch.end(),
                                      [&](const Loop& loop) { return loop.strides[slot] >= 0; });
    if (!forwards || !isAligned(operand.data, sizeOfValuType(problem.type))) return std::nullopt;
  }
  const std::optional<int> plain = leadingDimension(operand, library.limit);
  if (plain && (library.lenient || !operand.conj)) return GemmLayout{false, *plain};
  const std::optional<int> turned = leadingDimension(operand.transposed(), library.limit);
  if (turned && slot != kSlotC) return GemmLayout{true, *turned};
  return std::nullopt;
}

// Rows or columns [begin, begin + count) of an operand.
void cut(MulProblem& problem, MulSlot slot, bool rows, size_t begin, size_t count) {
  MulOperand& operand = problem.operands[slot];
  const int64_t stride = rows ? operand.rowStride : operand.colStride;
  operand.data = advanced(operand.data, static_cast<int64_t>(begin) * stride, problem.type);
  (rows ? operand.rows : operand.cols) = count;
}

// Takes the longest of M, N and K in pieces.
void multiplyInPieces(const MulProblem& problem, const GemmLibrary& library, Workspace& workspace) {
  const size_t longest = std::max({problem.m(), problem.n(), problem.k()});
  for (size_t begin = 0; begin < longest; begin += library.limit) {
    const size_t count = std::min(library.limit, longest - begin);
    MulProblem piece = problem;
    if (longest == problem.m()) {
      cut(piece, kSlotA, true, begin, count);
      cut(piece, kSlotC, true, begin, count);
    } else if (longest == problem.n()) {
      cut(piece, kSlotB, false, begin, count);
      cut(piece, kSlotC, false, begin, count);
    } else {
      cut(piece, kSlotA, false, begin, count);
      cut(piece, kSlotB, true, begin, count);
      if (begin > 0) piece.scaleT = 1;
    }
    const Workspace::Reuse reuse(workspace);
    multiplyDense(std::move(piece), library, workspace);
  }
}

}  // namespace

void multiplyDense(MulProblem problem, const GemmLibrary& library, Workspace& workspace) {
  foldBatchIntoRows(problem);
  if (std::max({problem.m(), problem.n(), problem.k()}) > library.limit) {
    return multiplyInPieces(problem, library, workspace);
  }
  if (!leadingDimension(problem.c(), library.limit)) problem = transposed(problem);

  GemmLayouts layouts;
  std::optional<CompactCopy> output;
  for (const MulSlot slot : {kSlotA, kSlotB, kSlotC}) {
    std::optional<GemmLayout> layout = layoutOf(problem, slot, library);
    if (!layout) {
      VLOG(1) << "  copying " << (slot == kSlotC ? "C" : "a factor")
              << ": the BLAS cannot take its strides, address or conjugation";
      // Every BLAS can conjugate what it transposes.
      const bool conj = problem.operands[slot].conj;
      const CompactCopy copy(problem, slot,
                             conj ? CompactCopy::kColumnMajor : CompactCopy::kRowMajor, workspace);
      if (slot == kSlotC) output = copy;
      layout = layoutOf(problem, slot, library);
    }
    layouts[slot] = layout.value();
  }
  library.gemm(problem, layouts, workspace);
  if (output) output->store();
}

}  // namespace paddle
