#pragma once

#include "paddle/function/circuit/Plan.h"
#include "paddle/function/gates/GateOp.h"

namespace paddle {

/// The states and parameter sets of one call. Stride 1 of the batch leads to a state's set.
struct CircuitRun : States {
  /// Null if the circuit has none.
  const Array* parameters = nullptr;
  /// How far `parameters` is advanced for the first state.
  int64_t firstSet = 0;
  /// If it is not null, it is set once a state has changed.
  bool* begun = nullptr;

  void noteBegun() const {
    if (begun != nullptr) *begun = true;
  }
  const double* parameterAddress(const LoopOffsets& item, int index) const {
    return static_cast<const double*>(parameters->data()) + firstSet + item[1] +
           index * parameters->strides().back();
  }
  double parameter(const LoopOffsets& item, int index) const {
    return *parameterAddress(item, index);
  }
  /// Whether all states have the same set.
  bool sharesParameters() const {
    return std::all_of(batch.begin(), batch.end(),
                       [](const Loop& loop) { return loop.strides[1] == 0; });
  }

  /// The evenly spaced states that `forEachRun` gives.
  CircuitRun part(const Loop& states, const LoopOffsets& offsets) const {
    CircuitRun result = *this;
    result.state =
        static_cast<char*>(state) + offsets[0] * static_cast<int64_t>(sizeOfValuType(type));
    result.batch = {states};
    result.firstSet += offsets[1];
    return result;
  }

  /// A matrix gate on these states. `numbers` is its matrix, in the states' type.
  GateProblem gateProblem(const CircuitGate& gate, const void* numbers) const {
    GateProblem problem{*this, GateKind::kMatrix};
    for (const int target : gate.targets) problem.targets[problem.targetCount++] = target;
    problem.controlMask = gate.controls;
    problem.numbers = {numbers, false, static_cast<int>(gate.matrix.size()), 0, 1};
    return problem;
  }

  /// Runs a pass that is one wide gate. A matrix goes to `GateOp::cpu` or `GateOp::gpu`.
  template <class T>
  void applyWide(const CircuitGate& gate, void (*apply)(const GateProblem&, Workspace&),
                 Workspace& workspace) const {
    if (gate.kind == CircuitGate::kEvolution) return evolve(gate, workspace);
    const std::vector<T> numbers(gate.matrix.begin(), gate.matrix.end());
    const Workspace::Reuse reuse(workspace);
    apply(gateProblem(gate, numbers.data()), workspace);
  }

 private:
  void evolve(const CircuitGate& gate, Workspace& workspace) const;
};

}  // namespace paddle
