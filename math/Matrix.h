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

  /// The rows of the stored array.
  size_t getHeight() const { return shape()[0]; }
  /// The columns of the stored array.
  size_t getWidth() const { return shape()[1]; }
  /// The stored elements: nnz for a sparse matrix.
  size_t getElementCnt() const { return array_.size(); }
  /// Whether MulOp reads it as its transpose.
  bool isTransposed() const { return trans_; }
  /// Whether it is a GPU's matrix.
  bool useGpu() const { return useGpu_; }
  /// Whether it is a SparseMatrixT.
  bool isSparse() const { return sparse_.has_value(); }
  /// Whether it has no memory, as a view of a null pointer has none.
  bool isEmpty() const { return (sparse_ ? sparse_->offsets() : array_).data() == nullptr; }
  /// Whether it has memory.
  explicit operator bool() const { return !isEmpty(); }

  /// The same memory as an Array. Throws for a sparse matrix.
  const Array& array() const;
  /// The same memory as a SparseArray. Throws for a dense matrix.
  const SparseArray& sparseArray() const;

  /// Fills it with values on [0, 1). A sparse matrix gets a new pattern too.
  virtual void randomizeUniform();
  /// Copies from any device, and is complete on return. Dense from dense needs as many elements,
  /// and copies storage as it is. Dense from sparse fills in the zeros. Sparse from sparse copies
  /// pattern and values.
  virtual void copyFrom(const MatrixBase& source);
  /// The same, but it may run until `stream` is synchronised.
  virtual void copyFrom(const MatrixBase& source, Stream stream);

 protected:
  /// @cond
  MatrixBase(Array array, bool trans, bool useGpu)
      : array_(std::move(array)), trans_(trans), useGpu_(useGpu) {}
  MatrixBase(const SparseArray& sparse, bool trans, bool useGpu)
      : array_(sparse.values()), sparse_(sparse), trans_(trans), useGpu_(useGpu) {}

  const Array& values() const { return array_; }
  /// One element, as a host array.
  Array element(size_t row, size_t col) const;
  void transposeTo(const MatrixBase& target) const;
  /// @endcond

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

/// A dense or sparse matrix of T, on either device.
template <class T>
class MatrixT : public MatrixBase {
 public:
  /// What create() returns.
  using Ptr = std::shared_ptr<MatrixT>;

  /// Allocates a dense matrix on the host or the current GPU, with undefined contents.
  static Ptr create(size_t height, size_t width, bool trans = false, bool useGpu = false) {
    return make(useGpu, height, width, trans);
  }
  /// Views the caller's row-major memory.
  static Ptr create(T* data, size_t height, size_t width, bool trans = false, bool useGpu = false) {
    return make(useGpu, data, height, width, trans);
  }

  /// The stored values, in the device's memory.
  T* getData() const { return values().template data<T>(); }
  /// Copies one element to the host. Throws if it is out of range.
  T getElement(size_t row, size_t col) const { return *element(row, col).template data<T>(); }

  /// Writes the width x height transpose of a dense matrix to `out`, which with `allocate` becomes
  /// a new matrix.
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

/// A dense row-major matrix on the host or on a GPU, as `kDevice` says.
template <class T, DeviceType kDevice>
class DenseMatrixT : public MatrixT<T> {
  static constexpr bool kGpu = kDevice == DEVICE_TYPE_GPU;

 public:
  /// Allocates it, with undefined contents.
  DenseMatrixT(size_t height, size_t width, bool trans = false)
      : DenseMatrixT(Array(DataType<T>::value, {height, width}, Place::current(kDevice)), trans) {}
  /// Views the caller's memory.
  DenseMatrixT(T* data, size_t height, size_t width, bool trans = false)
      : MatrixT<T>(Array::view(data, {height, width}), trans, kGpu) {}
  /// Shares a contiguous array of rank 2. Throws if its type or device is another.
  explicit DenseMatrixT(const Array& array, bool trans = false)
      : MatrixT<T>(checkBacking(array, DataType<T>::value, 2, kDevice), trans, kGpu) {}
};

/// A dense matrix on the host.
template <class T>
using CpuMatrixT = DenseMatrixT<T, DEVICE_TYPE_CPU>;
/// A dense matrix on a GPU.
template <class T>
using GpuMatrixT = DenseMatrixT<T, DEVICE_TYPE_GPU>;

/// Paddle's name for a matrix of #real.
///@{
using Matrix = MatrixT<real>;
using CpuMatrix = CpuMatrixT<real>;
using GpuMatrix = GpuMatrixT<real>;
using CpuSparseMatrix = SparseMatrixT<real, DEVICE_TYPE_CPU>;
using GpuSparseMatrix = SparseMatrixT<real, DEVICE_TYPE_GPU>;
///@}

/// Paddle's name for a shared pointer.
///@{
using MatrixPtr = std::shared_ptr<Matrix>;
using CpuMatrixPtr = std::shared_ptr<CpuMatrix>;
using GpuMatrixPtr = std::shared_ptr<GpuMatrix>;
using CpuSparseMatrixPtr = std::shared_ptr<CpuSparseMatrix>;
using GpuSparseMatrixPtr = std::shared_ptr<GpuSparseMatrix>;
///@}

}  // namespace paddle
