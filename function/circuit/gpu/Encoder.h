// Turns a pass into records for the GPU's kernel. It needs no CUDA.
#pragma once

#include "paddle/function/circuit/gpu/Records.h"
#include "paddle/function/circuit/gpu/Rounds.h"

namespace paddle {

/// One launch for a pass of the plan, or several if its records do not fit one. A thread block may
/// have `sharedBytes` of shared memory.
std::vector<GpuLaunch> encodePass(const Plan& plan, const TilePass& pass, ValueType type,
                                  size_t sharedBytes);

/// The same for a pass in complex128 as rounds, of which there is at least one. Their matrices are
/// added to `fragments`.
std::vector<GpuLaunch> encodeRounds(const Plan& plan, const TilePass& pass,
                                    const std::vector<Round>& rounds,
                                    std::vector<complex128>& fragments);

}  // namespace paddle
