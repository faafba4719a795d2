#pragma once

#include <algorithm>
#include <vector>

#include "paddle/math/base/Bits.h"

namespace paddle {

/// All sums of some vectors over GF(2). A vector is a mask, and a sum an exclusive or.
class Span {
 public:
  bool holds(uint64_t vector) const { return rest(vector) == 0; }

  void add(uint64_t vector) {
    const uint64_t own = rest(vector);
    if (own == 0) return;
    for (uint64_t& other : basis_) other = std::min(other, other ^ own);
    basis_.insert(std::upper_bound(basis_.begin(), basis_.end(), own), own);
  }

  /// Whether the mask has an even number of bits in common with each of its vectors.
  bool isOrthogonalTo(uint64_t mask) const {
    return std::none_of(basis_.begin(), basis_.end(),
                        [&](uint64_t vector) { return hasOddCount(vector & mask); });
  }

  int dimension() const { return static_cast<int>(basis_.size()); }
  /// Ascending. Each has a highest bit that no other has.
  const std::vector<uint64_t>& basis() const { return basis_; }

 private:
  uint64_t rest(uint64_t vector) const {
    for (const uint64_t other : basis_) vector = std::min(vector, vector ^ other);
    return vector;
  }

  std::vector<uint64_t> basis_;
};

}  // namespace paddle
