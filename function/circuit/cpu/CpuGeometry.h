#pragma once

#include "paddle/function/circuit/plan/Geometry.h"
#include "paddle/math/ValueType.h"

namespace paddle {

/// This processor as the planner sees it, for states of this type and size.
Geometry cpuGeometry(ValueType type, int qubits);
/// For a state and its costate together.
Geometry cpuBackwardGeometry(ValueType type, int qubits);

}  // namespace paddle
