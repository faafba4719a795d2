// Paddle's vectors: typed faces of a contiguous Array of rank 1. Copies are shallow.
#pragma once

#include <glog/logging.h>

#include <memory>

#include "paddle/math/Array.h"
#include "paddle/math/Random.h"

namespace paddle {

/// Returns `array` if it can back a vector or matrix class of this type, rank and device, and else
/// throws.
const Array& checkBacking(const Array& array, ValueType type, size_t rank, DeviceType device);

template <class T, DeviceType kDevice>
class DeviceVectorT;

/// A vector on either device. CpuVectorT and GpuVectorT construct one.
template <class T>
class VectorT {
 public:
  virtual ~VectorT() = default;

  /// Allocates a vector on the host or the current GPU, with undefined contents.
  static std::shared_ptr<VectorT> create(size_t size, bool useGpu) { return make(useGpu, size); }
  /// Views the caller's memory.
  static std::shared_ptr<VectorT> create(T* data, size_t size, bool useGpu) {
    return make(useGpu, size, data);
  }

  /// The number of elements.
  size_t getSize() const { return array_.size(); }
  /// The first element, in the device's memory.
  T* getData() const { return array_.data<T>(); }
  /// Whether it is a GPU's vector.
  bool useGpu() const { return useGpu_; }
  /// The same memory as an Array.
  const Array& array() const { return array_; }

  /// Copies a vector of the same size from any device, and is complete on return.
  void copyFrom(const VectorT& source) { array_.copyFrom(source.array_); }
  /// The same, but it may run until `stream` is synchronised.
  void copyFrom(const VectorT& source, Stream stream) { array_.copyFrom(source.array_, stream); }
  /// Fills it from [low, high).
  void uniform(double low, double high) { Random::ofThread().fill(array_, low, high); }

 protected:
  /// @cond
  VectorT(Array array, bool useGpu) : array_(std::move(array)), useGpu_(useGpu) {}
  /// @endcond

 private:
  template <class... Args>
  static std::shared_ptr<VectorT> make(bool useGpu, Args... args) {
    if (useGpu) return std::make_shared<DeviceVectorT<T, DEVICE_TYPE_GPU>>(args...);
    return std::make_shared<DeviceVectorT<T, DEVICE_TYPE_CPU>>(args...);
  }

  Array array_;
  bool useGpu_;
};

/// A vector on the host or on a GPU, as `kDevice` says.
template <class T, DeviceType kDevice>
class DeviceVectorT : public VectorT<T> {
  static constexpr bool kGpu = kDevice == DEVICE_TYPE_GPU;

 public:
  /// Allocates `size` elements, with undefined contents.
  explicit DeviceVectorT(size_t size)
      : VectorT<T>(Array(DataType<T>::value, {size}, Place::current(kDevice)), kGpu) {}
  /// Views the caller's memory.
  DeviceVectorT(size_t size, T* data) : VectorT<T>(Array::view(data, {size}), kGpu) {}
  /// Shares a contiguous array of rank 1. Throws if its type or device is another.
  explicit DeviceVectorT(const Array& array)
      : VectorT<T>(checkBacking(array, DataType<T>::value, 1, kDevice), kGpu) {}
};

/// A vector on the host.
template <class T>
using CpuVectorT = DeviceVectorT<T, DEVICE_TYPE_CPU>;
/// A vector on a GPU.
template <class T>
using GpuVectorT = DeviceVectorT<T, DEVICE_TYPE_GPU>;

/// Paddle's name for a vector of #real.
///@{
using Vector = VectorT<real>;
using CpuVector = CpuVectorT<real>;
using GpuVector = GpuVectorT<real>;
///@}

/// Paddle's name for a vector of int.
///@{
using IVector = VectorT<int>;
using CpuIVector = CpuVectorT<int>;
using GpuIVector = GpuVectorT<int>;
///@}

/// Paddle's name for a shared pointer.
///@{
using VectorPtr = std::shared_ptr<Vector>;
using IVectorPtr = std::shared_ptr<IVector>;
///@}

}  // namespace paddle
