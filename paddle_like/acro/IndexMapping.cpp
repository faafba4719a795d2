#include "paddle_like/acro/IndexMapping.h"

#include <fmt/ranges.h>

#include <climits>
#include <iostream>
#include <numeric>

#include "paddle/math/Array.h"
#include "paddle/math/base/Fail.h"

namespace acro {

using paddle::fail;

void IndexVector::Print() const {
  std::cout << fmt::format("{}\n", fmt::join(GetData(), GetData() + GetSize(), " "));
}

IndexMapping::IndexMapping(int domainSize, int rangeSize)
    : domainSize_(domainSize), map_(rangeSize) {
  if (domainSize <= 0 || domainSize == INT_MAX)
    fail("IndexMapping: the domain's size must be from 1 to {}, but is {}", INT_MAX - 1,
         domainSize);
}

void IndexMapping::checkEntries(const int* entries) const {
  for (int i = 0; i < GetRangeSize(); ++i) {
    if (entries[i] < 0 || entries[i] >= domainSize_)
      fail("IndexMapping: entry {} is {}, outside the domain of size {}", i, entries[i],
           domainSize_);
  }
}

void IndexMapping::ComputeInverse() {
  if (IsInverseComputed()) fail("ComputeInverse: the inverse exists already");
  const std::vector<int> entries = map_.array(IsOnGPU()).toVector<int>();
  checkEntries(entries.data());
  positions_.Init(GetRangeSize());
  offsets_.Init(domainSize_ + 1);
  int* offsets = offsets_.GetData();
  std::fill_n(offsets, domainSize_ + 1, 0);
  for (const int entry : entries) ++offsets[entry];
  std::partial_sum(offsets, offsets + domainSize_ + 1, offsets);
  for (int i = GetRangeSize() - 1; i >= 0; --i) positions_[--offsets[entries[i]]] = i;
  for (IndexVector* part : {&positions_, &offsets_}) {
    if (IsMappedToGPU()) part->MoveToGPU();
    if (!IsOnGPU()) part->SwitchFromGPU();
  }
}

void IndexMapping::forEach(void (IndexVector::*change)()) {
  for (IndexVector* part : {&map_, &positions_, &offsets_}) {
    if (part->IsInitialized()) (part->*change)();
  }
}

IndexVector& IndexMapping::inverted(IndexVector& part) const {
  if (!IsInverseComputed()) fail("IndexMapping: the inverse needs ComputeInverse first");
  return part;
}

}  // namespace acro
