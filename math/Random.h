// Seeded random data for tests and examples. A seed gives the same numbers on every platform.
#pragma once

#include <cstdint>
#include <random>

#include "paddle/math/SparseArray.h"

namespace paddle {

/// A generator of numbers, arrays and sparse patterns, for one thread at a time.
class Random {
 public:
  /// Equal seeds give equal sequences.
  explicit Random(uint64_t seed) : engine_(seed) {}
  /// The calling thread's generator, which starts from the seed 1.
  static Random& ofThread();

  /// Uniform on [low, high).
  double uniform(double low, double high);
  /// Uniform on 0 to `count - 1`. The count must be positive.
  size_t below(size_t count) { return engine_() % count; }

  /// The numbers below `count`, in random order.
  std::vector<int> permutation(int count);

  /// Fills an array in any place and layout from [low, high), each part of a complex number
  /// on its own. Integer types round down.
  void fill(const Array& array, double low = -1, double high = 1);
  /// A new host array, filled so.
  Array array(ValueType type, const TensorShape& shape, double low = -1, double high = 1);
  /// Makes the pattern as well: entries spread evenly over the lines, at distinct ascending
  /// indices.
  void fill(const SparseArray& matrix, double low = -1, double high = 1);

 private:
  std::mt19937_64 engine_;
};

}  // namespace paddle
