// The arguments of a call: views of arrays, with what the call should do to an output.
#pragma once

#include <memory>
#include <vector>

#include "paddle/function/TensorShape.h"
#include "paddle/function/TensorType.h"
#include "paddle/math/AnyArray.h"
#include "paddle/math/SparseMatrix.h"

namespace paddle {

enum ArgType { UNSPECIFIED = 0, ASSIGN_TO, ADD_TO };

enum BufferType {
  TENSOR_UNKNOWN = 0,
  TENSOR_NORMAL,
  TENSOR_SEQUENCE_ID,
  TENSOR_SEQUENCE_DATA,
  TENSOR_SPARSE,
};

enum SparseDataFormat { T_SPARSE_CSR = 0, T_SPARSE_CSC };
enum SparseDataType { T_NO_VALUE = 0, T_FLOAT_VALUE };

class SparseMatrixArg;

class BufferArg {
 public:
  BufferArg(Array array, ArgType argType = UNSPECIFIED, bool trans = false)
      : array_(std::move(array)), argType_(argType), trans_(trans) {}
  /// Only a type and a shape, with no data.
  BufferArg(ValueType type, const TensorShape& shape, ArgType argType = UNSPECIFIED)
      : BufferArg(nullptr, type, shape, argType) {}
  BufferArg(void* data, ValueType type, const TensorShape& shape = {},
            ArgType argType = UNSPECIFIED)
      : BufferArg(Array::view(data, type, shape), argType) {}
  BufferArg(const MatrixBase& matrix, ArgType argType = UNSPECIFIED)
      : BufferArg(matrix.array(), argType, matrix.isTransposed()) {}
  /// The matrix's elements under another shape. A transposed one must keep its last two extents.
  BufferArg(const MatrixBase& matrix, const TensorShape& shape, ArgType argType = UNSPECIFIED);
  template <class T>
  BufferArg(const VectorT<T>& vector, ArgType argType = UNSPECIFIED)
      : BufferArg(vector.array(), argType) {}
  virtual ~BufferArg() = default;

  /// The dense array, or a sparse matrix's values.
  const Array& array() const { return array_; }
  void* data() const { return array_.data(); }
  template <class T>
  T* data() const {
    return static_cast<T*>(data());
  }
  ValueType valueType() const { return array_.valueType(); }
  virtual const TensorShape& shape() const { return array_.shape(); }
  /// The stored elements: nnz for a sparse matrix.
  size_t numElements() const { return array_.size(); }
  /// The flag of the matrix that this was made from.
  bool isTransposed() const { return trans_; }
  ArgType getArgType() const { return argType_; }
  void setArgType(ArgType argType) { argType_ = argType; }

  virtual BufferType bufferType() const { return TENSOR_NORMAL; }
  bool isSparseArg() const { return bufferType() == TENSOR_SPARSE; }
  /// Throws for a dense argument.
  const SparseMatrixArg& sparse() const;

  template <DeviceType kDevice, class T = real>
  DenseMatrixT<T, kDevice> matrix() const {
    return DenseMatrixT<T, kDevice>(array_, trans_);
  }
  template <class T, DeviceType kDevice>
  DeviceVectorT<T, kDevice> vector() const {
    return DeviceVectorT<T, kDevice>(array_);
  }

  /// The arrays that the data lie in: the dense one, or offsets, indices and any values.
  template <class Visit>
  void forEachPart(const Visit& visit) const;

  /// Such as "float32 (2, 3)".
  std::string toString() const;

 private:
  Array array_;
  ArgType argType_;
  bool trans_;
};

using BufferArgPtr = std::shared_ptr<BufferArg>;

/// Note that the format comes before the value type here, and after it in the matrix classes.
class SparseMatrixArg : public BufferArg {
 public:
  SparseMatrixArg(const SparseArray& matrix, ArgType argType = UNSPECIFIED, bool trans = false)
      : BufferArg(matrix.values(), argType, trans), matrix_(matrix) {}
  SparseMatrixArg(const MatrixBase& matrix, ArgType argType = UNSPECIFIED)
      : BufferArg(matrix.sparseArray().values(), argType, matrix.isTransposed()),
        matrix_(matrix.sparseArray()) {}
  /// Only a description, with no data.
  SparseMatrixArg(ValueType type, const TensorShape& shape, size_t nnz, SparseFormat format,
                  SparseValueType valueKind, ArgType argType = UNSPECIFIED);
  /// A raw view, whose pattern every call checks again.
  SparseMatrixArg(void* values, ValueType type, const TensorShape& shape, const BufferArg& rows,
                  const BufferArg& cols, size_t nnz, SparseFormat format, SparseValueType valueKind,
                  ArgType argType = UNSPECIFIED);

  const SparseArray& sparseArray() const { return matrix_; }
  const TensorShape& shape() const override { return matrix_.shape(); }
  BufferType bufferType() const override { return TENSOR_SPARSE; }
  void* getRowBuf() const { return matrix_.rows(); }
  void* getColBuf() const { return matrix_.cols(); }
  size_t nnz() const { return matrix_.nnz(); }
  SparseDataFormat dataFormat() const { return static_cast<SparseDataFormat>(matrix_.format()); }
  SparseDataType dataType() const { return static_cast<SparseDataType>(matrix_.valueKind()); }

  template <DeviceType kDevice, class T = real>
  SparseMatrixT<T, kDevice> SparseMatrix() const {
    return SparseMatrixT<T, kDevice>(matrix_, isTransposed());
  }

 private:
  SparseArray matrix_;
};

template <class Visit>
void BufferArg::forEachPart(const Visit& visit) const {
  if (!isSparseArg()) return visit(array_);
  const SparseArray& matrix = sparse().sparseArray();
  visit(matrix.offsets());
  visit(matrix.indices());
  if (matrix.valueKind() == FLOAT_VALUE) visit(matrix.values());
}

/// The inputs or the outputs of a call, in order.
class BufferArgs {
 public:
  size_t size() const { return args_.size(); }
  const BufferArg& operator[](size_t index) const {
    if (index >= args_.size()) refuseIndex(index);
    return *args_[index];
  }

  void addArg(const Array& array, ArgType argType = UNSPECIFIED);
  void addArg(const SparseArray& matrix, ArgType argType = UNSPECIFIED);
  void addArg(const AnyArray& array, ArgType argType = UNSPECIFIED);
  /// Dense or sparse.
  void addArg(const MatrixBase& matrix, ArgType argType = UNSPECIFIED);
  void addArg(const MatrixBase& matrix, const TensorShape& shape, ArgType argType = UNSPECIFIED);
  template <class T>
  void addArg(const VectorT<T>& vector, ArgType argType = UNSPECIFIED) {
    addArg(vector.array(), argType);
  }
  /// Keeps the address, so `arg` must outlive the list.
  void addArg(BufferArg& arg);
  /// Keeps a copy.
  void addArg(const BufferArg& arg);

  /// Such as "[float32 (2, 3); float32 (3)]".
  std::string toString() const;

 private:
  [[noreturn]] void refuseIndex(size_t index) const;

  std::vector<std::shared_ptr<const BufferArg>> args_;
};

BufferArgs argsOf(const std::vector<AnyArray>& arrays, ArgType argType = ASSIGN_TO);

}  // namespace paddle
