// How a kernel sees one argument: typed, with strides, and by value, so that it goes to a GPU too.
#pragma once

#include <cstddef>
#include <cstdint>

#include "paddle/math/base/HostDevice.h"

namespace paddle {

/// An array of any strides, with `kRank` indices. If the argument's shape starts with dots, the
/// first index counts the items of the batch.
template <class T, size_t kRank>
struct StridedView {
  /// The element whose indices are all 0.
  T* data;
  /// The extent of each dimension. The array has one element more, so that it is never empty.
  size_t extents[kRank + 1];
  /// The distance between neighbours in each dimension, in elements. It may be 0 or negative.
  int64_t strides[kRank + 1];

  /// The extent of one dimension.
  PADDLE_HOST_DEVICE size_t extent(size_t dim) const { return extents[dim]; }

  /// One element. The indices are not checked.
  template <class... Index>
  PADDLE_HOST_DEVICE T& operator()(Index... index) const {
    static_assert(sizeof...(Index) == kRank, "a view takes one index for each dimension");
    const int64_t at[] = {static_cast<int64_t>(index)..., 0};
    int64_t offset = 0;
    for (size_t dim = 0; dim != kRank; ++dim) offset += at[dim] * strides[dim];
    return data[offset];
  }
};

/// An input of any strides.
template <class T, size_t kRank>
using InputView = StridedView<const T, kRank>;

/// An output of any strides, which the kernel assigns.
template <class T, size_t kRank>
using OutputView = StridedView<T, kRank>;

/// An output of a kernel that serves ADD_TO itself, and so needs no scratch copy for it.
template <class T, size_t kRank>
struct AddingView : StridedView<T, kRank> {
  /// Whether the caller asked for ADD_TO.
  bool adds;

  /// Adds `value` to an element, or assigns it, as the caller asked.
  template <class... Index>
  PADDLE_HOST_DEVICE void store(T value, Index... index) const {
    T& element = (*this)(index...);
    element = adds ? static_cast<T>(element + value) : value;
  }
};

}  // namespace paddle
