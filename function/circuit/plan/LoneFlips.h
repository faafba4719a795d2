// An X needs its wire in a tile, which an outline has only where other steps target that wire.
#pragma once

#include "paddle/function/circuit/plan/Fusion.h"

namespace paddle {

/// Moves each X or Y without controls to the last step before it that targets its wire, or else to
/// the first after it, or else to the end. The steps that it passes then ask for a 0 on that wire.
void attachLoneFlips(FusedCircuit& fused);

}  // namespace paddle
