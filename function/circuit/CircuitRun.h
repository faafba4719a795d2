#pragma once

#include "paddle/function/circuit/Plan.h"
#include "paddle/function/gates/GateOp.h"

namespace paddle {

/// The states and parameter sets of one call. Stride 1 of the batch leads to a state's set.
struct CircuitRun : States {
  /// Null if the circuit has none.
  const Array* parameters = nullptr;

  double parameter(const LoopOffsets& item, int index) const {
    return static_cast<const double*>(
        parameters->data())[item[1] + index * parameters->strides().back()];
  }

  /// A matrix gate on these states. `numbers` is its matrix, in the states' type.
  GateProblem gateProblem(const CircuitGate& gate, const void* numbers) const {
    GateProblem problem{*this, GateKind::kMatrix};
    for (const int target : gate.targets) problem.targets[problem.targetCount++] = target;
    problem.controlMask = gate.controls;
    problem.numbers = {numbers, false, static_cast<int>(gate.matrix.size()), 0, 1};
    return problem;
  }

  /// Runs a pass that is one wide gate, with `GateOp::cpu` or `GateOp::gpu`.
  template <class T>
  void applyWide(const CircuitGate& gate, void (*apply)(const GateProblem&, Workspace&),
                 Workspace& workspace) const {
    const std::vector<T> numbers(gate.matrix.begin(), gate.matrix.end());
    const Workspace::Reuse reuse(workspace);
    apply(gateProblem(gate, numbers.data()), workspace);
  }
};

}  // namespace paddle
