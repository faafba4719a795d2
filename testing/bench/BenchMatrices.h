// The benchmarks' sparse matrices: uniform, powerlaw, stencil, heavy, where one row has half of
// the entries, and tiny.
#pragma once

#include <algorithm>
#include <map>
#include <numeric>

#include "paddle/math/Compare.h"
#include "paddle/math/Random.h"
#include "paddle/testing/bench/BenchFloor.h"

namespace paddle {

/// For float32 sums of thousands of terms, taken in another order.
inline Tolerance longSums() { return {1e-2, 1e-4, Tolerance::of(VALUE_TYPE_FLOAT).norm}; }

/// Of a product with two dense arrays like `dense`.
inline auto sparseRoofline(const SparseArray& matrix, const Array& dense) {
  return roofline(dense.place().type, matrix.offsets().bytes() + matrix.indices().bytes() +
                                          matrix.values().bytes() + 2 * dense.bytes());
}

constexpr size_t kBenchSide = size_t{1} << 20;

// Positions as row * kBenchSide + column.
inline std::vector<uint64_t> positionsOf(const std::string& kind, Random& random) {
  std::vector<uint64_t> positions;
  if (kind == "stencil") {
    for (uint64_t at = 0; at < 27 * kBenchSide; ++at) {
      const uint64_t row = at / 27;
      const uint64_t shift = (at % 3 - 1) + 128 * (at / 3 % 3 - 1) + 16384 * (at / 9 % 3 - 1);
      positions.push_back(row * kBenchSide + (row + shift) % kBenchSide);
    }
  } else {
    const auto draw = [&] {
      const double u = random.uniform(0, 1);
      return static_cast<uint64_t>(kBenchSide * (kind == "powerlaw" ? u * u * u * u : u));
    };
    for (size_t i = 0; i < (kind == "heavy" ? 1 : 16) * kBenchSide; ++i) {
      const uint64_t row = draw();
      positions.push_back(row * kBenchSide + draw());
      if (kind == "heavy") positions.push_back(7 * kBenchSide + i);
    }
  }
  std::sort(positions.begin(), positions.end());
  positions.erase(std::unique(positions.begin(), positions.end()), positions.end());
  return positions;
}

inline const SparseArray& benchmarkMatrix(const std::string& kind) {
  static std::map<std::string, SparseArray> made;
  if (made.count(kind) == 0 && kind == "tiny") {
    Random(1).fill(made.try_emplace(kind, VALUE_TYPE_FLOAT, 64, 64, 320, FLOAT_VALUE, SPARSE_CSR)
                       .first->second);
  } else if (made.count(kind) == 0) {
    Random random(1);
    const std::vector<uint64_t> positions = positionsOf(kind, random);
    const SparseArray matrix(VALUE_TYPE_FLOAT, kBenchSide, kBenchSide, positions.size(),
                             FLOAT_VALUE, SPARSE_CSR);
    int* offsets = matrix.rows();
    int* cols = matrix.cols();
    for (size_t i = 0; i < positions.size(); ++i) {
      ++offsets[positions[i] / kBenchSide + 1];
      cols[i] = static_cast<int>(positions[i] % kBenchSide);
    }
    std::partial_sum(offsets, offsets + kBenchSide + 1, offsets);
    random.fill(matrix.values());
    made.emplace(kind, matrix);
  }
  return made.at(kind);
}

}  // namespace paddle
