#include "paddle/function/circuit/plan/Planner.h"

#include <numeric>

#include "paddle/function/circuit/plan/Blocking.h"
#include "paddle/function/circuit/plan/Fusion.h"
#include "paddle/function/circuit/plan/OpWriter.h"
#include "paddle/function/circuit/plan/Tiling.h"

namespace paddle {

Plan planCircuit(const Circuit& circuit, const Geometry& geometry) {
  FusedCircuit fused = fuse(circuit);
  Plan plan{circuit.qubits(), {}, std::move(fused.numbers), std::move(fused.angles)};
  std::vector<int> unmoved(plan.qubits);
  std::iota(unmoved.begin(), unmoved.end(), 0);
  for (FusedCircuit::Segment& segment : fused.segments) {
    // A wide gate finds each wire at its own position.
    const std::vector<int>& home = segment.wide ? unmoved : fused.finalQubit;
    std::vector<BlockedTile> blocked;
    for (Tile& tile : tileSteps(segment.steps, home, geometry))
      blocked.push_back(blockTile(std::move(tile), geometry));
    for (TilePass& pass : writeOps(blocked, plan.numbers))
      plan.passes.emplace_back(std::move(pass));
    if (segment.wide) plan.passes.push_back(std::move(*segment.wide));
  }
  return plan;
}

}  // namespace paddle
