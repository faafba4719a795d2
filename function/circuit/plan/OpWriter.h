// The planner's last pass: turns scheduled steps into operations on blocks.
#pragma once

#include "paddle/function/circuit/plan/Blocking.h"
#include "paddle/function/circuit/plan/Plan.h"

namespace paddle {

/// Phases commute with each other and with controls, so each waits until a step targets one of its
/// wires, and then mostly rides along with that step. A one-qubit unitary is a real rotation
/// between two phases, and those wait too. That halves its arithmetic.
///
/// With `scalesShears`, a shear that another rotation follows on its wire leaves a real factor
/// waiting for that one. CZ with wires outside the block then go on waiting too, and only decide
/// which way it turns.
///
/// It gives a pass for each tile. A phase may wait from one to the next, but not beyond the last.
/// `numbers` holds the steps' matrices.
std::vector<TilePass> writeOps(const std::vector<BlockedTile>& tiles,
                               const std::vector<complex128>& numbers, bool scalesShears = false);

}  // namespace paddle
