// LU in vector code, by one thread, for matrices that stay in its caches.
#pragma once

#include "paddle/function/lu/LuRun.h"

namespace paddle {

size_t stripScratchBytes(const LuRun& run);
void solveInStrips(const LuRun& run, void* scratch);

}  // namespace paddle
