// A batch of matrix products, C = scaleAB op(A) op(B) + scaleT C, as plain numbers and addresses.
#pragma once

#include <array>

#include "paddle/math/SparsePattern.h"
#include "paddle/math/Workspace.h"
#include "paddle/math/base/Loops.h"

namespace paddle {

class ProductPlans;

/// One of op(A), op(B) and C.
struct MulOperand {
  /// The first element, or a sparse matrix's values.
  void* data = nullptr;
  size_t rows = 0;
  size_t cols = 0;
  int64_t rowStride = 0;
  int64_t colStride = 0;
  bool conj = false;
  /// Null if dense.
  const SparseArray* sparse = nullptr;
  /// Whether the operand is the transpose of `*sparse`.
  bool sparseTrans = false;

  MulOperand transposed() const {
    return {data, cols, rows, colStride, rowStride, conj, sparse, !sparseTrans};
  }
  /// The format in which `*sparse` lists the operand's rows.
  SparseFormat rowFormat() const { return sparseTrans ? SPARSE_CSC : SPARSE_CSR; }
};

/// Indexes `MulProblem::operands` and the strides of `MulProblem::batch`.
enum MulSlot : size_t { kSlotA, kSlotB, kSlotC };

struct MulProblem {
  ValueType type = VALUE_TYPE_FLOAT;
  std::array<MulOperand, 3> operands;
  Loops batch;
  complex128 scaleAB;
  complex128 scaleT;
  /// Of the sparse operand, if there is one.
  std::shared_ptr<const SparsePattern> pattern;
  /// Whether C is float32 beside factors of 16 bits, as the sums of blocks are.
  bool wideC = false;
  /// The most dense products that are added one by one, or 0 for the usual number of the type.
  size_t longestSum = 0;
  /// Where to keep plans for our own kernels. Without it, the BLAS takes every dense product.
  ProductPlans* plans = nullptr;

  ValueType typeOf(MulSlot slot) const { return slot == kSlotC && wideC ? VALUE_TYPE_FLOAT : type; }
  const MulOperand& a() const { return operands[kSlotA]; }
  const MulOperand& b() const { return operands[kSlotB]; }
  const MulOperand& c() const { return operands[kSlotC]; }
  size_t m() const { return c().rows; }
  size_t n() const { return c().cols; }
  size_t k() const { return a().cols; }
};

}  // namespace paddle
