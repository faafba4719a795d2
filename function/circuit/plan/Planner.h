// The planner, as a pipeline. docs/planner.md follows a circuit through it.
//
//   Circuit --fuse--> Steps --tileSteps--> Tiles --blockTile--> BlockedTiles --writeOps--> Plan
#pragma once

#include "paddle/function/circuit/plan/Geometry.h"
#include "paddle/function/circuit/plan/Plan.h"

namespace paddle {

/// The plan depends on nothing else, and serves any values of the circuit's parameters.
Plan planCircuit(const Circuit& circuit, const Geometry& geometry);

}  // namespace paddle
