#include "paddle/math/Overlap.h"

#include <algorithm>
#include <map>

namespace paddle {
namespace {

// The first and the last byte that an array touches.
struct ByteRange {
  int64_t first;
  int64_t last;
};

ByteRange byteRange(const Array& array) {
  const int64_t elementBytes = sizeOfValuType(array.valueType());
  const auto start = static_cast<int64_t>(reinterpret_cast<uintptr_t>(array.data()));
  ByteRange range{start, start + elementBytes - 1};
  for (size_t dim = 0; dim < array.ndims(); ++dim) {
    const int64_t reach =
        static_cast<int64_t>(array.shape()[dim] - 1) * array.strides()[dim] * elementBytes;
    (reach < 0 ? range.first : range.last) += reach;
  }
  return range;
}

// Walking up from a's first byte and down from b's last one, the walks meet if and only if some
// sum of step * count, with each count between 0 and its limit, equals the distance.
class StepSearch {
 public:
  StepSearch(const Array& a, const Array& b) {
    std::map<int64_t, int64_t> limits;
    for (const Array* array : {&a, &b}) {
      const int64_t elementBytes = sizeOfValuType(array->valueType());
      limits[1] += elementBytes - 1;
      for (size_t dim = 0; dim < array->ndims(); ++dim) {
        limits[std::abs(array->strides()[dim]) * elementBytes] +=
            static_cast<int64_t>(array->shape()[dim] - 1);
      }
    }
    int64_t reach = 0;
    for (const auto& [step, limit] : limits) {
      if (step == 0 || limit == 0) continue;
      terms_.push_back({step, limit, reach});
      reach += step * limit;
    }
  }

  bool reaches(int64_t distance) { return reaches(distance, terms_.size()); }

 private:
  struct Term {
    int64_t step;
    int64_t limit;
    int64_t smallerReach;
  };

  bool reaches(int64_t distance, size_t terms) {
    if (terms == 0) return distance == 0;
    const Term& term = terms_[terms - 1];
    for (int64_t count = std::min(term.limit, distance / term.step);
         count >= 0 && distance - count * term.step <= term.smallerReach; --count) {
      if (--budget_ < 0 || reaches(distance - count * term.step, terms - 1)) return true;
    }
    return false;
  }

  std::vector<Term> terms_;
  int64_t budget_ = int64_t{1} << 22;
};

}  // namespace

bool overlaps(const Array& a, const Array& b) {
  if (a.size() == 0 || b.size() == 0 || a.data() == nullptr || b.data() == nullptr) return false;
  const ByteRange inA = byteRange(a);
  const ByteRange inB = byteRange(b);
  if (inA.last < inB.first || inB.last < inA.first) return false;
  return StepSearch(a, b).reaches(inB.last - inA.first);
}

bool overlapsItself(const Array& array) {
  if (array.isContiguous()) return false;
  std::vector<std::pair<int64_t, int64_t>> steps;
  for (size_t dim = 0; dim < array.ndims(); ++dim) {
    if (array.shape()[dim] > 1) {
      steps.emplace_back(std::abs(array.strides()[dim]), array.shape()[dim] - 1);
    }
  }
  std::sort(steps.begin(), steps.end());
  int64_t reach = 0;
  for (const auto& [step, limit] : steps) {
    if (step <= reach) return true;
    reach += step * limit;
  }
  return false;
}

}  // namespace paddle
