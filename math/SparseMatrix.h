// Paddle's sparse matrices. SparseArray.h has the rules for patterns.
#pragma once

#include "paddle/math/Matrix.h"

namespace paddle {

/// A CSR or CSC matrix on the host or on a GPU, as `kDevice` says. It is a face of a SparseArray.
template <class T, DeviceType kDevice>
class SparseMatrixT : public MatrixT<T> {
  static constexpr bool kGpu = kDevice == DEVICE_TYPE_GPU;

 public:
  /// Allocates `nnz` entries. The pattern starts as zeros, and the values undefined.
  SparseMatrixT(size_t height, size_t width, size_t nnz, SparseValueType valueType = FLOAT_VALUE,
                SparseFormat format = SPARSE_CSR, bool trans = false)
      : SparseMatrixT(SparseArray(DataType<T>::value, height, width, nnz, valueType, format,
                                  Place::current(kDevice)),
                      trans) {}
  /// A raw view of the caller's arrays, as SparseArray::view() makes one.
  SparseMatrixT(T* values, int* rows, int* cols, size_t height, size_t width, size_t nnz,
                SparseValueType valueType = FLOAT_VALUE, SparseFormat format = SPARSE_CSR,
                bool trans = false)
      : MatrixT<T>(SparseArray::view(values, DataType<T>::value, rows, cols, height, width, nnz,
                                     valueType, format),
                   trans, kGpu) {}
  /// Shares `matrix`. Throws if its type or device is another.
  explicit SparseMatrixT(const SparseArray& matrix, bool trans = false)
      : MatrixT<T>(matrix, trans, kGpu) {
    checkBacking(matrix.values(), DataType<T>::value, 1, kDevice);
  }

  /// The entries' values, in the device's memory. Null with NO_VALUE.
  T* getValue() const { return this->getData(); }
  /// The offsets in CSR, and the indices in CSC.
  int* getRows() const { return this->sparseArray().rows(); }
  /// The indices in CSR, and the offsets in CSC.
  int* getCols() const { return this->sparseArray().cols(); }
  /// Whether it is stored by rows or by columns.
  SparseFormat getFormat() const { return this->sparseArray().format(); }
  /// Whether it stores values.
  SparseValueType getValueType() const { return this->sparseArray().valueKind(); }
  /// The first entry of a row, or nnz for the row after the last. Throws unless it is CSR.
  size_t getRowStartIdx(size_t row) const { return lineStart(SPARSE_CSR, row); }
  /// The first entry of a column, or nnz for the column after the last. Throws unless it is CSC.
  size_t getColStartIdx(size_t col) const { return lineStart(SPARSE_CSC, col); }

  /// Call this after writing through `getRows` or `getCols` to a matrix that has been used.
  void patternChanged() const { this->sparseArray().patternChanged(); }

 private:
  size_t lineStart(SparseFormat format, size_t line) const {
    const SparseArray& matrix = this->sparseArray();
    if (format != matrix.format() || line >= matrix.offsets().size()) {
      throw Exception(matrix.toString() + " has no offset for " +
                      (format == SPARSE_CSR ? "row " : "column ") + std::to_string(line));
    }
    if (!kGpu) return matrix.offsets().data<int>()[line];
    return matrix.offsets().slice(0, line, line + 1).toVector<int>()[0];
  }
};

/// A sparse matrix on the host.
template <class T>
using CpuSparseMatrixT = SparseMatrixT<T, DEVICE_TYPE_CPU>;
/// A sparse matrix on a GPU.
template <class T>
using GpuSparseMatrixT = SparseMatrixT<T, DEVICE_TYPE_GPU>;

}  // namespace paddle
