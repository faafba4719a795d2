// Contractions on buffers of known shape. Binding an expression gives one step for each statement,
// and lowering turns those into steps of at most two inputs.
#pragma once

#include <cstdint>
#include <vector>

#include "paddle/math/Array.h"

namespace paddle::contract {

struct Buffer {
  std::vector<size_t> dims;
  Strides strides;
  /// Counts the call's inputs and then its outputs. -1 is for an intermediate result.
  int argument = -1;
  /// Whether the caller needs what is written there.
  bool kept = false;

  size_t size() const;
};

/// A row-major intermediate. Throws if no memory could hold it.
Buffer intermediate(const std::vector<size_t>& dims);

struct Access {
  int buffer = 0;
  /// The step's index in each dimension, or -1 where the extent is 1.
  std::vector<int> indices;
  /// For a factor of a product of two. Only the GPU's kernels and the BLAS can take one.
  bool conj = false;

  uint64_t mask() const;
  /// Whether two dimensions have the same index.
  bool isDiagonal() const;
  /// How far one step of the index moves, in a buffer with these strides.
  int64_t strideOf(int index, const Strides& strides) const;
};

/// The output gets `scale` times the inputs' product, summed over the indices that it lacks.
struct Step {
  /// Of each index. There are at most 64, and a step need not use them all.
  std::vector<size_t> extents;
  Access output;
  std::vector<Access> inputs;
  double scale = 1;
  bool accumulate = false;

  uint64_t inputMask() const;
  uint64_t sumMask() const { return inputMask() & ~output.mask(); }
  /// The product of some indices' extents.
  double volume(uint64_t mask) const;
  /// The least of M, N and K, if the step is taken as matrix products. 1 unless it has two inputs.
  double leastSide() const;
};

/// A step without inputs that assigns every element of a buffer.
Step stepOverAll(int buffer, const std::vector<size_t>& dims);

/// Pointers to the output of a Step, const or not, and then to its inputs.
template <class AnyStep>
auto operandsOf(AnyStep& step) {
  std::vector all = {&step.output};
  for (auto& input : step.inputs) all.push_back(&input);
  return all;
}

/// The steps run in order, and each sees what those before it wrote.
struct Program {
  ValueType type = VALUE_TYPE_DOUBLE;
  std::vector<Buffer> buffers;
  std::vector<Step> steps;
};

}  // namespace paddle::contract
