#include "paddle/function/product/blas/MulDense.h"

#include <algorithm>

#include "paddle/function/product/blas/LongSums.h"
#include "paddle/function/product/blas/MulLayout.h"
#include "paddle/math/base/Log.h"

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
    if (!forwards || !isAligned(operand.data, sizeOfValuType(problem.typeOf(slot))))
      return std::nullopt;
    // Some of cuBLAS's kernels for small matrices compute their offsets in 32 bits.
    const double reach =
        std::abs(static_cast<double>(operand.rowStride)) * static_cast<double>(operand.rows - 1) +
        std::abs(static_cast<double>(operand.colStride)) * static_cast<double>(operand.cols - 1);
    if (reach > 1e9 && reach > 2 * static_cast<double>(operand.rows * operand.cols))
      return std::nullopt;
  }
  const std::optional<int> plain = leadingDimension(operand, library.limit);
  if (plain && !operand.conj) return GemmLayout{false, *plain};
  const std::optional<int> turned = leadingDimension(operand.transposed(), library.limit);
  if (turned && slot != kSlotC) return GemmLayout{true, *turned};
  return std::nullopt;
}

// Rows or columns [begin, begin + count) of an operand.
void cut(MulProblem& problem, MulSlot slot, bool rows, size_t begin, size_t count) {
  MulOperand& operand = problem.operands[slot];
  const int64_t stride = rows ? operand.rowStride : operand.colStride;
  operand.data = advanced(operand.data, static_cast<int64_t>(begin) * stride, problem.typeOf(slot));
  (rows ? operand.rows : operand.cols) = count;
}

// The product of the terms [begin, begin + count) of each sum. It adds to those before it.
MulProblem termsOf(MulProblem problem, size_t begin, size_t count) {
  cut(problem, kSlotA, false, begin, count);
  cut(problem, kSlotB, true, begin, count);
  if (begin > 0) problem.scaleT = 1;
  return problem;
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
      piece = termsOf(problem, begin, count);
    }
    const Workspace::Reuse reuse(workspace);
    multiplyDense(std::move(piece), library, workspace);
  }
}

size_t serialLimit(const MulProblem& problem) {
  return problem.longestSum > 0 ? problem.longestSum : longestSerialSum(problem.type);
}

// Block i of each sum goes to the copy i % parts of C, so that a batch of `parts` blocks is one
// call of the library. The copies are added up at the end.
void multiplyInParts(const MulProblem& problem, size_t parts, const GemmLibrary& library,
                     Workspace& workspace) {
  MulProblem partial = problem;
  partial.scaleAB = 1;
  partial.scaleT = 0;
  partial.wideC = isHalfType(problem.type);
  const ValueType type = partial.typeOf(kSlotC);
  Combination total{problem.type,    problem.c().data, type, nullptr, {}, parts, 0,
                    problem.scaleAB, problem.scaleT};
  MulOperand& c = partial.operands[kSlotC];
  const size_t outputs = loopCount(problem.batch) * problem.m() * problem.n();
  auto span = total.partStride = static_cast<int64_t>(outputs);
  const auto makeCompact = [&](size_t extent, int64_t& stride) {
    span /= static_cast<int64_t>(extent);
    appendLoop(total.loops, {extent, {stride, span}});
    stride = span;
  };
  for (Loop& loop : partial.batch) makeCompact(loop.extent, loop.strides[kSlotC]);
  makeCompact(c.rows, c.rowStride);
  makeCompact(c.cols, c.colStride);
  total.from = c.data = workspace.take(parts * outputs * sizeOfValuType(type));

  const size_t block = serialLimit(problem) / 2;
  const LoopOffsets nextPart = {static_cast<int64_t>(block) * problem.a().colStride,
                                static_cast<int64_t>(block) * problem.b().rowStride,
                                total.partStride};
  for (size_t begin = 0; begin < problem.k();) {
    const size_t length = std::min(block, problem.k() - begin);
    const size_t blocks = std::min(parts, (problem.k() - begin) / length);
    MulProblem round = termsOf(partial, begin, length);
    if (blocks > 1) round.batch.insert(round.batch.begin(), {blocks, nextPart});
    const Workspace::Reuse reuse(workspace);
    multiplyDense(std::move(round), library, workspace);
    begin += blocks * length;
  }
  library.combine(total);
}

void multiplyLongSums(const MulProblem& problem, const GemmLibrary& library, Workspace& workspace) {
  // So many sums keep any device busy.
  constexpr size_t kEnoughSums = size_t{1} << 22;
  constexpr size_t kMaxParts = 4096;
  // The blocks that may be added to one sum in its own precision.
  constexpr size_t kMaxRounds = 256;
  const size_t outputs = loopCount(problem.batch) * problem.m() * problem.n();
  const size_t blocks = problem.k() / (serialLimit(problem) / 2);
  const size_t parts = std::max(std::min({kEnoughSums / outputs, kMaxParts, blocks}),
                                (blocks + kMaxRounds - 1) / kMaxRounds);
  CALL_LOG(1) << "  long sums, in " << parts << " parts";
  if (parts > 1 || isHalfType(problem.type))
    return multiplyInParts(problem, parts, library, workspace);
  const size_t length = serialLimit(problem);
  for (size_t begin = 0; begin < problem.k(); begin += length) {
    const Workspace::Reuse reuse(workspace);
    multiplyDense(termsOf(problem, begin, std::min(length, problem.k() - begin)), library,
                  workspace);
  }
}

}  // namespace

void multiplyDense(MulProblem problem, const GemmLibrary& library, Workspace& workspace) {
  foldBatchIntoRows(problem);
  if (problem.k() > serialLimit(problem)) return multiplyLongSums(problem, library, workspace);
  if (std::max({problem.m(), problem.n(), problem.k()}) > library.limit) {
    return multiplyInPieces(problem, library, workspace);
  }
  if (!leadingDimension(problem.c(), library.limit)) problem = transposed(problem);

  GemmLayouts layouts;
  std::optional<CompactCopy> output;
  for (const MulSlot slot : {kSlotA, kSlotB, kSlotC}) {
    std::optional<GemmLayout> layout = layoutOf(problem, slot, library);
    if (!layout) {
      CALL_LOG(1) << "  copying " << (slot == kSlotC ? "C" : "a factor")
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
