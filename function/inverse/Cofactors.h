// The inverse as cofactors over the determinant, for both devices.
#pragma once

#include <type_traits>

#include "paddle/function/inverse/InverseOp.h"
#include "paddle/math/HostDevice.h"

namespace paddle {

/// Inverts a row-major matrix in place, and returns its determinant. It computes in double, so that
/// products of float32 entries cannot overflow.
template <int kSide, class T>
PADDLE_HOST_DEVICE T invertSmall(T* m) {
  const auto at = [&](int row, int col) {
    return static_cast<double>(m[row % kSide * kSide + col % kSide]);
  };
  double cofactors[kSide][kSide];
  for (int row = 0; row < kSide; ++row) {
    for (int col = 0; col < kSide; ++col) {
      const double next = at(row + 1, col + 1);
      cofactors[row][col] =
          kSide == 1   ? 1
          : kSide == 2 ? (row == col ? next : -next)
                       : next * at(row + 2, col + 2) - at(row + 1, col + 2) * at(row + 2, col + 1);
    }
  }
  double determinant = 0;
  for (int col = 0; col < kSide; ++col) determinant += at(0, col) * cofactors[0][col];
  const double reciprocal = 1 / determinant;
  for (int i = 0; i < kSide * kSide; ++i)
    m[i] = static_cast<T>(cofactors[i % kSide][i / kSide] * reciprocal);
  return static_cast<T>(determinant);
}

/// Calls `visit(T(), side)` with the side as a compile-time constant.
template <class Visit>
void visitSmallMatrix(const InverseProblem& problem, const Visit& visit) {
  visitTypeAmong<float, double>(problem.type, [&](auto zero) {
    if (problem.side == 1) return visit(zero, std::integral_constant<int, 1>());
    if (problem.side == 2) return visit(zero, std::integral_constant<int, 2>());
    visit(zero, std::integral_constant<int, 3>());
  });
}

}  // namespace paddle
