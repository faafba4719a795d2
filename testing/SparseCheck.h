// Paddle's gtest assertions on sparse matrices. All need equal shapes and transposed flags.
#pragma once

#include "paddle/math/SparseMatrix.h"
#include "paddle/testing/TensorCheck.h"

namespace paddle {

/// The heights, widths and transposed flags are equal.
inline void checkSameShape(const Matrix& a, const Matrix& b) {
  ASSERT_EQ(a.getHeight(), b.getHeight());
  ASSERT_EQ(a.getWidth(), b.getWidth());
  ASSERT_EQ(a.isTransposed(), b.isTransposed());
}

/// The same, and so are the formats and the numbers of entries.
inline void checkSameStorage(const CpuSparseMatrix& a, const CpuSparseMatrix& b) {
  ASSERT_NO_FATAL_FAILURE(checkSameShape(a, b));
  ASSERT_EQ(a.getFormat(), b.getFormat());
  ASSERT_EQ(a.getElementCnt(), b.getElementCnt());
}

/// The same, and so are the offsets and indices. Both store values, or neither does.
inline void checkSamePattern(const CpuSparseMatrix& a, const CpuSparseMatrix& b) {
  ASSERT_NO_FATAL_FAILURE(checkSameStorage(a, b));
  ASSERT_EQ(a.getValueType(), b.getValueType());
  ASSERT_EQ(a.sparseArray().offsets().toVector<int>(), b.sparseArray().offsets().toVector<int>());
  ASSERT_EQ(a.sparseArray().indices().toVector<int>(), b.sparseArray().indices().toVector<int>());
}

/// An entry's value, which is 1 with NO_VALUE.
inline real storedValue(const CpuSparseMatrix& matrix, size_t entry) {
  return matrix.getValueType() == NO_VALUE ? 1 : matrix.getValue()[entry];
}

/// The values, in storage order, are within 4 units in the last place. Indices are not compared.
///@{
inline void checkSMatrixEqual(const CpuSparseMatrix& a, const CpuSparseMatrix& b) {
  ASSERT_NO_FATAL_FAILURE(checkSameStorage(a, b));
  for (size_t entry = 0; entry < a.getElementCnt(); ++entry) {
    ASSERT_FLOAT_EQ(storedValue(a, entry), storedValue(b, entry)) << "entry " << entry;
  }
}

inline void checkSMatrixEqual(const CpuSparseMatrixPtr& a, const CpuSparseMatrixPtr& b) {
  checkSMatrixEqual(*a, *b);
}
///@}

/// As checkSMatrixEqual(), and the patterns are equal.
inline void checkSMatrixEqual2(const CpuSparseMatrixPtr& a, const CpuSparseMatrixPtr& b) {
  ASSERT_NO_FATAL_FAILURE(checkSamePattern(*a, *b));
  checkSMatrixEqual(*a, *b);
}

/// The patterns are equal, and the values pass TensorCheckErr.
inline void checkSMatrixErr(const CpuSparseMatrixPtr& a, const CpuSparseMatrixPtr& b) {
  ASSERT_NO_FATAL_FAILURE(checkSamePattern(*a, *b));
  if (a->getValueType() == FLOAT_VALUE) {
    autotest::TensorCheckErr(a->sparseArray().values(), b->sparseArray().values());
  }
}

/// Each stored entry is within 4 units in the last place of the dense one. Others are ignored.
///@{
inline void checkSMatrixEqual2Dense(const CpuSparseMatrix& sparse, const CpuMatrix& dense) {
  ASSERT_NO_FATAL_FAILURE(checkSameShape(sparse, dense));
  const bool byRow = sparse.getFormat() == SPARSE_CSR;
  const int* offsets = sparse.sparseArray().offsets().data<int>();
  const int* indices = sparse.sparseArray().indices().data<int>();
  for (size_t line = 0; line + 1 < sparse.sparseArray().offsets().size(); ++line) {
    for (int entry = offsets[line]; entry < offsets[line + 1]; ++entry) {
      const size_t row = byRow ? line : indices[entry];
      const size_t col = byRow ? indices[entry] : line;
      ASSERT_FLOAT_EQ(storedValue(sparse, entry), dense.getElement(row, col))
          << "row " << row << ", column " << col;
    }
  }
}

inline void checkSMatrixEqual2Dense(const CpuSparseMatrixPtr& sparse, const CpuMatrixPtr& dense) {
  checkSMatrixEqual2Dense(*sparse, *dense);
}
///@}

}  // namespace paddle
