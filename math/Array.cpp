#include "paddle/math/Array.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "paddle/math/Copy.h"
#include "paddle/math/base/Fail.h"

namespace paddle {

Strides rowMajorStrides(const TensorShape& shape) {
  Strides strides(shape.ndims());
  int64_t stride = 1;
  for (size_t dim = shape.ndims(); dim-- > 0;) {
    strides[dim] = stride;
    stride *= static_cast<int64_t>(std::max(shape[dim], size_t{1}));
  }
  return strides;
}

Array::Array(ValueType type, TensorShape shape, Place place)
    : type_(type), shape_(std::move(shape)), strides_(rowMajorStrides(shape_)) {
  adopt(MemoryHandle(bytes(), place));
}

Array Array::pinned(ValueType type, TensorShape shape) {
  Array array = view(nullptr, type, std::move(shape));
  array.adopt(MemoryHandle::pinned(array.bytes()));
  return array;
}

void Array::adopt(const MemoryHandle& memory) {
  data_ = memory.getBuf();
  place_ = memory.place();
  owner_ = memory.owner();
}

Array Array::view(void* data, ValueType type, TensorShape shape) {
  Strides strides = rowMajorStrides(shape);
  return view(data, type, std::move(shape), std::move(strides));
}

Array Array::view(void* data, ValueType type, TensorShape shape, Strides strides) {
  if (strides.size() != shape.ndims()) {
    fail("a view of shape {} needs {} strides, but got {}", shape.toString(), shape.ndims(),
         strides.size());
  }
  Array array;
  array.data_ = data;
  array.type_ = type;
  array.shape_ = std::move(shape);
  array.strides_ = std::move(strides);
  array.place_ = Place::of(data);
  return array;
}

size_t Array::bytes() const {
  size_t total = 0;
  if (__builtin_mul_overflow(size(), sizeOfValuType(type_), &total)) {
    fail("out of memory: {} needs more than 2^64 bytes", toString());
  }
  return total;
}

bool Array::isContiguous() const {
  int64_t expected = 1;
  for (size_t dim = ndims(); dim-- > 0;) {
    if (shape_[dim] > 1 && strides_[dim] != expected) return size() == 0;
    expected *= static_cast<int64_t>(shape_[dim]);
  }
  return true;
}

std::string Array::toString() const {
  return fmt::format("{} {}", valueTypeName(type_), shape_.toString());
}

Array Array::permute(const std::vector<size_t>& order) const {
  std::vector<size_t> dims(ndims());
  std::iota(dims.begin(), dims.end(), 0);
  if (!std::is_permutation(order.begin(), order.end(), dims.begin(), dims.end())) {
    fail("({}) is not an order of the dimensions of {}", fmt::join(order, ", "), toString());
  }
  Array result = *this;
  for (size_t dim = 0; dim < ndims(); ++dim) {
    dims[dim] = shape_[order[dim]];
    result.strides_[dim] = strides_[order[dim]];
  }
  if (ndims() > 0) result.shape_ = TensorShape(dims);
  return result;
}

Array Array::transposed() const {
  if (ndims() < 2) fail("{} has no two dimensions to transpose", toString());
  std::vector<size_t> order(ndims());
  std::iota(order.begin(), order.end(), 0);
  std::swap(order[ndims() - 2], order[ndims() - 1]);
  return permute(order);
}

Array Array::slice(size_t dim, size_t begin, size_t end, int64_t step) const {
  if (begin > end || end > shape_[dim] || step == 0) {
    fail("cannot take [{}, {}) in steps of {} from dimension {} of {}", begin, end, step, dim,
         toString());
  }
  const auto distance = static_cast<size_t>(std::abs(step));
  Array result = *this;
  result.shape_.setDim(dim, (end - begin + distance - 1) / distance);
  result.strides_[dim] *= step;
  if (result.size() > 0 && data_ != nullptr) {
    const auto first = static_cast<int64_t>(step > 0 ? begin : end - 1);
    result.data_ = static_cast<char*>(data_) + first * strides_[dim] * sizeOfValuType(type_);
  }
  return result;
}

Array Array::reshape(TensorShape shape) const {
  if (shape.getElements() != size() || !isContiguous()) {
    fail("cannot reshape {} to {}: {}", toString(), shape.toString(),
         isContiguous() ? "the numbers of elements differ" : "it is not contiguous");
  }
  Array result = *this;
  result.strides_ = rowMajorStrides(shape);
  result.shape_ = std::move(shape);
  return result;
}

void Array::copyFrom(const Array& source) const { copyArray(*this, source, Stream(), true); }

void Array::copyFrom(const Array& source, Stream stream) const {
  copyArray(*this, source, stream, false);
}

Array Array::to(Place place) const {
  Array copy(type_, shape_, place);
  copy.copyFrom(*this);
  return copy;
}

Array Array::hostContiguous() const {
  return place_ == Place::cpu() && isContiguous() ? *this : to(Place::cpu());
}

Array Array::convert(ValueType type) const {
  if (isIntegerType(type) || (isComplexType(type_) && !isComplexType(type))) {
    fail("converting {} to {} would lose more than rounding", toString(), valueTypeName(type));
  }
  const Array source = hostContiguous();
  Array result(type, shape_);
  visitType(type_, [&](auto fromZero) {
    visitType(type, [&](auto toZero) {
      using From = decltype(fromZero);
      using To = decltype(toZero);
      const From* from = source.data<From>();
      std::transform(from, from + size(), result.data<To>(),
                     [](From value) { return narrowValue<To>(widenValue(value)); });
    });
  });
  return result;
}

void Array::requireType(ValueType type) const {
  if (type != type_) fail("cannot use {} as {}", toString(), valueTypeName(type));
}

}  // namespace paddle
