// The definitions of a cofactor and the determinant in quadruple precision, whose range holds any
// product of three doubles. The reference and the judge of results use them.
#pragma once

#include <cstddef>

namespace paddle {

using Quad = __float128;

inline Quad sizeOf(Quad value) { return value < 0 ? -value : value; }

/// A sum, and the sum of its terms' sizes.
struct QuadSum {
  Quad value = 0;
  Quad size = 0;
};

/// A view of a row-major matrix of up to 3 x 3.
struct QuadMatrix {
  const double* entries;
  size_t side;

  /// A smaller matrix is continued with the identity.
  QuadSum cofactor(size_t row, size_t col) const {
    const auto at = [&](size_t down, size_t across) -> Quad {
      const size_t i = (row + down) % 3;
      const size_t j = (col + across) % 3;
      return i < side && j < side ? entries[i * side + j] : i == j ? 1 : 0;
    };
    const Quad first = at(1, 1) * at(2, 2);
    const Quad second = at(1, 2) * at(2, 1);
    return {first - second, sizeOf(first) + sizeOf(second)};
  }

  /// What is no more than its own rounding counts as 0, as for two equal rows.
  QuadSum determinant() const {
    QuadSum sum;
    for (size_t col = 0; col < side; ++col) {
      const QuadSum minor = cofactor(0, col);
      sum.value += entries[col] * minor.value;
      sum.size += sizeOf(entries[col]) * minor.size;
    }
    if (sizeOf(sum.value) < sum.size * 0x1p-110) sum.value = 0;
    return sum;
  }
};

}  // namespace paddle
