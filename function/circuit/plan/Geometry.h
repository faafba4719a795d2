#pragma once

namespace paddle {

/// All that the planner knows of a device. Each back end makes its own, for a type and a size of
/// state. Sizes are in bits of an amplitude's index: a tile has 2^tileBits indices. A tile must
/// have two bits beside the low ones, unless it is the whole state.
struct Geometry {
  /// Shared memory on a GPU, and the second cache on a CPU.
  int tileBits;
  /// Registers on a GPU, and the first cache on a CPU.
  int blockBits;
  /// The lowest bits are in every tile, so that memory is read in whole lines.
  int lowBits;
  /// Whether a pass's first stage loads its blocks straight from the state and its last stores
  /// them. Those blocks then leave out the low bits.
  bool direct;
};

}  // namespace paddle
