// Paddle's matrices: typed faces of an Array or a SparseArray. Copies are shallow.
#pragma once

#include <memory>
#include <optional>

#include "paddle/math/MemoryHandle.h"
#include "paddle/math/SparseArray.h"
#include "paddle/math/Vector.h"

namespace paddle {

/// What a matrix does whatever its value type. Height and width always describe the stored,
/// row-major array; the transposed flag only tells MulOp how to read it.
class MatrixBase {
 public:
  virtual ~MatrixBase() = default;

  size_t getHeight() const { return shape()[0]; }
  size_t getWidth() const { return shape()[1]; }
  /// The stored elements: nnz for a sparse matrix.
  size_t getElementCnt() const { return array_.size(); }
  bool isTransposed() const { return trans_; }
  bool useGpu() const { return useGpu_; }
  bool isSparse() const { return sparse_.has_value(); }
  bool isEmpty() const { return (sparse_ ? sparse_->offsets() : array_).data() == nullptr; }
  explicit operator bool() const { return !isEmpty(); }

  /// Throws for a sparse matrix.
  const Array& array() const;
  /// Throws for a dense matrix.
  const SparseArray& sparseArray() const;

  /// Values on [0, 1). A sparse matrix gets a new pattern too.
  virtual void randomizeUniform();
  /// Dense from dense needs as many elements, and copies storage as it is. Dense from sparse fills
  /// in the zeros. Sparse from sparse copies pattern and values.
  virtual void copyFrom(const MatrixBase& source);
  virtual void copyFrom(const MatrixBase& source, Stream stream);

 protected:
  MatrixBase(Array array, bool trans, bool useGpu)
      : array_(std::move(array)), trans_(trans), useGpu_(useGpu) {}
  MatrixBase(const SparseArray& sparse, bool trans, bool useGpu)
      : array_(sparse.values()), sparse_(sparse), trans_(trans), useGpu_(useGpu) {}

  const Array& values() const { return array_; }
  /// One element, as a host array.
  Array element(size_t row, size_t col) const;
  void transposeTo(const MatrixBase& target) const;

 private:
  const TensorShape& shape() const { return sparse_ ? sparse_->shape() : array_.shape(); }
  Array denseSource(const MatrixBase& source) const;

  Array array_;
  std::optional<SparseArray> sparse_;
  bool trans_;
  bool useGpu_;
};

template <class T, DeviceType kDevice>
class DenseMatrixT;
template <class T, DeviceType kDevice>
class SparseMatrixT;

template <class T>
class MatrixT : public MatrixBase {
 public:
  using Ptr = std::shared_ptr<MatrixT>;

  static Ptr create(size_t height, size_t width, bool trans = false, bool useGpu = false) {
    return make(useGpu, height, width, trans);
  }
  static Ptr create(T* data, size_t height, size_t width, bool trans = false, bool useGpu = false) {
    return make(useGpu, data, height, width, trans);
  }

  T* getData() const { return values().template data<T>(); }
  T getElement(size_t row, size_t col) const { return *element(row, col).template data<T>(); }

  /// Writes the width x height transpose of a dense matrix to `out`.
  void transpose(Ptr& out, bool allocate) const {
    const Ptr target = allocate ? create(getWidth(), getHeight(), false, useGpu()) : out;
    if (!target) throw Exception("transpose: out is null, and allocate is false");
    transposeTo(*target);
    out = target;
  }

 protected:
  using MatrixBase::MatrixBase;

 private:
  template <class... Args>
  static Ptr make(bool useGpu, Args... args) {
    if (useGpu) return std::make_shared<DenseMatrixT<T, DEVICE_TYPE_GPU>>(args...);
    return std::make_shared<DenseMatrixT<T, DEVICE_TYPE_CPU>>(args...);
  }
};

template <class T, DeviceType kDevice>
class DenseMatrixT : public MatrixT<T> {
  static constexpr bool kGpu = kDevice == DEVICE_TYPE_GPU;

 public:
  DenseMatrixT(size_t height, size_t width, bool trans = false)
      : DenseMatrixT(Array(DataType<T>::value, {height, width}, Place::current(kDevice)), trans) {}
  DenseMatrixT(T* data, size_t height, size_t width, bool trans = false)
      : MatrixT<T>(Array::view(data, {height, width}), trans, kGpu) {}
  explicit DenseMatrixT(const Array& array, bool trans = false)
      : MatrixT<T>(checkBacking(array, DataType<T>::value, 2, kDevice), trans, kGpu) {}
};

template <class T>
using CpuMatrixT = DenseMatrixT<T, DEVICE_TYPE_CPU>;
template <class T>
using GpuMatrixT = DenseMatrixT<T, DEVICE_TYPE_GPU>;

using Matrix = MatrixT<real>;
using CpuMatrix = CpuMatrixT<real>;
using GpuMatrix = GpuMatrixT<real>;
using CpuSparseMatrix = SparseMatrixT<real, DEVICE_TYPE_CPU>;
using GpuSparseMatrix = SparseMatrixT<real, DEVICE_TYPE_GPU>;
using MatrixPtr = std::shared_ptr<Matrix>;
using CpuMatrixPtr = std::shared_ptr<CpuMatrix>;
using GpuMatrixPtr = std::shared_ptr<GpuMatrix>;
using CpuSparseMatrixPtr = std::shared_ptr<CpuSparseMatrix>;
using GpuSparseMatrixPtr = std::shared_ptr<GpuSparseMatrix>;

}  // namespace paddle
