#pragma once

#include <ostream>

#include "paddle/math/Array.h"
#include "paddle_like/simulator/Team.h"

namespace paddle {

/// Writes the ranks' pieces as one .npy vector. They pass through a small buffer to rank 0, which
/// alone needs a stream, so the ranks need not share a file system.
void writeState(std::ostream* stream, const Array& state, const Team& team);

}  // namespace paddle
