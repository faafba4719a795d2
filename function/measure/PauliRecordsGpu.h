// A pass of Expectation as records for the GPU. In each stage a thread holds 16 elements of the
// tile, chosen so that every term of the stage pairs them among themselves.
#pragma once

#include "paddle/function/measure/Observables.h"
#include "paddle/math/Array.h"

namespace paddle {

constexpr int kPauliOwnBits = 4;
constexpr int kPauliThreadBits = PauliPass::kMaxTileBits - kPauliOwnBits;

/// A thread's elements are the exclusive or of these, for the bits of its number and their own.
struct alignas(16) PauliStage {
  unsigned ofThreadBit[kPauliThreadBits];
  unsigned ofOwnBit[kPauliOwnBits];
  /// A bit for each code that its groups have. They come in that order.
  unsigned codes;
};

/// Adds up eight numbers that a thread makes from its elements, each with its sign, and multiplies
/// that by the sum of some terms' weights.
struct alignas(16) PauliGroup {
  /// The eight are the real parts of the products of elements that differ in the bit `code`, then
  /// their imaginary parts, and then the sums or the differences of weights across the highest bit.
  static constexpr int kImaginary = kPauliOwnBits;
  static constexpr int kSums = 2 * kPauliOwnBits;
  static constexpr int kDifferences = kSums + 1;

  /// A mask of the place among the eight.
  unsigned signs;
  int slot;
  unsigned terms;
  /// Of its stage and code.
  int last;
};

struct alignas(16) PauliWeight {
  double value;
  /// A mask of the thread's number, and above `kPauliThreadBits` of the tile's.
  uint64_t signs;
};

struct PauliRecords {
  explicit PauliRecords(const PauliPass& pass);

  /// A tile that is too small for one warp is repeated.
  int threadBits;
  size_t stageCount = 0;
  /// On the current GPU.
  Array stages;
  Array groups;
  Array weights;
  Array targets;
};

}  // namespace paddle
