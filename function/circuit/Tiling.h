// The planner's second part: which wires each pass holds, and where it leaves them.
#pragma once

#include "paddle/function/circuit/Fusion.h"
#include "paddle/function/circuit/Plan.h"

namespace paddle {

struct Tile {
  uint64_t wires = 0;
  std::vector<const Step*> steps;
  /// Each wire's position in the index, before the pass and after it.
  std::vector<int> before;
  std::vector<int> after;
};

/// Wire w starts at position w, and ends at `home[w]`. A pass may store its wires in any order for
/// nothing, which is how swaps are undone.
std::vector<Tile> tileSteps(const std::vector<Step>& steps, const std::vector<int>& home,
                            const Geometry& geometry);

/// How widely to search, so that planning stays a small part of the time.
size_t searchBeam(int qubits);

}  // namespace paddle
