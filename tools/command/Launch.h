// Whether mpirun started this program. Nothing of MPI starts otherwise.
#pragma once

#include <memory>
#include <string>

#include "paddle_like/ranks/Ranks.h"

namespace paddle {

/// "no" in a build without it.
std::string mpiVersion();

/// Starts MPI, if a launcher started this process.
void joinRanks();
/// Null unless `joinRanks` found a launcher.
const std::shared_ptr<Ranks>& launchedRanks();
/// Only rank 0 does.
bool printsResults();
/// Waits for all ranks, since a launcher kills the others once one has exited with an error.
void leaveRanks();

}  // namespace paddle
