#include "paddle/math/Where.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

namespace paddle {
namespace {

std::string ordinal(size_t number) {
  const size_t last = number % 100 / 10 == 1 ? 0 : number % 10;
  return fmt::format("{}{}", number, last == 1 ? "st" : last == 2 ? "nd" : last == 3 ? "rd" : "th");
}

// `hit` lists the indices along one dimension at which a marked element lies, in ascending order.
// It is empty for a pattern that chance would make.
std::string alongOneDimension(const std::vector<size_t>& hit, size_t extent,
                              const std::string& noun) {
  const size_t first = hit.front();
  const size_t last = hit.back();
  if (hit.size() == extent) return "";
  if (hit.size() == 1)
    return last + 1 == extent ? "the last " + noun : fmt::format("{} {}", noun, first);
  if (last - first + 1 == hit.size()) {
    return last + 1 == extent ? fmt::format("the last {} {}s, from {} on", hit.size(), noun, first)
                              : fmt::format("{}s {} to {}", noun, first, last);
  }
  size_t step = 0;
  for (const size_t index : hit) step = std::gcd(step, index - first);
  if (step > 1 && hit.size() > 2 && 2 * hit.size() > (last - first) / step + 1) {
    return fmt::format("every {} {} from {}{}", ordinal(step), noun, first,
                       last + step < extent ? fmt::format(" to {}", last) : "");
  }
  if (hit.size() <= 4) return fmt::format("{}s {}", noun, fmt::join(hit, ", "));
  return 4 * (last - first) < 3 * extent
             ? fmt::format("some of the {}s {} to {}", noun, first, last)
             : "";
}

}  // namespace

std::string whereText(const TensorShape& shape, const std::vector<bool>& marked) {
  const auto count = static_cast<size_t>(std::count(marked.begin(), marked.end(), true));
  if (count == 0 || count == marked.size()) return "";
  const size_t rank = shape.ndims();
  std::vector<std::string> parts;
  size_t inner = marked.size();
  for (size_t dim = 0; dim < rank; ++dim) {
    inner /= shape[dim];
    std::vector<bool> isHit(shape[dim]);
    for (size_t at = 0; at < marked.size(); ++at) {
      if (marked[at]) isHit[at / inner % shape[dim]] = true;
    }
    std::vector<size_t> hit;
    for (size_t index = 0; index < shape[dim]; ++index) {
      if (isHit[index]) hit.push_back(index);
    }
    const char* noun = rank == 1         ? "element"
                       : dim + 1 == rank ? "column"
                       : dim + 2 == rank ? "row"
                                         : "slice";
    const std::string part = alongOneDimension(hit, shape[dim], noun);
    if (!part.empty())
      parts.push_back(dim + 2 < rank ? fmt::format("{} of dimension {}", part, dim) : part);
  }
  if (parts.empty()) return count > 1 ? "; they are scattered" : "";
  return fmt::format("; {} in {}", count == 1 ? "it lies" : "they lie", fmt::join(parts, " and "));
}

}  // namespace paddle
