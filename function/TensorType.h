// Paddle's way to name a matrix or vector class in a template.
#pragma once

#include <type_traits>

#include "paddle/math/Matrix.h"

namespace paddle {

/// Names the classes for a value type and device. The owning tensor of any rank is `Array`.
template <class T, DeviceType kDevice>
struct Tensor {
  /// The vector class.
  using Vector = DeviceVectorT<T, kDevice>;
  /// The dense matrix class, or void for integers.
  using Matrix = std::conditional_t<std::is_integral_v<T>, void, DenseMatrixT<T, kDevice>>;
  /// The sparse matrix class, or void for integers.
  using SparseMatrix = std::conditional_t<std::is_integral_v<T>, void, SparseMatrixT<T, kDevice>>;
};

}  // namespace paddle
