// The GPU's three ways to run an LU function.
#pragma once

#include "paddle/function/lu/LuRun.h"
#include "paddle/math/Workspace.h"

namespace paddle {

constexpr int kMostRowsInRegisters = 32;
constexpr int kMostRowsInPanels = 4096;

/// One kernel, in which a warp or a part of one takes a matrix.
void solveInRegisters(const LuRun& run);
/// A thread block factors a matrix, and then a warp takes a few right-hand sides.
void solveByPanels(const LuRun& run, Workspace& workspace);
/// cuSOLVER and cuBLAS take one matrix after another.
void solveWithCusolver(const LuRun& run, Workspace& workspace);

}  // namespace paddle
