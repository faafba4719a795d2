// cuSOLVER's two QR routines, on one compact column-major matrix.
#pragma once

#include "paddle/math/Workspace.h"

namespace paddle {

void factorWithCusolver(ValueType type, void* a, int m, int n, void* tau, Workspace& workspace);
void formQWithCusolver(ValueType type, void* a, int m, int k, const void* tau,
                       Workspace& workspace);

}  // namespace paddle
