#pragma once

#include "paddle/function/circuit/run/CircuitRun.h"

namespace paddle {

/// Runs a plan of any geometry, a GPU's too.
void runPlanOnCpu(const Plan& plan, const CircuitRun& run, Workspace& workspace);
void runBackwardOnCpu(const Plan& plan, const CircuitRun& run, const Costates& costates,
                      Workspace& workspace);

}  // namespace paddle
