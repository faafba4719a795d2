// Gauss-Jordan elimination with row pivoting, in double precision.
#include <cmath>

#include "paddle/function/inverse/InverseOp.h"

namespace paddle {
namespace {

// Each row holds the matrix's and then the identity's. Returns the determinant.
double eliminate(std::vector<std::vector<double>>& rows) {
  double determinant = 1;
  for (size_t k = 0; k < rows.size(); ++k) {
    for (size_t row = k + 1; row < rows.size(); ++row) {
      if (std::abs(rows[row][k]) <= std::abs(rows[k][k])) continue;
      std::swap(rows[row], rows[k]);
      determinant = -determinant;
    }
    const double pivot = rows[k][k];
    if (determinant != 0) determinant *= pivot;
    for (double& entry : rows[k]) entry /= pivot;
    for (size_t row = 0; row < rows.size(); ++row) {
      const double factor = rows[row][k];
      for (size_t col = 0; col < rows[k].size() && row != k; ++col)
        rows[row][col] -= factor * rows[k][col];
    }
  }
  return determinant;
}

}  // namespace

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
      std::vector<std::vector<double>> rows(side, std::vector<double>(2 * side));
      for (int64_t i = 0; i < side * side; ++i)
        rows[i / side][i % side] = entry(problem.input, item[0], i);
      for (int64_t row = 0; row < side; ++row) rows[row][side + row] = 1;
      const double determinant = eliminate(rows);
      if (problem.determinant != nullptr)
        static_cast<T*>(problem.determinant)[item[2]] = static_cast<T>(determinant);
      for (int64_t i = 0; i < side * side && problem.inverse.data != nullptr; ++i)
        entry(problem.inverse, item[1], i) = static_cast<T>(rows[i / side][side + i % side]);
    }
  });
}

}  // namespace paddle
