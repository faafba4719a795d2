// The planner's third pass: which wires each pass over the state holds, and where it leaves them.
#pragma once

#include <vector>

#include "paddle/function/circuit/plan/Geometry.h"
#include "paddle/function/circuit/plan/Step.h"

namespace paddle {

/// How many steps the search for a tile looks ahead.
constexpr size_t kTileWindow = 4096;

/// What one pass over the state is to do.
struct Tile {
  /// As many as the geometry's tile has bits. They include every step's targets.
  uint64_t wires = 0;
  /// In an order in which they may run. They point into the list that `tileSteps` was given.
  std::vector<const Step*> steps;
  /// Each wire's position in the index, before the pass and after it.
  std::vector<int> before;
  std::vector<int> after;
  /// Wires outside it that are still 0.
  uint64_t zeros = 0;
};

/// Wire w starts at position w, and ends at `home[w]`. A pass may store its wires in any order for
/// nothing, which is how swaps are undone. The first `early` steps are tiled before any other.
std::vector<Tile> tileSteps(const std::vector<Step>& steps, const std::vector<int>& home,
                            const Geometry& geometry, const Effort& effort = {}, size_t early = 0);
/// The same, for wires that start at these positions.
std::vector<Tile> tileStepsFrom(const std::vector<int>& start,
                                const std::vector<const Step*>& steps, const std::vector<int>& home,
                                const Geometry& geometry, const Effort& effort, size_t early = 0);

}  // namespace paddle
