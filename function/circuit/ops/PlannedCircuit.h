// A function's circuit, and the plans that it has made for it.
#pragma once

#include <map>

#include "paddle/function/Schema.h"
#include "paddle/function/circuit/gpu/CircuitGpu.h"
#include "paddle/function/circuit/plan/Backward.h"
#include "paddle/function/circuit/plan/Outline.h"

namespace paddle {

using GeometryOf = Geometry (*)(ValueType type, int qubits);

/// A circuit with its plans, each of which is made at first use. It serves one kind of device.
class PlannedCircuit {
 public:
  explicit PlannedCircuit(Circuit own, std::optional<Effort> effort = {})
      : circuit(std::move(own)), effort_(effort) {}

  /// If it is yet to be made, it follows the outline of `like`, if that is given.
  const Plan& plan(ValueType type, bool fromZeros, GeometryOf geometry,
                   PlannedCircuit* like = nullptr);
  const BackwardPlan& backward(ValueType type, GeometryOf geometry);
  /// The `early` gates of a backward plan.
  PlannedCircuit& earlyOf(const BackwardPlan& plan);
  /// The circuit without its global phases, for training.
  PlannedCircuit& phaseless();

  /// One of the plans above, for the current GPU. These are defined only in a build with CUDA.
  const GpuProgram& programOf(const Plan& plan, ValueType type, Workspace& workspace);
  /// The first five members of a ChainRule, on the current GPU.
  const std::vector<Array>& tablesOf(const BackwardPlan& plan, Workspace& workspace);

  const Circuit circuit;

 private:
  const Outline& outline(ValueType type, bool fromZeros, GeometryOf geometry);

  std::optional<Effort> effort_;
  std::map<std::pair<ValueType, bool>, Outline> outlines_;
  std::map<std::pair<ValueType, bool>, Plan> plans_;
  std::map<ValueType, BackwardPlan> backward_;
  std::unique_ptr<PlannedCircuit> early_;
  std::unique_ptr<PlannedCircuit> phaseless_;
  /// By the plan's address and the GPU's number.
  std::map<std::pair<const Plan*, int>, std::shared_ptr<const GpuProgram>> programs_;
  std::map<std::pair<const BackwardPlan*, int>, std::shared_ptr<const std::vector<Array>>> tables_;
};

/// The keys `circuit` and `qasm`.
class CircuitKey {
 public:
  static std::vector<KeySchema> keys();
  static Circuit circuitIn(const FuncConfig& config);

  void take(const FuncConfig& config);
  PlannedCircuit& planned() const { return *planned_; }
  /// For any circuit. Its plans are kept as those of the key's are.
  std::shared_ptr<PlannedCircuit> plannedOf(const Circuit& circuit);

 private:
  std::optional<std::string> text_;
  std::shared_ptr<PlannedCircuit> planned_;
  /// By identity, the circuits of which the caller still has a copy, and so may give again.
  std::map<const void*, std::shared_ptr<PlannedCircuit>> kept_;
  size_t pruneAt_ = 1;
};

/// The floating-point operations on one state, as if the gates ran one by one.
size_t operationsOf(const Circuit& circuit);

/// A contiguous copy of the host's parameters on the GPU. The caller may change its own at once.
Array uploadParameters(const Array& parameters, Workspace& workspace);

}  // namespace paddle
