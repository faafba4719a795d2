#pragma once

#include "paddle/function/circuit/Program.h"
#include "paddle/function/circuit/plan/Geometry.h"

namespace paddle {

/// The passes, exchanges and bytes of each stage, and their totals. `geometry` is that of one
/// piece.
std::string describeSplit(const Program& program, int ranks, ValueType type,
                          const Geometry& geometry);

}  // namespace paddle
