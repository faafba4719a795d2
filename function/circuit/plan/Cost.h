// How long a plan takes, by which the planner compares its alternatives.
#pragma once

#include "paddle/function/circuit/plan/Fusion.h"
#include "paddle/function/circuit/plan/Geometry.h"
#include "paddle/function/circuit/plan/Plan.h"

namespace paddle {

/// The picoseconds for each amplitude that a pass takes apart from reading and writing the state.
double workOf(const TilePass& pass, const Costs& costs);

/// For one state. A gate with a pass of its own counts as one plain pass, since all plans have it.
double estimatedSeconds(const Plan& plan, const Geometry& geometry);

/// In the units of Costs, with its traffic.
double costOf(const PermutationPass& pass, const Costs& costs);

/// A rough count of multiply-adds for each amplitude, which needs no plan.
double workOf(const FusedCircuit& fused);

}  // namespace paddle
