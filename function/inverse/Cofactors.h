// The inverse as cofactors over the determinant, for both devices. Plain arithmetic serves a matrix
// whose determinant neither cancels nor leaves the range of double. Any other gets exact sums, and
// so a result that is right to the last digits whatever its condition, and a determinant of 0 just
// when it is singular.
#pragma once

#include <type_traits>

#include "paddle/function/inverse/ExactProducts.h"
#include "paddle/function/inverse/InverseOp.h"

namespace paddle {

/// Does what `invertSmall` does, for finite entries.
template <int kSide, class T>
PADDLE_HOST_DEVICE T invertExactly(T* m) {
  // A smaller matrix is continued with the identity.
  Unbounded entries[3][3];
  for (int row = 0; row < 3; ++row) {
    for (int col = 0; col < 3; ++col) {
      entries[row][col] = Unbounded::of(row < kSide && col < kSide ? m[row * kSide + col]
                                        : row == col               ? 1
                                                                   : 0);
    }
  }
  const auto at = [&](int row, int col) { return entries[row % 3][col % 3]; };
  const Unbounded terms[6][3] = {{at(0, 0), at(1, 1), at(2, 2)}, {-at(0, 0), at(1, 2), at(2, 1)},
                                 {at(0, 1), at(1, 2), at(2, 0)}, {-at(0, 1), at(1, 0), at(2, 2)},
                                 {at(0, 2), at(1, 0), at(2, 1)}, {-at(0, 2), at(1, 1), at(2, 0)}};
  const Unbounded determinant = sumOfProducts(terms);
  for (int row = 0; row < kSide; ++row) {
    for (int col = 0; col < kSide; ++col) {
      const Unbounded minor[2][2] = {{at(row + 1, col + 1), at(row + 2, col + 2)},
                                     {-at(row + 1, col + 2), at(row + 2, col + 1)}};
      const Unbounded cofactor = sumOfProducts(minor);
      m[col * kSide + row] = static_cast<T>(ldexp(cofactor.fraction / determinant.fraction,
                                                  cofactor.exponent - determinant.exponent));
    }
  }
  return static_cast<T>(ldexp(determinant.fraction, determinant.exponent));
}

/// Inverts a row-major matrix in place, and returns its determinant.
template <int kSide, class T>
PADDLE_HOST_DEVICE T invertSmall(T* m) {
  constexpr bool kSingle = sizeof(T) == sizeof(float);
  const auto at = [&](int row, int col) {
    return static_cast<double>(m[row % kSide * kSide + col % kSide]);
  };
  double cofactors[kSide][kSide];
  double determinant = 0;
  // The sum of the sizes of the determinant's terms.
  double size = 0;
  bool inRange = true;
  for (int row = 0; row < kSide; ++row) {
    for (int col = 0; col < kSide; ++col) {
      const double next = at(row + 1, col + 1);
      const double first = kSide == 1   ? 1
                           : kSide == 2 ? (row == col ? next : -next)
                                        : next * at(row + 2, col + 2);
      const double second = kSide == 3 ? at(row + 1, col + 2) * at(row + 2, col + 1) : 0;
      cofactors[row][col] = first - second;
      const double entry = fabs(at(row, col));
      inRange &= kSingle || (entry < 0x1p300 && (entry > 0x1p-300 || entry == 0));
      if (row > 0) continue;
      determinant += at(0, col) * cofactors[0][col];
      size += entry * (fabs(first) + fabs(second));
    }
  }
  // Double precision has 29 bits to spare for float32.
  if (!inRange || fabs(determinant) < size * (kSingle ? 0x1p-26 : 0x1p-3)) {
    bool finite = true;
    for (int i = 0; i < kSide * kSide; ++i) finite &= fabs(m[i]) < INFINITY;
    if (finite) return invertExactly<kSide>(m);
  }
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
