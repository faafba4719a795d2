#pragma once

#include <type_traits>

#include "paddle/math/Matrix.h"

namespace paddle {

/// Names the classes for a value type and device. The owning tensor of any rank is `Array`.
template <class T, DeviceType kDevice>
struct Tensor {
  using Vector = DeviceVectorT<T, kDevice>;
  using Matrix = std::conditional_t<std::is_integral_v<T>, void, DenseMatrixT<T, kDevice>>;
  using SparseMatrix = std::conditional_t<std::is_integral_v<T>, void, SparseMatrixT<T, kDevice>>;
};

}  // namespace paddle
