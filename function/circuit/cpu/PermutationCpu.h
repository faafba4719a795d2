#pragma once

#include "paddle/function/circuit/run/CircuitRun.h"

namespace paddle {

void permuteOnCpu(const PermutationPass& pass, const CircuitRun& run, int qubits,
                  Workspace& workspace);

}  // namespace paddle
