#include "paddle_like/simulator/ArgumentCopies.h"

#include "paddle/math/Copy.h"

namespace paddle {

Array ArgumentCopies::scratch(ValueType type, const TensorShape& shape, Place place) {
  const size_t bytes = Array::view(nullptr, type, shape).bytes();
  return Array::view((place.isGpu() ? gpu_ : host_).take(bytes), type, shape);
}

Array ArgumentCopies::converted(const Array& source, ValueType type) {
  if (source.valueType() == type) return source;
  // The low words of integers that are known to fit.
  if (type == VALUE_TYPE_INT32) {
    Strides strides = source.strides();
    for (int64_t& stride : strides) stride *= 2;
    return Array::view(source.data(), type, source.shape(), strides);
  }
  Array packed = source;
  if (!source.isContiguous()) {
    packed = scratch(source.valueType(), source.shape(), source.place());
    packed.copyFrom(source, Stream());
  }
  Array result = scratch(type, source.shape(), source.place());
  convertFloats(source.place().type, result.data(), packed.data(),
                source.bytes() / alignOfValueType(source.valueType()),
                result.bytes() > source.bytes());
  return result;
}

Array ArgumentCopies::input(const Array& given, ValueType type) {
  if (given.size() == 0) return Array::view(nullptr, type, given.shape());
  Array own = converted(given, type);
  if (own.place() == place_) return own;
  Array copy = scratch(type, given.shape());
  copy.copyFrom(own);
  return copy;
}

Array ArgumentCopies::output(const Array& given, ValueType type, bool mustBeContiguous) {
  if (given.size() == 0) return Array::view(nullptr, type, given.shape());
  if (given.valueType() == type && given.place() == place_ &&
      (!mustBeContiguous || given.isContiguous()))
    return given;
  return results_.emplace_back(scratch(type, given.shape()), given).first;
}

void ArgumentCopies::finish() {
  for (const auto& [own, given] : results_) {
    const Array result = converted(own, given.valueType());
    given.place() == place_ ? given.copyFrom(result, Stream()) : given.copyFrom(result);
  }
}

}  // namespace paddle
