// The loops from which the CPU puts a pass together. Each works on a tile: a few rows of a few
// columns, whose values lie one after another in a register, which is a buffer in the first cache.
#pragma once

#include "paddle/function/map/plan/Code.h"

namespace paddle::map {

constexpr size_t kTileElements = 1024;
/// A tile whose rows are shorter than this is quicker to walk down its columns.
constexpr size_t kShortRow = 8;

/// An instruction on `count` values. The sources that it does not need repeat the last, and `out`
/// may be one of them.
using Sources = std::array<const void*, 4>;
using Compute = void (*)(void* out, const Sources& in, size_t count);

/// A tile in memory. Its strides count real numbers, of which a complex one has two.
struct Patch {
  void* data;
  size_t rows, cols;
  int64_t rowStride, colStride;

  /// Makes one row of all, if each continues the last.
  void joinRows() {
    if (rowStride != colStride * static_cast<int64_t>(cols)) return;
    cols *= rows;
    rows = 1;
  }
};

using Load = void (*)(void* out, Patch from);
/// `im` is null, unless it writes whole complex numbers.
using Save = void (*)(Patch to, const void* re, const void* im);

/// Takes a tile's values into totals, of float64 or int64. The value at (row, col) goes to
/// `totals[row * rowStride + col * colStride]`, where `colStride` is 0 or 1.
using Accumulate = void (*)(Patch totals, const void* values);

/// Each gives the loop for the processor's best instructions. `from` is the operands' type.
///@{
Compute computeKernel(Op op, ValueType from);
/// To a narrow type, it rounds or wraps, and leaves the working type.
Compute castKernel(ValueType to, ValueType from);
/// A sum or a difference, of which one side or both are products of two sources. Each is rounded.
Compute productsKernel(Op op, ValueType type, bool firstIsProduct, bool secondIsProduct);
Load loadKernel(ValueType stored);
Save saveKernel(ValueType stored);
/// It multiplies the complex numbers that are there by those that it gets, which may be one for
/// each row.
Save scaleKernel(ValueType stored, bool byRows);
Accumulate accumulateKernel(Op op, ValueType from);
///@}

/// A function of the mathematical library, in float32 or float64.
Compute libraryKernel(Op op, ValueType type);

}  // namespace paddle::map
