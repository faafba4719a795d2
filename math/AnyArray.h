// One type for an array that may be dense or sparse.
#pragma once

#include <variant>

#include "paddle/math/SparseArray.h"

namespace paddle {

/// A dense or a sparse array, as a file or a test case gives it.
using AnyArray = std::variant<Array, SparseArray>;

/// The dense array itself, or the sparse one's values.
inline const Array& valuesOf(const AnyArray& array) {
  const auto* sparse = std::get_if<SparseArray>(&array);
  return sparse != nullptr ? sparse->values() : std::get<Array>(array);
}

/// The same kind of array with other values. A sparse one shares its pattern.
inline AnyArray withValues(const AnyArray& array, const Array& values) {
  const auto* sparse = std::get_if<SparseArray>(&array);
  if (sparse == nullptr) return values;
  return SparseArray(values.valueType(), sparse->shape()[0], sparse->shape()[1], sparse->format(),
                     sparse->offsets(), sparse->indices(), values);
}

/// A new copy in `place`, of the same kind.
inline AnyArray copyTo(const AnyArray& array, Place place) {
  return std::visit([&](const auto& held) { return AnyArray(held.to(place)); }, array);
}

}  // namespace paddle
