// CircuitExpectation, CircuitGradient and CircuitBackward: a circuit's observables as functions of
// its parameters, and their derivatives by the adjoint method. The states are scratch memory.
#pragma once

#include "paddle/function/circuit/ops/PlannedCircuit.h"
#include "paddle/function/measure/MeasureOps.h"
#include "paddle/function/measure/ObservableProduct.h"

namespace paddle {

struct ChainRule;

enum class GradientKind { kExpectation, kGradient, kBackward };

/// An argument as one row for each item of a call. It repeats rows where it is broadcast.
struct ItemRows {
  /// Null if the call has no such argument.
  const Array* array = nullptr;
  /// Stride 0 leads from one item's row to the next.
  Loops items;
  /// Stride 0 leads along a row.
  Loop row;

  explicit operator bool() const { return array != nullptr; }
  Array at(size_t item) const {
    const auto bytes = static_cast<int64_t>(sizeOfValuType(array->valueType()));
    return Array::view(static_cast<char*>(array->data()) + loopOffsets(items, item)[0] * bytes,
                       array->valueType(), {row.extent}, {row.strides[0]});
  }
  /// A copy, widened to T.
  template <class T>
  std::vector<T> read(size_t item) const {
    if (row.extent == 0) return {};
    return at(item).convert(DataType<T>::value).template toVector<T>();
  }
};

/// An item is one state's way through the circuit: one for each set of parameters, and in
/// CircuitGradient one for each observable of each set.
struct GradientProblem {
  GradientKind kind;
  /// Of the states.
  ValueType type;
  PlannedCircuit* planned;
  /// Null where the cotangent is a state.
  ProductObservables* observables;
  /// The sets' dimensions.
  std::vector<size_t> batch;
  size_t items;
  ItemRows parameters;
  ItemRows cotangent;
  ItemRows initial;
  ItemRows values;
  ItemRows gradients;
  ItemRows initialGradient;
};

/// What a back end gives to the method. All addresses are on its device.
class GradientDevice {
 public:
  using ApplyGate = void (*)(const GateProblem&, Workspace&);

  GradientDevice(Workspace& own, GeometryOf forward, GeometryOf backward, ApplyGate gate)
      : workspace(own), geometry(forward), backwardGeometry(backward), applyGate(gate) {}
  virtual ~GradientDevice() = default;

  /// The numbers 0 and 1 in that type, for a plan from zeros.
  virtual const void* zeroAndOne(PlannedCircuit& owner, const Plan& plan, ValueType type) = 0;
  /// On both states if there are `costates`.
  virtual void run(PlannedCircuit& owner, const Plan& plan, const CircuitRun& states,
                   const Costates* costates) = 0;
  virtual void applyChainRule(PlannedCircuit& owner, const BackwardPlan& plan, ChainRule rule) = 0;
  virtual void findValues(const ExpectationProblem& problem) = 0;
  virtual void applyPaulis(ProductObservables& observables, const ObservableProduct& product) = 0;
  virtual void addMatrix(ProductObservables& observables, const ObservableProduct& product,
                         size_t which) = 0;

  Workspace& workspace;
  const GeometryOf geometry;
  const GeometryOf backwardGeometry;
  const ApplyGate applyGate;
};

/// Runs the whole call, whose arguments are all on that device.
void runAdjointMethod(const GradientProblem& problem, GradientDevice& device);

/// `array` has the dimensions `batch`, or fewer that broadcast, and then `ownDims` more. Each set
/// has `each` items: they share a row, or with two own dimensions the first counts them.
ItemRows rowsOf(const Array& array, const std::vector<size_t>& batch, size_t each, size_t ownDims);

CrossCheckRules crossCheckRules(GradientKind kind);

class GradientOp {
 public:
  explicit GradientOp(GradientKind kind) : kind_(kind) {}

  const FunctionSchema& schema() const;
  void configure(const FuncConfig& config);
  GradientProblem validate(const BufferArgs& inputs, const BufferArgs& outputs) const;
  /// The problem, with no outputs yet, and the outputs that it needs.
  GradientProblem readInputs(const BufferArgs& inputs) const;
  std::vector<OutputSpec> outputsFor(const GradientProblem& problem) const;

  static size_t ops(const GradientProblem& problem);
  static void reference(const GradientProblem& problem);
  static void cpu(const GradientProblem& problem, Workspace& workspace);
  static void gpu(const GradientProblem& problem, Workspace& workspace);
  static std::vector<Case> cases(GradientKind kind);

 private:
  GradientKind kind_;
  CircuitKey circuit_;
  std::optional<ValueType> precision_;
  ObservableList list_;
  std::shared_ptr<ProductObservables> observables_;
};

}  // namespace paddle
