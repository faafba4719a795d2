// What the back ends of the LU functions are given.
#pragma once

#include <cstdint>

#include "paddle/math/ValueType.h"
#include "paddle/math/base/HostDevice.h"

namespace paddle {

enum class LuKind { kGetrf, kGetrs, kSolve, kInverse, kSlogdet };

/// Evenly spaced matrices. A vector is one column, and a number one element.
struct LuOperand {
  void* data = nullptr;
  int64_t itemStride = 0;
  int64_t rowStride = 0;
  int64_t colStride = 0;

  template <class T>
  PADDLE_HOST_DEVICE T& at(int64_t item, int64_t row = 0, int64_t col = 0) const {
    return static_cast<T*>(data)[item * itemStride + row * rowStride + col * colStride];
  }
  /// Whether the entries of a row are closer to each other than those of a column.
  PADDLE_HOST_DEVICE bool byRows() const {
    return (colStride < 0 ? -colStride : colStride) <= (rowStride < 0 ? -rowStride : rowStride);
  }
};

/// A part of a batch in which every argument is evenly spaced. `packed` or `x` may be the same
/// memory as `a`, item for item, and nothing else overlaps.
struct LuRun {
  LuKind kind;
  ValueType type;
  int64_t count;
  int n;
  /// The right-hand sides, which for Inverse are the identity's columns. Getrf and Slogdet have
  /// none.
  int k;
  /// The matrices, or for Getrs their packed factors.
  LuOperand a;
  /// Getrf's output, or Getrs's input.
  LuOperand pivots;
  LuOperand b;
  LuOperand packed;
  LuOperand x;
  LuOperand sign;
  LuOperand logAbs;

  PADDLE_HOST_DEVICE bool wantsDeterminant() const { return sign.data != nullptr; }
  /// At most `most` items, from `first` on.
  LuRun part(int64_t first, int64_t most) const;
  /// Floating-point operations for one item.
  double operations() const;
};

}  // namespace paddle
