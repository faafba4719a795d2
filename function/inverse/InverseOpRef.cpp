// Cramer's rule, in quadruple precision.
#include "paddle/function/inverse/InverseOp.h"
#include "paddle/function/inverse/QuadMatrix.h"

namespace paddle {

void InverseOp::reference(const InverseProblem& problem) {
  const int64_t side = problem.side;
  visitTypeAmong<float, double>(problem.type, [&](auto zero) {
    using T = decltype(zero);
    for (size_t step = 0; step < loopCount(problem.batch); ++step) {
      const LoopOffsets item = loopOffsets(problem.batch, step);
      const auto entry = [&](const SmallMatrices& matrices, int64_t first, int64_t i) -> T& {
        return static_cast<T*>(
            matrices.data)[first + i / side * matrices.rowStride + i % side * matrices.colStride];
      };
      std::array<double, 9> entries{};
      for (int64_t i = 0; i < side * side; ++i) entries[i] = entry(problem.input, item[0], i);
      const QuadMatrix matrix{entries.data(), static_cast<size_t>(side)};
      const Quad determinant = matrix.determinant().value;
      if (problem.determinant != nullptr)
        static_cast<T*>(problem.determinant)[item[2]] = static_cast<T>(determinant);
      for (int64_t i = 0; i < side * side && problem.inverse.data != nullptr; ++i) {
        entry(problem.inverse, item[1], i) =
            static_cast<T>(matrix.cofactor(i % side, i / side).value / determinant);
      }
    }
  });
}

}  // namespace paddle
