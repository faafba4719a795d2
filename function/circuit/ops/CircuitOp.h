// ApplyCircuit: applies a whole circuit in place, many gates in each pass over the state.
#pragma once

#include <functional>

#include "paddle/function/circuit/gpu/CircuitGpu.h"
#include "paddle/function/circuit/plan/Geometry.h"
#include "paddle/function/circuit/run/CircuitRun.h"

namespace paddle {

/// A circuit with its plans. They are made at first use, one for each value type and start.
struct PlannedCircuit {
  Circuit circuit;
  std::map<std::pair<ValueType, bool>, Plan> plans;
  std::map<std::pair<const Plan*, int>, std::shared_ptr<const GpuProgram>> programsByGpu;

  const Plan& plan(ValueType type, bool fromZeros, Geometry (*geometry)(ValueType, int));
};

struct CircuitProblem {
  CircuitRun run;
  PlannedCircuit* planned;
  const Array* state;
  bool fromZeros;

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
  void takeCircuit(const FuncConfig& config);
  void switchTo(const Circuit& circuit);

  bool fromZeros_ = false;
  std::optional<std::string> text_;
  std::shared_ptr<PlannedCircuit> planned_;
  /// By identity, the earlier circuits of which the caller still has a copy, and so may give again.
  std::map<const void*, std::shared_ptr<PlannedCircuit>> earlier_;
  size_t pruneAt_ = 1;
};

}  // namespace paddle
