// ApplyCircuit: applies a whole circuit in place, many gates in each pass over the state.
#pragma once

#include <functional>

#include "paddle/function/circuit/ops/PlannedCircuit.h"

namespace paddle {

struct CircuitProblem {
  CircuitRun run;
  PlannedCircuit* planned;
  const Array* state;
  bool fromZeros;
  PlannedCircuit* like = nullptr;

  /// Makes each state that of all zeros. `zeroAndOne` has those two numbers, in
  /// the states' type and place.
  void start(const Array& zeroAndOne) const;

  /// Between passes a state is scaled and its qubits are out of order. So if `work` throws after it
  /// has begun, as when a listener abandons the call, every amplitude becomes NaN.
  void runWholeOrSpoil(const std::function<void(CircuitRun&)>& work) const;
};

class CircuitOp {
 public:
  static const FunctionSchema& schema();
  void configure(const FuncConfig& config);
  CircuitProblem validate(const BufferArgs& inputs, const BufferArgs& outputs) const;

  static size_t ops(const CircuitProblem& problem);
  static void reference(const CircuitProblem& problem);
  static void cpu(const CircuitProblem& problem, Workspace& workspace);
  static void gpu(const CircuitProblem& problem, Workspace& workspace);
  static std::vector<Case> cases();

 private:
  CircuitKey circuit_;
  std::shared_ptr<PlannedCircuit> like_;
  bool fromZeros_ = false;
};

}  // namespace paddle
