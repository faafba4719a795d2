#include "paddle/math/Random.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "paddle/math/base/Fail.h"

namespace paddle {
namespace {

template <class Part>
Part draw(Random& random, double low, double high) {
  if constexpr (std::is_integral_v<Part>) {
    // The part of the range that the type holds, or else the type's nearest value.
    const double least = std::numeric_limits<Part>::lowest();
    const double end = std::ldexp(1, std::numeric_limits<Part>::digits);
    const double value = random.uniform(std::clamp(low, least, end), std::clamp(high, least, end));
    return value < end ? static_cast<Part>(std::floor(value)) : std::numeric_limits<Part>::max();
  } else {
    // Rounding to a narrower type can land on `high`.
    const auto value = static_cast<Part>(random.uniform(low, high));
    return value < high ? value : static_cast<Part>(low);
  }
}

}  // namespace

Random& Random::ofThread() {
  thread_local Random random(1);
  return random;
}

double Random::uniform(double low, double high) {
  return low + (high - low) * 0x1p-53 * static_cast<double>(engine_() >> 11);
}

std::vector<int> Random::permutation(int count) {
  std::vector<int> order(count);
  std::iota(order.begin(), order.end(), 0);
  for (size_t i = order.size(); i > 1; --i) std::swap(order[i - 1], order[below(i)]);
  return order;
}

void Random::fill(const Array& array, double low, double high) {
  array.copyFrom(this->array(array.valueType(), array.shape(), low, high));
}

Array Random::array(ValueType type, const TensorShape& shape, double low, double high) {
  Array result(type, shape);
  visitType(type, [&](auto zero) {
    using Part = PartOf<decltype(zero)>;
    std::generate_n(static_cast<Part*>(result.data()), result.bytes() / sizeof(Part),
                    [&] { return draw<Part>(*this, low, high); });
  });
  return result;
}

void Random::fill(const SparseArray& matrix, double low, double high) {
  const size_t lines = matrix.offsets().size() - 1;
  const size_t nnz = matrix.nnz();
  if (nnz > matrix.shape().getElements()) {
    fail("{} has more entries than positions", matrix.toString());
  }
  const size_t length = matrix.shape()[matrix.format() == SPARSE_CSR ? 1 : 0];
  std::vector<int> offsets = {0};
  std::vector<int> indices;
  indices.reserve(nnz);
  for (size_t line = 0; line < lines; ++line) {
    // Floyd's sampling: one draw for each entry, however full the line.
    std::set<int> chosen;
    const size_t count = (line + 1) * nnz / lines - indices.size();
    for (size_t top = length - count; top < length; ++top) {
      if (!chosen.insert(static_cast<int>(below(top + 1))).second) {
        chosen.insert(static_cast<int>(top));
      }
    }
    indices.insert(indices.end(), chosen.begin(), chosen.end());
    offsets.push_back(static_cast<int>(indices.size()));
  }
  matrix.patternChanged();
  matrix.offsets().copyFrom(Array::view(offsets.data(), {offsets.size()}));
  matrix.indices().copyFrom(Array::view(indices.data(), {indices.size()}));
  if (matrix.valueKind() == FLOAT_VALUE) fill(matrix.values(), low, high);
}

}  // namespace paddle
