// What can be asked of a state. Sums are in double precision, and in a fixed order on each device.
#pragma once

#include "paddle/function/Schema.h"
#include "paddle/function/gates/States.h"
#include "paddle/math/Workspace.h"
#include "paddle/math/base/HostDevice.h"

namespace paddle {

/// The key `qubits`, which must name distinct ones.
std::vector<int> qubitsIn(const FuncConfig& config);
/// As `statesOf`, but it also throws unless the states have all of `qubits`.
States statesWith(const BufferArg& state, const char* role, uint64_t qubits);

/// The last dimension of a function's output. Stride 1 of the states' batch walks the others.
struct ResultRow {
  void* data = nullptr;
  size_t size = 0;
  int64_t stride = 0;
};

/// Sums |amplitude|^2 over the indices that have `fixedValue` in `fixedMask`, for each value of
/// the `kept` bits.
struct MarginalProblem : States {
  ResultRow out;
  std::vector<int> kept;
  uint64_t fixedMask = 0;
  uint64_t fixedValue = 0;
  /// Takes the largest instead of the sum.
  bool largest = false;
};

/// A NaN wins, as it does in a sum.
PADDLE_HOST_DEVICE inline double joinWeights(bool largest, double a, double b) {
  return !largest ? a + b : a < b ? b : a >= b ? a : a + b;
}

class ProbabilitiesOp {
 public:
  static const FunctionSchema& schema();
  void configure(const FuncConfig& config);
  MarginalProblem validate(const BufferArgs& inputs, const BufferArgs& outputs) const;

  static size_t ops(const States& states);
  static void reference(const MarginalProblem& problem);
  static void cpu(const MarginalProblem& problem, Workspace& workspace);
  static void gpu(const MarginalProblem& problem, Workspace& workspace);
  static std::vector<Case> cases();

 private:
  std::vector<int> qubits_;
  bool largest_ = false;
};

struct CollapseProblem : States {
  uint64_t mask = 0;
  uint64_t value = 0;
  bool normalize = true;

  /// The sum that gives each state's remaining weight, in the order of the states.
  MarginalProblem weights(Workspace& workspace) const;
};

class CollapseOp {
 public:
  static const FunctionSchema& schema();
  void configure(const FuncConfig& config);
  CollapseProblem validate(const BufferArgs& inputs, const BufferArgs& outputs) const;

  static size_t ops(const States& states) { return 2 * ProbabilitiesOp::ops(states); }
  static void reference(const CollapseProblem& problem);
  static void cpu(const CollapseProblem& problem, Workspace& workspace);
  static void gpu(const CollapseProblem& problem, Workspace& workspace);
  static std::vector<Case> cases();

 private:
  std::vector<int> qubits_;
  uint64_t result_ = 0;
  bool normalize_ = true;
};

struct SampleProblem : States {
  ResultRow out;
  std::vector<int> kept;
  uint64_t seed = 0;
};

class SampleOp {
 public:
  static const FunctionSchema& schema();
  void configure(const FuncConfig& config);
  SampleProblem validate(const BufferArgs& inputs, const BufferArgs& outputs) const;

  static size_t ops(const States& states) { return ProbabilitiesOp::ops(states); }
  static void reference(const SampleProblem& problem);
  static void cpu(const SampleProblem& problem, Workspace& workspace);
  static void gpu(const SampleProblem& problem, Workspace& workspace);
  static std::vector<Case> cases();

 private:
  size_t shots_ = 0;
  uint64_t seed_ = 0;
  std::optional<std::vector<int>> qubits_;
};

class Observables;

struct ExpectationProblem : States {
  ResultRow out;
  Observables* observables = nullptr;
};

class ExpectationOp {
 public:
  static const FunctionSchema& schema();
  void configure(const FuncConfig& config);
  ExpectationProblem validate(const BufferArgs& inputs, const BufferArgs& outputs) const;

  static size_t ops(const ExpectationProblem& problem);
  static void reference(const ExpectationProblem& problem);
  static void cpu(const ExpectationProblem& problem, Workspace& workspace);
  static void gpu(const ExpectationProblem& problem, Workspace& workspace);
  static std::vector<Case> cases();

 private:
  std::shared_ptr<Observables> observables_;
};

}  // namespace paddle
