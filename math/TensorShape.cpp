#include "paddle/math/TensorShape.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstdint>

#include "paddle/math/base/Fail.h"

namespace paddle {

TensorShape::TensorShape(size_t ndims) : TensorShape(std::vector<size_t>(ndims, 1)) {}

TensorShape::TensorShape(std::initializer_list<size_t> dims)
    : TensorShape(std::vector<size_t>(dims)) {}

TensorShape::TensorShape(std::vector<size_t> dims) : dims_(std::move(dims)), elements_(1) {
  // Strides must fit as well, and a zero extent does not make them smaller.
  int64_t span = 1;
  for (const size_t extent : dims_) {
    if (__builtin_mul_overflow(span, std::max(extent, size_t{1}), &span)) {
      fail("the shape {} is too large: the limit is 2^63 - 1 elements", toString());
    }
    elements_ *= extent;
  }
}

void TensorShape::setDim(size_t dim, size_t extent) {
  if (dim >= dims_.size()) refuseDim(dim);
  std::vector<size_t> dims = dims_;
  dims[dim] = extent;
  *this = TensorShape(std::move(dims));
}

std::string TensorShape::toString() const { return fmt::format("({})", fmt::join(dims_, ", ")); }

void TensorShape::refuseDim(size_t dim) const {
  fail("the shape {} has no dimension {}", toString(), dim);
}

}  // namespace paddle
