// The planner's types as text, for logs, tests and docs/planner.md.
#pragma once

#include <string>

#include "paddle/function/circuit/plan/Blocking.h"
#include "paddle/function/circuit/plan/Fusion.h"

namespace paddle {

/// A line for each pass, as `paddle_like simulate` and the log show it.
std::string summarize(const Plan& plan);

// These give a line for each step or operation.
std::string describe(const FusedCircuit& fused);
std::string describe(const Tile& tile);
std::string describe(const BlockedTile& blocked);
/// It shows masks as positions, those within a block too.
std::string describe(const TilePass& pass);

}  // namespace paddle
