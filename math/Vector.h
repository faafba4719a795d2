// Paddle's vectors: typed faces of a contiguous Array of rank 1. Copies are shallow.
#pragma once

#include <glog/logging.h>

#include <memory>

#include "paddle/math/Array.h"
#include "paddle/math/Random.h"

namespace paddle {

/// Returns `array` if it can back a vector or matrix class of this type, rank and device.
const Array& checkBacking(const Array& array, ValueType type, size_t rank, DeviceType device);

template <class T, DeviceType kDevice>
class DeviceVectorT;

template <class T>
class VectorT {
 public:
  virtual ~VectorT() = default;

  static std::shared_ptr<VectorT> create(size_t size, bool useGpu) { return make(useGpu, size); }
  static std::shared_ptr<VectorT> create(T* data, size_t size, bool useGpu) {
    return make(useGpu, size, data);
  }

  size_t getSize() const { return array_.size(); }
  T* getData() const { return array_.data<T>(); }
  bool useGpu() const { return useGpu_; }
  const Array& array() const { return array_; }

  void copyFrom(const VectorT& source) { array_.copyFrom(source.array_); }
  void copyFrom(const VectorT& source, Stream stream) { array_.copyFrom(source.array_, stream); }
  /// Fills it from [low, high).
  void uniform(double low, double high) { Random::ofThread().fill(array_, low, high); }

 protected:
  VectorT(Array array, bool useGpu) : array_(std::move(array)), useGpu_(useGpu) {}

 private:
  template <class... Args>
  static std::shared_ptr<VectorT> make(bool useGpu, Args... args) {
    if (useGpu) return std::make_shared<DeviceVectorT<T, DEVICE_TYPE_GPU>>(args...);
    return std::make_shared<DeviceVectorT<T, DEVICE_TYPE_CPU>>(args...);
  }

  Array array_;
  bool useGpu_;
};

template <class T, DeviceType kDevice>
class DeviceVectorT : public VectorT<T> {
  static constexpr bool kGpu = kDevice == DEVICE_TYPE_GPU;

 public:
  explicit DeviceVectorT(size_t size)
      : VectorT<T>(Array(DataType<T>::value, {size}, Place::current(kDevice)), kGpu) {}
  DeviceVectorT(size_t size, T* data) : VectorT<T>(Array::view(data, {size}), kGpu) {}
  explicit DeviceVectorT(const Array& array)
      : VectorT<T>(checkBacking(array, DataType<T>::value, 1, kDevice), kGpu) {}
};

template <class T>
using CpuVectorT = DeviceVectorT<T, DEVICE_TYPE_CPU>;
template <class T>
using GpuVectorT = DeviceVectorT<T, DEVICE_TYPE_GPU>;

using Vector = VectorT<real>;
using CpuVector = CpuVectorT<real>;
using GpuVector = GpuVectorT<real>;
using IVector = VectorT<int>;
using CpuIVector = CpuVectorT<int>;
using GpuIVector = GpuVectorT<int>;
using VectorPtr = std::shared_ptr<Vector>;
using IVectorPtr = std::shared_ptr<IVector>;

}  // namespace paddle
