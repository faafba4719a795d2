#pragma once

#include "paddle/function/circuit/run/CircuitRun.h"

namespace paddle {

void evolveOnCpu(const EvolutionPass& pass, const CircuitRun& run, Workspace& workspace);

}  // namespace paddle
