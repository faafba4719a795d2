#pragma once

#include "paddle/function/circuit/CircuitRun.h"

namespace paddle {

/// The CPU works on this many bits outside the tile at once, as the lanes of 64-byte vectors.
inline int cpuLaneBits(ValueType type, int qubits) {
  const int bits = type == VALUE_TYPE_COMPLEX64 ? 4 : 3;
  return qubits >= bits + 4 ? bits : 0;
}

/// Runs a plan of any geometry, a GPU's too.
void runPlanOnCpu(const Plan& plan, const CircuitRun& run, Workspace& workspace);

}  // namespace paddle
