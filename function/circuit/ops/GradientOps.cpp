#include "paddle/function/circuit/ops/GradientOps.h"

#include <utility>

#include "paddle/function/Twins.h"
#include "paddle/math/base/Bits.h"
#include "paddle/math/base/Fail.h"
#include "paddle/math/base/LockFree.h"

namespace paddle {
namespace {

FunctionSchema makeSchema(GradientKind kind) {
  const std::vector<ValueType> real = {VALUE_TYPE_DOUBLE};
  const std::vector<ValueType> states = {VALUE_TYPE_COMPLEX64, VALUE_TYPE_COMPLEX128};
  const bool isBackward = kind == GradientKind::kBackward;
  FunctionSchema schema;
  schema.keys = CircuitKey::keys();
  schema.keys.push_back({"observables", KeyType::kText, isBackward ? "none" : "",
                         "O sums of Pauli strings, as Expectation takes them, or a "
                         "paddle::ObservableList",
                         true});
  schema.keys.push_back(
      {"precision", KeyType::kText, "that of a given state, or else double", "double or single"});
  schema.inputs = {{"parameters", real, "(..., P)", ArgSchema::kMayBeOnHost},
                   {"initial", states, "(..., 2^n); by default all zeros", ArgSchema::kOptional}};
  schema.outputs = {{"values", real, "(..., O)"}};
  if (kind == GradientKind::kExpectation) {
    schema.help = "The expectation values of observables after a circuit.";
  } else if (kind == GradientKind::kGradient) {
    schema.help = "The expectation values of observables after a circuit, and their derivatives.";
    schema.outputs.push_back({"gradients", real, "(..., O, P)"});
  } else {
    schema.help =
        "Carries a function's gradient back from a circuit's expectation values, or from its final "
        "state, to its parameters and its initial state.";
    schema.inputs.insert(schema.inputs.begin() + 1,
                         {"cotangent",
                          {VALUE_TYPE_DOUBLE, VALUE_TYPE_COMPLEX64, VALUE_TYPE_COMPLEX128},
                          "(..., O) of float64 with observables, and else a state (..., 2^n)"});
    schema.outputs = {{"gradients", real, "(..., P)"},
                      {"initialGradient", states, "(..., 2^n), only with an initial state",
                       ArgSchema::kOptional}};
  }
  schema.help += " It takes one of the keys circuit and qasm. The inputs' batches broadcast.";
  schema.outputSpecs = [kind](const FuncConfig& config, const BufferArgs& inputs) {
    GradientOp op(kind);
    op.configure(config);
    return op.outputsFor(op.readInputs(inputs));
  };
  schema.cases = [kind] { return GradientOp::cases(kind); };
  schema.crossCheck = crossCheckRules(kind);
  return schema;
}

// Broadcasts an input's batch into those of the others.
void joinBatch(std::vector<size_t>& batch, const BufferArg& input, const char* name, size_t length,
               const char* meaning) {
  const std::vector<size_t>& dims = input.shape().dims();
  if (dims.empty() || dims.back() != length) {
    fail("input {} is {}, but its last extent must be {}, {}", name, input.toString(), length,
         meaning);
  }
  if (batch.size() + 1 < dims.size())
    batch.insert(batch.begin(), dims.size() - 1 - batch.size(), 1);
  auto extent = batch.rbegin();
  for (auto own = dims.rbegin() + 1; own != dims.rend(); ++own, ++extent) {
    if (*own != 1 && *extent != 1 && *own != *extent) {
      fail("input {} is {}, whose batch has the extent {} where an earlier input's has {}", name,
           input.toString(), *own, *extent);
    }
    if (*own != 1) *extent = *own;
  }
}

}  // namespace

ItemRows rowsOf(const Array& array, const std::vector<size_t>& batch, size_t each, size_t ownDims) {
  const std::vector<size_t>& dims = array.shape().dims();
  const size_t missing = batch.size() + ownDims - dims.size();
  ItemRows rows{&array};
  for (size_t dim = 0; dim < batch.size(); ++dim) {
    const bool moves = dim >= missing && dims[dim - missing] != 1;
    appendLoop(rows.items, {batch[dim], {moves ? array.strides()[dim - missing] : 0}});
  }
  appendLoop(rows.items, {each, {ownDims == 2 ? array.strides().end()[-2] : 0}});
  rows.row = {dims.back(), {array.strides().back()}};
  return rows;
}

const FunctionSchema& GradientOp::schema() const {
  return lasting([] {
    return std::vector{makeSchema(GradientKind::kExpectation), makeSchema(GradientKind::kGradient),
                       makeSchema(GradientKind::kBackward)};
  })[static_cast<size_t>(kind_)];
}

void GradientOp::configure(const FuncConfig& config) {
  std::optional<ValueType> precision;
  if (const auto name = config.find<std::string>("precision")) {
    if (*name != "double" && *name != "single")
      fail("the key precision must be double or single, but is {:?}", *name);
    precision = *name == "double" ? VALUE_TYPE_COMPLEX128 : VALUE_TYPE_COMPLEX64;
  }
  ObservableList list;
  if (config.has("observables")) {
    const ConfigValue& value = config.values().at("observables");
    const std::optional<std::string> text = value.as<std::string>();
    list = text ? ObservableList(*text) : config.get<ObservableList>("observables");
    if (list.size() == 0) fail("the key observables has none");
  }
  std::shared_ptr<ProductObservables> observables = observables_;
  const bool isSame =
      list.identity() == list_.identity() ||
      (list.text() == list_.text() && list.matrices().empty() && list_.matrices().empty());
  if (!isSame) {
    observables = list.size() == 0 ? nullptr
                                   : std::make_shared<ProductObservables>(Observables(list.text()),
                                                                          list.matrices());
  }
  circuit_.take(config);
  precision_ = precision;
  list_ = std::move(list);
  observables_ = std::move(observables);
}

GradientProblem GradientOp::readInputs(const BufferArgs& inputs) const {
  const Circuit& circuit = circuit_.planned().circuit;
  const size_t length = bit(circuit.qubits());
  if (observables_ && observables_->paulis().qubits() >= length) {
    fail("the observables name qubit {}, but the circuit has {} qubits",
         listBits(observables_->paulis().qubits()).back(), circuit.qubits());
  }
  for (const auto& [observable, entries] : list_.matrices()) {
    if (entries.shape()[0] != length) {
      fail("observable {} is {}, but the circuit has {} qubits", observable, entries.toString(),
           circuit.qubits());
    }
  }

  std::vector<size_t> batch;
  std::optional<ValueType> type = precision_;
  const auto joinState = [&](const BufferArg& state, const char* name) {
    joinBatch(batch, state, name, length, "for the circuit's qubits");
    if (!isComplexType(state.valueType()) ||
        type.value_or(state.valueType()) != state.valueType()) {
      fail("input {} is {}, but must be {}", name, state.toString(),
           type ? valueTypeName(*type) : "complex");
    }
    type = state.valueType();
  };
  joinBatch(batch, inputs[0], "parameters", circuit.parameters().size(),
            "the circuit's number of parameters");
  const bool isBackward = kind_ == GradientKind::kBackward;
  if (isBackward && observables_) {
    joinBatch(batch, inputs[1], "cotangent", list_.size(), "the number of observables");
    if (inputs[1].valueType() != VALUE_TYPE_DOUBLE)
      fail("input cotangent is {}, but with observables must be float64", inputs[1].toString());
  } else if (isBackward) {
    joinState(inputs[1], "cotangent");
  }
  const size_t initial = isBackward ? 2 : 1;
  if (inputs.size() > initial) joinState(inputs[initial], "initial");

  const size_t each = kind_ == GradientKind::kGradient ? list_.size() : 1;
  GradientProblem problem{kind_, type.value_or(VALUE_TYPE_COMPLEX128), &circuit_.planned(),
                          observables_.get(), std::move(batch)};
  problem.parameters = rowsOf(inputs[0].array(), problem.batch, each, 1);
  problem.items = loopCount(problem.parameters.items);
  if (isBackward) problem.cotangent = rowsOf(inputs[1].array(), problem.batch, each, 1);
  if (inputs.size() > initial)
    problem.initial = rowsOf(inputs[initial].array(), problem.batch, each, 1);
  return problem;
}

std::vector<OutputSpec> GradientOp::outputsFor(const GradientProblem& problem) const {
  const auto spec = [&](ValueType type, std::initializer_list<size_t> own) {
    std::vector<size_t> dims = problem.batch;
    dims.insert(dims.end(), own);
    return OutputSpec{type, TensorShape(std::move(dims))};
  };
  const size_t parameters = problem.parameters.row.extent;
  if (kind_ == GradientKind::kExpectation) return {spec(VALUE_TYPE_DOUBLE, {list_.size()})};
  if (kind_ == GradientKind::kGradient) {
    return {spec(VALUE_TYPE_DOUBLE, {list_.size()}),
            spec(VALUE_TYPE_DOUBLE, {list_.size(), parameters})};
  }
  std::vector specs = {spec(VALUE_TYPE_DOUBLE, {parameters})};
  if (problem.initial) specs.push_back(spec(problem.type, {problem.initial.row.extent}));
  return specs;
}

GradientProblem GradientOp::validate(const BufferArgs& inputs, const BufferArgs& outputs) const {
  GradientProblem problem = readInputs(inputs);
  const std::vector<OutputSpec> specs = outputsFor(problem);
  if (outputs.size() > specs.size()) fail("output initialGradient needs the input initial");
  schema().checkAssigned(outputs, specs);
  const ItemRows first = rowsOf(outputs[0].array(), problem.batch, 1, 1);
  if (kind_ == GradientKind::kBackward) {
    problem.gradients = first;
    if (outputs.size() > 1)
      problem.initialGradient = rowsOf(outputs[1].array(), problem.batch, 1, 1);
    return problem;
  }
  problem.values = first;
  if (kind_ == GradientKind::kGradient) {
    appendLoop(problem.values.items, std::exchange(problem.values.row, {}));
    problem.gradients = rowsOf(outputs[1].array(), problem.batch, list_.size(), 2);
  }
  return problem;
}

// A gradient goes forwards with one state and back with two, and takes inner products on the way.
size_t GradientOp::ops(const GradientProblem& problem) {
  const Circuit& circuit = problem.planned->circuit;
  size_t each = operationsOf(circuit) * (problem.kind == GradientKind::kExpectation ? 1 : 4);
  if (problem.observables != nullptr) {
    each += 4 * problem.observables->paulis().terms().size() << circuit.qubits();
    for (const auto& matrix : problem.observables->matrices()) each += 8 * matrix.entries.nnz();
  }
  return each * problem.items;
}

void addGradientOps(FunctionTable& table) {
  addTwins(table, "CircuitExpectation", GradientOp(GradientKind::kExpectation));
  addTwins(table, "CircuitGradient", GradientOp(GradientKind::kGradient));
  addTwins(table, "CircuitBackward", GradientOp(GradientKind::kBackward));
}

}  // namespace paddle
