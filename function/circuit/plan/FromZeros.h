// What the planner makes of a state that starts as all zeros. Until a step targets a wire, every
// amplitude in which that wire is 1 is 0, so a pass can leave out the tiles that have it.
#pragma once

#include "paddle/function/circuit/plan/Fusion.h"

namespace paddle {

/// Removes the steps with a control that is still 0.
void dropIdleSteps(FusedCircuit& fused);

/// Picks a few wires among `candidates` on which the fewest steps depend.
uint64_t lateWiresOf(const std::vector<Step>& steps, uint64_t candidates);

/// Moves the steps that do not depend on those wires to the front, where they run on a small part
/// of the state. Returns how many they are.
size_t putOffWires(std::vector<Step>& steps, uint64_t late);

}  // namespace paddle
