// The arguments of a call: views of arrays, with what the call should do to an output.
#pragma once

#include <memory>
#include <vector>

#include "paddle/function/TensorShape.h"
#include "paddle/function/TensorType.h"
#include "paddle/math/AnyArray.h"
#include "paddle/math/SparseMatrix.h"

namespace paddle {

/// What a call does with an output's former contents.
enum ArgType {
  UNSPECIFIED = 0,  ///< For inputs.
  ASSIGN_TO,        ///< The result replaces them.
  ADD_TO,           ///< The result is added to them. A function that cannot do so throws.
};

/// The kind of an argument, with Paddle's values.
enum BufferType {
  TENSOR_UNKNOWN = 0,    ///< No argument here has it.
  TENSOR_NORMAL,         ///< A dense array.
  TENSOR_SEQUENCE_ID,    ///< No argument here has it.
  TENSOR_SEQUENCE_DATA,  ///< No argument here has it.
  TENSOR_SPARSE,         ///< A SparseMatrixArg.
};

/// Paddle's second name for paddle::SparseFormat.
enum SparseDataFormat {
  T_SPARSE_CSR = 0,  ///< Compressed sparse rows.
  T_SPARSE_CSC,      ///< Compressed sparse columns.
};
/// Paddle's second name for paddle::SparseValueType.
enum SparseDataType {
  T_NO_VALUE = 0,  ///< Every stored entry is 1.
  T_FLOAT_VALUE,   ///< Each entry has a value.
};

class SparseMatrixArg;

/// One argument of a call. It shares the memory of the array, matrix or vector that it is made
/// from, and copies no data.
class BufferArg {
 public:
  /// An array. `trans` is a matrix's transposed flag, which MulOp reads.
  BufferArg(Array array, ArgType argType = UNSPECIFIED, bool trans = false)
      : array_(std::move(array)), argType_(argType), trans_(trans) {}
  /// Only a type and a shape, with no data.
  BufferArg(ValueType type, const TensorShape& shape, ArgType argType = UNSPECIFIED)
      : BufferArg(nullptr, type, shape, argType) {}
  /// Views the caller's row-major memory, on any device.
  BufferArg(void* data, ValueType type, const TensorShape& shape = {},
            ArgType argType = UNSPECIFIED)
      : BufferArg(Array::view(data, type, shape), argType) {}
  /// A dense matrix, with its transposed flag. Throws for a sparse one, which needs
  /// SparseMatrixArg.
  BufferArg(const MatrixBase& matrix, ArgType argType = UNSPECIFIED)
      : BufferArg(matrix.array(), argType, matrix.isTransposed()) {}
  /// The matrix's elements under another shape. A transposed one must keep its last two extents.
  BufferArg(const MatrixBase& matrix, const TensorShape& shape, ArgType argType = UNSPECIFIED);
  /// A vector.
  template <class T>
  BufferArg(const VectorT<T>& vector, ArgType argType = UNSPECIFIED)
      : BufferArg(vector.array(), argType) {}
  virtual ~BufferArg() = default;

  /// The dense array, or a sparse matrix's values.
  const Array& array() const { return array_; }
  /// The first element, in the device's memory.
  void* data() const { return array_.data(); }
  /// The same, cast to T. Unlike Array::data(), it does not check the type.
  template <class T>
  T* data() const {
    return static_cast<T*>(data());
  }
  /// The type of the elements.
  ValueType valueType() const { return array_.valueType(); }
  /// The extents as they are stored, whatever the transposed flag.
  virtual const TensorShape& shape() const { return array_.shape(); }
  /// The stored elements: nnz for a sparse matrix.
  size_t numElements() const { return array_.size(); }
  /// The flag of the matrix that this was made from.
  bool isTransposed() const { return trans_; }
  /// Whether a call assigns to this output or adds to it.
  ArgType getArgType() const { return argType_; }
  /// Changes that.
  void setArgType(ArgType argType) { argType_ = argType; }

  /// TENSOR_NORMAL or TENSOR_SPARSE.
  virtual BufferType bufferType() const { return TENSOR_NORMAL; }
  /// Whether it is a SparseMatrixArg.
  bool isSparseArg() const { return bufferType() == TENSOR_SPARSE; }
  /// This argument as a sparse one. Throws if it is dense.
  const SparseMatrixArg& sparse() const;

  /// The same memory as a matrix. Throws unless it is contiguous, of rank 2, and of this type and
  /// device.
  template <DeviceType kDevice, class T = real>
  DenseMatrixT<T, kDevice> matrix() const {
    return DenseMatrixT<T, kDevice>(array_, trans_);
  }
  /// The same memory as a vector. Throws unless it is contiguous, of rank 1, and of this type and
  /// device.
  template <class T, DeviceType kDevice>
  DeviceVectorT<T, kDevice> vector() const {
    return DeviceVectorT<T, kDevice>(array_);
  }

  /// Calls `visit` with each Array that the data lie in: the dense one, or offsets, indices and any
  /// values.
  template <class Visit>
  void forEachPart(const Visit& visit) const;

  /// Such as "float32 (2, 3)".
  std::string toString() const;

 private:
  Array array_;
  ArgType argType_;
  bool trans_;
};

/// Paddle's name for a shared pointer.
using BufferArgPtr = std::shared_ptr<BufferArg>;

/// A sparse argument. Note that the format comes before the value type here, and after it in the
/// matrix classes.
class SparseMatrixArg : public BufferArg {
 public:
  /// Shares the matrix, and what it knows of its pattern. `trans` is the flag that MulOp reads.
  SparseMatrixArg(const SparseArray& matrix, ArgType argType = UNSPECIFIED, bool trans = false)
      : BufferArg(matrix.values(), argType, trans), matrix_(matrix) {}
  /// The same, with the matrix's own flag. Throws for a dense matrix.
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

  /// The matrix.
  const SparseArray& sparseArray() const { return matrix_; }
  /// (height, width).
  const TensorShape& shape() const override { return matrix_.shape(); }
  BufferType bufferType() const override { return TENSOR_SPARSE; }
  /// The int32 offsets in CSR, and the indices in CSC.
  void* getRowBuf() const { return matrix_.rows(); }
  /// The int32 indices in CSR, and the offsets in CSC.
  void* getColBuf() const { return matrix_.cols(); }
  /// The number of stored entries.
  size_t nnz() const { return matrix_.nnz(); }
  /// Whether it is stored by rows or by columns.
  SparseDataFormat dataFormat() const { return static_cast<SparseDataFormat>(matrix_.format()); }
  /// Whether it stores values.
  SparseDataType dataType() const { return static_cast<SparseDataType>(matrix_.valueKind()); }

  /// The same memory as one of Paddle's matrices. Throws if its type or device is another.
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
  /// The number of arguments.
  size_t size() const { return args_.size(); }
  /// One argument, counted from 0. Throws if there is none.
  const BufferArg& operator[](size_t index) const {
    if (index >= args_.size()) refuseIndex(index);
    return *args_[index];
  }

  /// Appends an argument, which shares the memory. A matrix may be dense or sparse, but only a
  /// dense one takes another shape.
  ///@{
  void addArg(const Array& array, ArgType argType = UNSPECIFIED);
  void addArg(const SparseArray& matrix, ArgType argType = UNSPECIFIED);
  void addArg(const AnyArray& array, ArgType argType = UNSPECIFIED);
  void addArg(const MatrixBase& matrix, ArgType argType = UNSPECIFIED);
  void addArg(const MatrixBase& matrix, const TensorShape& shape, ArgType argType = UNSPECIFIED);
  template <class T>
  void addArg(const VectorT<T>& vector, ArgType argType = UNSPECIFIED) {
    addArg(vector.array(), argType);
  }
  ///@}

  /// Appends `arg` by its address, so it must outlive the list.
  void addArg(BufferArg& arg);
  /// Appends a copy of `arg`.
  void addArg(const BufferArg& arg);

  /// Such as "[float32 (2, 3); float32 (3)]".
  std::string toString() const;

 private:
  [[noreturn]] void refuseIndex(size_t index) const;

  std::vector<std::shared_ptr<const BufferArg>> args_;
};

/// A list in one expression, as in `calc(argsOf({a, b}), argsOf({c}))`.
BufferArgs argsOf(const std::vector<AnyArray>& arrays, ArgType argType = ASSIGN_TO);

}  // namespace paddle
