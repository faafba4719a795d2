#include "paddle/function/inverse/Cofactors.h"
#include "paddle/math/base/Parallel.h"

namespace paddle {
namespace {

template <class T, int kSide>
void invertOne(const InverseProblem& problem, const LoopOffsets& item) {
  const auto entry = [&](const SmallMatrices& matrices, int64_t first, int i) -> T& {
    return static_cast<T*>(
        matrices.data)[first + i / kSide * matrices.rowStride + i % kSide * matrices.colStride];
  };
  T matrix[kSide * kSide];
  for (int i = 0; i < kSide * kSide; ++i) matrix[i] = entry(problem.input, item[0], i);
  const T determinant = invertSmall<kSide>(matrix);
  if (problem.determinant != nullptr) static_cast<T*>(problem.determinant)[item[2]] = determinant;
  if (problem.inverse.data == nullptr) return;
  for (int i = 0; i < kSide * kSide; ++i) entry(problem.inverse, item[1], i) = matrix[i];
}

}  // namespace

void InverseOp::cpu(const InverseProblem& problem, Workspace& /*workspace*/) {
  visitSmallMatrix(problem, [&](auto zero, auto side) {
    parallelRanges(loopCount(problem.batch), ops(problem), [&](size_t begin, size_t end) {
      forEachStep(problem.batch, begin, end, [&](const LoopOffsets& item) {
        invertOne<decltype(zero), decltype(side)::value>(problem, item);
      });
    });
  });
}

}  // namespace paddle
