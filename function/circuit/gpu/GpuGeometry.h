#pragma once

#include "paddle/function/circuit/plan/Geometry.h"
#include "paddle/math/ValueType.h"

namespace paddle {

/// The GPU's kernel as the planner sees it, for states of this type and size. It needs no CUDA.
Geometry gpuGeometry(ValueType type, int qubits);
/// For a state and its costate together.
Geometry gpuBackwardGeometry(ValueType type, int qubits);

}  // namespace paddle
