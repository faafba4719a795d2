// ReducedDensity: the density matrix of some qubits of a state.
#pragma once

#include "paddle/function/measure/MeasureOps.h"

namespace paddle {

/// Stride 1 of the states' batch leads from one matrix to the next.
struct DensityProblem : States {
  std::vector<int> kept;
  const Array* out = nullptr;
};

class ReducedDensityOp {
 public:
  static const FunctionSchema& schema();
  void configure(const FuncConfig& config) { qubits_ = qubitsIn(config); }
  DensityProblem validate(const BufferArgs& inputs, const BufferArgs& outputs) const;

  static size_t ops(const DensityProblem& problem);
  static void reference(const DensityProblem& problem);
  static void cpu(const DensityProblem& problem, Workspace& workspace);
  static void gpu(const DensityProblem& problem, Workspace& workspace);
  static std::vector<Case> cases();

 private:
  std::vector<int> qubits_;
};

}  // namespace paddle
