#include "paddle/function/product/plan/Aliasing.h"

#include <algorithm>

#include "paddle/math/Overlap.h"

namespace paddle::contract {

Array Aliasing::viewOf(int buffer) const {
  const Buffer& own = program_.buffers[buffer];
  return Array::view(addresses_[own.argument], program_.type, TensorShape(own.dims), own.strides);
}

bool Aliasing::identical(int a, int b) const {
  const Buffer& x = program_.buffers[a];
  const Buffer& y = program_.buffers[b];
  return x.size() > 0 && addresses_[x.argument] == addresses_[y.argument] && x.dims == y.dims &&
         x.strides == y.strides;
}

bool Aliasing::overlap(int a, int b) const {
  if (a == b) return true;
  if (program_.buffers[a].argument < 0 || program_.buffers[b].argument < 0) return false;
  const auto [entry, isNew] = known_.emplace(std::minmax(a, b), false);
  if (isNew) entry->second = overlaps(viewOf(a), viewOf(b));
  return entry->second;
}

bool Aliasing::overlapBySlices(int a, size_t aDim, int b, size_t bDim) const {
  if (a == b) return aDim == bDim;
  const Array x = viewOf(a);
  const Array y = viewOf(b);
  const size_t count = x.shape()[aDim];
  // With equal strides, the first slice of each speaks for all.
  return x.strides()[aDim] == y.strides()[bDim] &&
         !overlaps(x.slice(aDim, 0, 1), y.slice(bDim, 1, count)) &&
         !overlaps(y.slice(bDim, 0, 1), x.slice(aDim, 1, count));
}

void Aliasing::appendSignature(const std::vector<const Array*>& arguments,
                               std::vector<int64_t>& signature) {
  struct Span {
    int64_t first, low, high;
  };
  std::vector<Span> spans;
  spans.reserve(arguments.size());
  for (const Array* array : arguments) {
    const auto first = reinterpret_cast<int64_t>(array->data());
    const int64_t bytes = sizeOfValuType(array->valueType());
    Span span{first, first, first + bytes};
    for (size_t dim = 0; dim < array->ndims(); ++dim) {
      const int64_t reach =
          array->strides()[dim] * (static_cast<int64_t>(array->shape()[dim]) - 1) * bytes;
      (reach < 0 ? span.low : span.high) += reach;
    }
    for (size_t other = 0; other < spans.size(); ++other) {
      if (spans[other].low >= span.high || span.low >= spans[other].high) continue;
      signature.insert(signature.end(), {static_cast<int64_t>(spans.size()),
                                         static_cast<int64_t>(other), first - spans[other].first});
    }
    spans.push_back(span);
  }
}

}  // namespace paddle::contract
