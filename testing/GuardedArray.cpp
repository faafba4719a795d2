#include "paddle/testing/GuardedArray.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <numeric>

namespace paddle {
namespace {

constexpr size_t kGuardBytes = 1024;
constexpr int kNanByte = 0xff;
constexpr int kNumberByte = 0x41;

Strides stridesFor(const TensorShape& shape, Layout layout) {
  std::vector<size_t> innermostFirst(shape.ndims());
  std::iota(innermostFirst.rbegin(), innermostFirst.rend(), 0);
  if (layout == Layout::kColumnMajor && shape.ndims() > 1) {
    std::swap(innermostFirst[0], innermostFirst[1]);
  }
  const int64_t gap = layout == Layout::kPadded || layout == Layout::kStrided ? 3 : 0;
  Strides strides(shape.ndims());
  int64_t stride = layout == Layout::kStrided ? 2 : 1;
  for (const size_t dim : innermostFirst) {
    strides[dim] = layout == Layout::kReversed ? -stride : stride;
    stride = stride * static_cast<int64_t>(std::max(shape[dim], size_t{1})) + gap;
  }
  return strides;
}

}  // namespace

GuardedArray::GuardedArray(const Array& contents, Layout layout, Place place, Role role)
    : role_(role), contents_(contents), strides_(stridesFor(contents.shape(), layout)) {
  const size_t elementBytes = sizeOfValuType(contents.valueType());
  size_t reach = 0;
  for (size_t dim = 0; dim < contents.ndims() && contents.size() > 0; ++dim) {
    reach += (contents.shape()[dim] - 1) * std::abs(strides_[dim]) * elementBytes;
  }
  firstByte_ = kGuardBytes + (layout == Layout::kReversed ? reach : 0) +
               (layout == Layout::kUnaligned ? alignOfValueType(contents.valueType()) : 0);
  before_ = Array(VALUE_TYPE_BYTE, {reach + 2 * kGuardBytes});
  std::memset(before_.data(), role == kInput ? kNanByte : kNumberByte, before_.size());
  viewInto(before_).copyFrom(contents);
  live_ = before_.to(place);
  array_ = viewInto(live_);
}

Array GuardedArray::viewInto(const Array& bytes) const {
  return Array::view(bytes.data<uint8_t>() + firstByte_, contents_.valueType(), contents_.shape(),
                     strides_);
}

std::optional<std::string> GuardedArray::damage() const {
  const Array after = live_.to(Place::cpu());
  if (role_ == kOutput) viewInto(after).copyFrom(contents_);
  const uint8_t* begin = before_.data<uint8_t>();
  const uint8_t* end = begin + before_.size();
  const uint8_t* changed = std::mismatch(begin, end, after.data<uint8_t>()).first;
  if (changed == end) return std::nullopt;
  return fmt::format("{} {}, at byte {} from its first element",
                     role_ == kInput ? "wrote to" : "wrote outside", contents_.toString(),
                     changed - begin - static_cast<int64_t>(firstByte_));
}

}  // namespace paddle
