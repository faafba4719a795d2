// The 2 x 2 and 4 x 4 matrices that fusion multiplies. All are by rows.
#pragma once

#include "paddle/function/circuit/GateAlgebra.h"
#include "paddle/math/base/Arithmetic.h"

namespace paddle {

using Matrix2 = std::array<complex128, 4>;

constexpr Matrix2 kIdentity2 = {1, 0, 0, 1};
constexpr Matrix2 kFlip = {0, 1, 1, 0};
constexpr Matrix4 kIdentity4 = {1, 0, 0, 0, /**/ 0, 1, 0, 0, /**/ 0, 0, 1, 0, /**/ 0, 0, 0, 1};
/// The square of what counts as rounding in a product of a few matrices.
constexpr double kNoise = 1e-31;

template <size_t kSize>
std::array<complex128, kSize> operator*(const std::array<complex128, kSize>& a,
                                        const std::array<complex128, kSize>& b) {
  constexpr size_t kSide = kSize == 4 ? 2 : 4;
  std::array<complex128, kSize> product{};
  for (size_t at = 0; at < kSize; ++at) {
    for (size_t k = 0; k < kSide && a[at] != 0.0; ++k) {
      product[at / kSide * kSide + k] += times(a[at], b[at % kSide * kSide + k]);
    }
  }
  return product;
}

template <size_t kSize>
std::array<complex128, kSize> adjoint(const std::array<complex128, kSize>& matrix) {
  constexpr size_t kSide = kSize == 4 ? 2 : 4;
  std::array<complex128, kSize> result;
  for (size_t at = 0; at < kSize; ++at)
    result[at] = std::conj(matrix[at % kSide * kSide + at / kSide]);
  return result;
}

/// The matrix on bit `target` of two, perhaps controlled by the other.
inline Matrix4 widened(const Matrix2& matrix, int target, bool controlled) {
  Matrix4 wide = kIdentity4;
  for (int other = controlled ? 1 : 0; other < 2; ++other) {
    const auto index = [&](int own) { return own << target | other << (1 - target); };
    for (int at = 0; at < 4; ++at) wide[4 * index(at / 2) + index(at % 2)] = matrix[at];
  }
  return wide;
}

/// Each of the two on its own bit.
inline Matrix4 sideBySide(const std::array<Matrix2, 2>& matrices) {
  Matrix4 both;
  for (int at = 0; at < 16; ++at) {
    both[at] = times(matrices[0][at / 4 % 2 * 2 + at % 2], matrices[1][at / 8 * 2 + at % 4 / 2]);
  }
  return both;
}

/// Terms divide entries by each other, so these must be of about size 1.
inline bool isPhaseDiagonal(const complex128* matrix, size_t side) {
  for (size_t at = 0; at < side * side; ++at) {
    const double square = std::norm(matrix[at]);
    if (!(at % (side + 1) == 0 ? std::abs(square - 1) < 1e-3 : square < kNoise)) return false;
  }
  return true;
}

inline bool isUnitary(const complex128* m) {
  constexpr double kBound = 4e-15;
  return std::abs(std::norm(m[0]) + std::norm(m[2]) - 1) < kBound &&
         std::abs(std::norm(m[1]) + std::norm(m[3]) - 1) < kBound &&
         std::norm(times(std::conj(m[0]), m[1]) + times(std::conj(m[2]), m[3])) < kBound * kBound;
}

inline complex128 direction(complex128 z) { return z == 0.0 ? 1 : z / std::abs(z); }

}  // namespace paddle
