// Whether mpirun started this program. Nothing of MPI starts otherwise.
#pragma once

#include <memory>
#include <string>

#include "paddle_like/simulator/Ranks.h"

namespace paddle {

/// "no" in a build without it.
std::string mpiVersion();

/// Starts MPI, if a launcher started this process. Throws if it started several that MPI cannot
/// join.
void joinRanks();
/// Null unless `joinRanks` found a launcher.
const std::shared_ptr<Ranks>& launchedRanks();
/// All ranks call it inside `Team::together`. Ranks that were asked for different things would take
/// different steps, and wait for each other for ever.
void requireSameOnAllRanks(const std::string& what, const std::string& value);
/// Only rank 0 does.
bool printsResults();
/// Waits for all ranks, since a launcher kills the others once one has exited with an error.
void leaveRanks();

}  // namespace paddle
