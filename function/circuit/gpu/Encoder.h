// Turns a pass into records for the GPU's kernel. It needs no CUDA.
#pragma once

#include "paddle/function/circuit/gpu/Records.h"
#include "paddle/function/circuit/plan/Plan.h"

namespace paddle {

/// One launch for a pass of the plan, or several if its records do not fit one.
std::vector<GpuLaunch> encodePass(const Plan& plan, const TilePass& pass, ValueType type);

}  // namespace paddle
