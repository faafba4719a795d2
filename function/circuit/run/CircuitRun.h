// What the two back ends share: a call's states, and how a wide matrix runs on them.
#pragma once

#include <algorithm>

#include "paddle/function/circuit/plan/Plan.h"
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
  template <class T>
  GateProblem gateProblem(const std::vector<int>& targets, uint64_t controls,
                          const std::vector<T>& numbers) const {
    GateProblem problem{*this, GateKind::kMatrix};
    for (const int target : targets) problem.targets[problem.targetCount++] = target;
    problem.controlMask = controls;
    problem.numbers = {numbers.data(), false, static_cast<int>(numbers.size()), 0, 1};
    return problem;
  }

  /// `apply` is `GateOp::cpu` or `GateOp::gpu`, and T is the states' type.
  template <class T>
  void applyMatrix(const MatrixPass& pass, void (*apply)(const GateProblem&, Workspace&),
                   Workspace& workspace) const {
    const std::vector<T> numbers(pass.matrix.entries.begin(), pass.matrix.entries.end());
    const Workspace::Reuse reuse(workspace);
    apply(gateProblem(pass.targets, pass.controls, numbers), workspace);
  }
};

/// What a backward plan takes beside its states, which must be one evenly spaced run.
struct Costates {
  /// Laid out as the states are.
  void* first;
  /// Gets the inner product at each of the plan's angles, in a row for each state.
  double* products;
  int64_t rowStride;
};

/// Calls `visit(run)` for the states, and again for the costates if there are any.
template <class Visit>
void forBoth(CircuitRun run, const Costates* costates, const Visit& visit) {
  visit(run);
  if (costates == nullptr) return;
  run.state = costates->first;
  visit(run);
}

}  // namespace paddle
