// The dense tensor that functions read and write.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "paddle/math/MemoryHandle.h"
#include "paddle/math/TensorShape.h"
#include "paddle/math/ValueType.h"

namespace paddle {

/// In elements, one for each dimension. They may be zero or negative.
using Strides = std::vector<int64_t>;

/// The strides of a contiguous array of this shape, whose last index varies fastest.
Strides rowMajorStrides(const TensorShape& shape);

/// A dense tensor of any rank and value type, on the host or a GPU. It either shares ownership of
/// its memory or views the caller's. Copies are shallow, and `const` does not protect the data.
class Array {
 public:
  /// No elements and no memory.
  Array() = default;
  /// Allocates a row-major array, with undefined contents. Throws if memory runs out.
  Array(ValueType type, TensorShape shape, Place place = Place::cpu());
  /// Allocates page-locked host memory, which a GPU copies faster. Ordinary without a GPU.
  static Array pinned(ValueType type, TensorShape shape);

  /// Views the caller's memory, wherever it lies, and does not own it. `data` is the element whose
  /// indices are all 0. Without strides it is row-major. A view of const memory is for inputs and
  /// sources only.
  ///@{
  static Array view(void* data, ValueType type, TensorShape shape);
  static Array view(void* data, ValueType type, TensorShape shape, Strides strides);
  template <class T>
  static Array view(T* data, TensorShape shape) {
    Strides strides = rowMajorStrides(shape);
    return view(data, std::move(shape), std::move(strides));
  }
  template <class T>
  static Array view(T* data, TensorShape shape, Strides strides) {
    using Value = std::remove_const_t<T>;
    return view(const_cast<Value*>(data), DataType<Value>::value, std::move(shape),
                std::move(strides));
  }
  ///@}

  /// A new host array of `values`, in row-major order.
  template <class T>
  static Array of(const TensorShape& shape, std::vector<T> values) {
    return view(values.data(), {values.size()}).reshape(shape).to(Place::cpu());
  }

  /// The element whose indices are all 0. It is a device pointer if the array is on a GPU.
  void* data() const { return data_; }
  /// The same, typed. Throws unless T is the type of the elements.
  template <class T>
  T* data() const {
    requireType(DataType<std::remove_const_t<T>>::value);
    return static_cast<T*>(data_);
  }
  /// The type of the elements.
  ValueType valueType() const { return type_; }
  /// The extent of each dimension.
  const TensorShape& shape() const { return shape_; }
  /// The distance between neighbours in each dimension, in elements.
  const Strides& strides() const { return strides_; }
  /// Where the memory lies.
  Place place() const { return place_; }
  /// The number of dimensions.
  size_t ndims() const { return shape_.ndims(); }
  /// The number of elements.
  size_t size() const { return shape_.getElements(); }
  /// The bytes that the elements take, without any gaps between them.
  size_t bytes() const;
  /// Row-major without gaps.
  bool isContiguous() const;
  /// Such as "float32 (2, 3)".
  std::string toString() const;

  /// A view whose dimension i is dimension `order[i]` of this.
  Array permute(const std::vector<size_t>& order) const;
  /// A view with the last two dimensions exchanged.
  Array transposed() const;
  /// A view of one index in every `step` of [begin, end) in `dim`. A negative step starts from the
  /// last.
  Array slice(size_t dim, size_t begin, size_t end, int64_t step = 1) const;
  /// A view under another shape. Throws unless the array is contiguous and has as many elements.
  Array reshape(TensorShape shape) const;

  /// Copies the elements of an array of the same type and shape, from any place and layout, and
  /// is complete on return.
  void copyFrom(const Array& source) const;
  /// The same, but it may run until `stream` is synchronised.
  void copyFrom(const Array& source, Stream stream) const;
  /// A new row-major copy.
  Array to(Place place) const;
  /// This array if it is contiguous and on the host, and else such a copy.
  Array hostContiguous() const;
  /// A new row-major host copy, rounded to a floating-point type. Imaginary parts are never
  /// dropped: a complex array needs a complex type.
  Array convert(ValueType type) const;

  /// A copy of the elements in row-major order. Throws unless T is their type.
  template <class T>
  std::vector<T> toVector() const {
    std::vector<T> values(size());
    view(values.data(), shape_).copyFrom(*this);
    return values;
  }

  /// Throws unless the elements have this type.
  void requireType(ValueType type) const;

 private:
  void adopt(const MemoryHandle& memory);

  void* data_ = nullptr;
  ValueType type_ = VALUE_TYPE_FLOAT;
  TensorShape shape_;
  Strides strides_;
  Place place_;
  std::shared_ptr<void> owner_;
};

}  // namespace paddle
