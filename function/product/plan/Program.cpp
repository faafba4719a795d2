#include "paddle/function/product/plan/Program.h"

#include <algorithm>
#include <functional>
#include <numeric>

#include "paddle/math/base/Bits.h"
#include "paddle/math/base/Fail.h"

namespace paddle::contract {

size_t Buffer::size() const {
  return std::accumulate(dims.begin(), dims.end(), size_t{1}, std::multiplies<>());
}

Buffer intermediate(const std::vector<size_t>& dims) {
  const double size = std::accumulate(dims.begin(), dims.end(), 1.0, std::multiplies<>());
  if (size > 0x1p48) fail("the best order found needs an intermediate of {:.3g} elements", size);
  return {dims, rowMajorStrides(TensorShape(dims))};
}

uint64_t Access::mask() const {
  uint64_t bits = 0;
  for (const int index : indices) bits |= index < 0 ? 0 : bit(index);
  return bits;
}

bool Access::isDiagonal() const {
  return std::count_if(indices.begin(), indices.end(), [](int index) { return index >= 0; }) >
         countBits(mask());
}

int64_t Access::strideOf(int index, const Strides& strides) const {
  int64_t stride = 0;
  for (size_t dim = 0; dim < indices.size(); ++dim)
    stride += indices[dim] == index ? strides[dim] : 0;
  return stride;
}

uint64_t Step::inputMask() const {
  uint64_t bits = 0;
  for (const Access& input : inputs) bits |= input.mask();
  return bits;
}

double Step::volume(uint64_t mask) const {
  double product = 1;
  for (const int index : BitsOf(mask)) product *= static_cast<double>(extents[index]);
  return product;
}

double Step::leastSide() const {
  if (inputs.size() != 2) return 1;
  const uint64_t a = inputs[0].mask();
  const uint64_t b = inputs[1].mask();
  return std::min({volume(a & ~b), volume(b & ~a), volume(sumMask())});
}

Step stepOverAll(int buffer, const std::vector<size_t>& dims) {
  Step step{{}, {buffer}};
  for (const size_t extent : dims) {
    step.output.indices.push_back(extent == 1 ? -1 : static_cast<int>(step.extents.size()));
    if (extent != 1) step.extents.push_back(extent);
  }
  return step;
}

}  // namespace paddle::contract
