// Runs a Simulator on the ranks of an MPI communicator. It needs the target paddle_like::mpi.
#pragma once

#include <mpi.h>

#include <memory>

#include "paddle_like/simulator/Ranks.h"

namespace paddle {

/// The value for SimulatorOptions::ranks. All ranks of the communicator call it, after MPI_Init. It
/// works on a duplicate, so its messages never meet the caller's.
std::shared_ptr<Ranks> mpiRanks(MPI_Comm communicator);

}  // namespace paddle
