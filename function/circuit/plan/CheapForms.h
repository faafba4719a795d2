// Writes small unitaries as phases between one-qubit gates. A phase needs no place in a tile, and
// the one-qubit gates mostly merge with their neighbours.
#pragma once

#include <optional>

#include "paddle/function/circuit/plan/SmallMatrices.h"

namespace paddle {

/// basis * diagonal * adjoint(basis).
struct Eigenform {
  Matrix2 basis;
  Matrix2 diagonal;
};

/// Empty unless that equals the matrix up to rounding.
std::optional<Eigenform> eigenformOf(const Matrix2& matrix);

/// A gate on each of two bits, a diagonal, another gate on each, and perhaps a swap, in that order.
struct PairForm {
  std::array<Matrix2, 2> before;
  /// Empty where the two bits do not interact. `before` is then the identity.
  std::optional<Matrix4> diagonal;
  std::array<Matrix2, 2> after;
  bool swaps = false;
};

/// Empty unless that equals the matrix up to rounding. It finds a swap or a controlled gate in
/// whatever gates a transpiler has spelled them.
std::optional<PairForm> pairFormOf(const Matrix4& matrix);

}  // namespace paddle
