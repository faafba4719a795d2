// What goes into a run and comes out of it, made the same on every rank.
#pragma once

#include "paddle_like/simulator/Simulator.h"
#include "paddle_like/simulator/Team.h"

namespace paddle {

/// Ranks that read different files, say, would wait for each other for ever.
void requireSameJob(const Team& team, const Program& program, const SimulatorOptions& options);

/// Gives all ranks rank 0's result, without its state.
void shareResult(const Team& team, SimulationResult& result);

}  // namespace paddle
