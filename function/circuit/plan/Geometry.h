#pragma once

#include <cstddef>

namespace paddle {

/// What a device takes, in picoseconds for each amplitude of the state.
struct Costs {
  /// To read and write it once.
  double pass = 10;
  /// To change from one stage to the next.
  double stage = 1;
  double multiplyAdd = 0.06;
  /// The share of the shorter of a pass's traffic and its work that hides behind the longer.
  double overlap = 0;
  /// To read and write it in half lines, as a tile does that lacks the highest of the low bits. It
  /// is 0 for a device on which that never pays.
  double passInHalfLines = 0;
};

/// How hard the planner looks for a better plan.
struct Effort {
  /// How many sets of each size the search keeps, for a tile and for a block.
  size_t tileBeam = 1;
  size_t blockBeam = 1;
  /// Whether it makes alternative plans, and takes the cheapest.
  bool compares = false;
};

/// Wider beams than these gain nothing.
constexpr Effort kThorough = {4, 4, true};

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
  /// them. Those blocks then leave out the low bits, and flips run between the stages.
  bool direct;
  Costs costs = {};
  /// Whether it gains by a ScaledShearOp. A backward plan can have none, since its inner products
  /// need all amplitudes on one scale.
  bool scalesShears = false;
  /// Those of a PermutationPass's tile, at most the state's. With 0 there is no such pass.
  int permutationBits = 0;
};

}  // namespace paddle
