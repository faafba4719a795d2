#pragma once

#include "paddle/function/mul/MulOp.h"

namespace paddle {

/// A dense product in float16 or bfloat16: it runs in float32 copies, and rounds once at the end.
void multiplyHalves(const MulProblem& problem, Workspace& workspace);

}  // namespace paddle
