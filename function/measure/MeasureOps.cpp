#include "paddle/function/measure/MeasureOps.h"

#include <fmt/ranges.h>

#include "paddle/function/Twins.h"
#include "paddle/function/measure/Observables.h"
#include "paddle/math/base/Bits.h"
#include "paddle/math/base/Fail.h"
#include "paddle/math/base/LockFree.h"

namespace paddle {
namespace {

ArgSchema stateArgument(unsigned traits = 0) {
  return {"state", {VALUE_TYPE_COMPLEX64, VALUE_TYPE_COMPLEX128}, "(..., 2^n)", traits};
}

TensorShape rowsFor(const BufferArg& state, size_t size) {
  TensorShape shape = state.shape();
  shape.setDim(shape.ndims() - 1, size);
  return shape;
}

// Fills in the states and the output of a function that gives `size` results for each state.
template <class Problem>
Problem withRows(const BufferArgs& inputs, const BufferArgs& outputs, uint64_t qubits,
                 size_t size) {
  const BufferArg& out = outputs[0];
  Problem problem{statesWith(inputs[0], "input", qubits)};
  if (out.shape() != rowsFor(inputs[0], size)) {
    fail("the output is {}, but must have the shape {} for the state {}", out.toString(),
         rowsFor(inputs[0], size).toString(), inputs[0].toString());
  }
  problem.batch = batchLoops(inputs[0], out.array().strides());
  problem.out = {out.data(), size, out.array().strides().back()};
  return problem;
}

// The schema of such a function.
FunctionSchema readerSchema(std::string help, std::vector<KeySchema> keys, const ArgSchema& output,
                            size_t (*size)(const FuncConfig&), std::vector<Case> (*cases)()) {
  const auto specs = [size, type = output.types[0]](const FuncConfig& config,
                                                    const BufferArgs& inputs) {
    statesOf(inputs[0], "input");
    return std::vector<OutputSpec>{{type, rowsFor(inputs[0], size(config))}};
  };
  return {std::move(help), std::move(keys), {stateArgument()}, {output}, specs, cases};
}

// The terms of one Pauli string add up in size to at most its weight times the state's squared
// norm.
std::vector<double> pauliTermSizes(const FuncConfig& config, const BufferArgs& inputs,
                                   const BufferArgs& /*outputs*/) {
  const Observables observables(config.get<std::string>("observables"));
  std::vector<double> weights(observables.count());
  for (const PauliTerm& term : observables.terms())
    weights[term.observable] += std::abs(term.weight);
  const Array states = inputs[0].array().hostContiguous();
  const size_t length = states.shape().dims().back();
  std::vector<double> sizes;
  visitTypeAmong<complex64, complex128>(states.valueType(), [&](auto zero) {
    const auto* amplitudes = states.data<decltype(zero)>();
    for (size_t first = 0; first < states.size(); first += length) {
      double squares = 0;
      for (size_t i = 0; i < length; ++i) squares += std::norm(widenValue(amplitudes[first + i]));
      for (const double weight : weights) sizes.push_back(weight * squares);
    }
  });
  return sizes;
}

}  // namespace

std::vector<int> qubitsIn(const FuncConfig& config) {
  const auto qubits = config.get<std::vector<int64_t>>("qubits");
  uint64_t seen = 0;
  for (const int64_t qubit : qubits) {
    const bool inRange = qubit >= 0 && qubit < 62;
    if (!inRange || hasBit(seen, static_cast<int>(qubit))) {
      fail("qubit {} is {} in qubits=[{}]", qubit, inRange ? "repeated" : "out of range",
           fmt::join(qubits, ", "));
    }
    seen |= bit(static_cast<int>(qubit));
  }
  return {qubits.begin(), qubits.end()};
}

States statesWith(const BufferArg& state, const char* role, uint64_t qubits) {
  States states = statesOf(state, role);
  if (qubits > lowBits(states.qubits)) {
    fail("qubit {} is out of range: {} state is {}, which has {} qubits", listBits(qubits).back(),
         role, state.toString(), states.qubits);
  }
  return states;
}

const FunctionSchema& ProbabilitiesOp::schema() {
  return lasting([] {
    return readerSchema(
        "The probability of each value of some qubits. The state is not normalised first.",
        {{"qubits", KeyType::kIntegerList, "",
          "k qubits, of which the first is the result's low bit"},
         {"largest", KeyType::kBool, "false",
          "gives the most probable basis state's probability, and not the sum"}},
        {"probabilities", {VALUE_TYPE_DOUBLE}, "(..., 2^k)"},
        [](const FuncConfig& config) { return size_t{1} << qubitsIn(config).size(); }, cases);
  });
}

void ProbabilitiesOp::configure(const FuncConfig& config) {
  qubits_ = qubitsIn(config);
  largest_ = config.find<bool>("largest").value_or(false);
}

MarginalProblem ProbabilitiesOp::validate(const BufferArgs& inputs,
                                          const BufferArgs& outputs) const {
  auto problem =
      withRows<MarginalProblem>(inputs, outputs, maskOf(qubits_), size_t{1} << qubits_.size());
  problem.kept = qubits_;
  problem.largest = largest_;
  return problem;
}

size_t ProbabilitiesOp::ops(const States& states) {
  return 4 * loopCount(states.batch) << states.qubits;
}

const FunctionSchema& CollapseOp::schema() {
  return lasting([] {
    FunctionSchema schema{
        "Zeroes every amplitude that disagrees with a measurement. A result of probability 0 "
        "leaves "
        "all zeros.",
        {{"qubits", KeyType::kIntegerList, "", "the measured qubits"},
         {"result", KeyType::kInteger, "", "their values, with the first qubit as the low bit"},
         {"normalize", KeyType::kBool, "true", "divides the rest by its norm"}},
        {},
        {stateArgument(ArgSchema::kInPlace)},
        nullptr,
        cases};
    schema.crossCheck.mixesRows = true;
    return schema;
  });
}

void CollapseOp::configure(const FuncConfig& config) {
  std::vector<int> qubits = qubitsIn(config);
  const auto result = config.get<int64_t>("result");
  if (result < 0 || result >> qubits.size() != 0) {
    fail("the key result is {}, which is out of range for {} qubits", result, qubits.size());
  }
  qubits_ = std::move(qubits);
  result_ = result;
  normalize_ = config.find<bool>("normalize").value_or(true);
}

CollapseProblem CollapseOp::validate(const BufferArgs& /*inputs*/,
                                     const BufferArgs& outputs) const {
  return {statesWith(outputs[0], "output", maskOf(qubits_)), maskOf(qubits_),
          scatterBits(result_, qubits_), normalize_};
}

MarginalProblem CollapseProblem::weights(Workspace& workspace) const {
  MarginalProblem sum{
      *this, {workspace.take(loopCount(batch) * sizeof(double)), 1, 1}, {}, mask, value};
  for (Loop& loop : sum.batch) loop.strides[1] = loop.strides[2];
  return sum;
}

const FunctionSchema& SampleOp::schema() {
  return lasting([] {
    FunctionSchema schema = readerSchema(
        "Draws measurement results. The same state and seed give the same ones on every device.",
        {{"shots", KeyType::kInteger, "", "how many to draw from each state"},
         {"seed", KeyType::kInteger, "a new one for each call", "any 64-bit integer"},
         {"qubits", KeyType::kIntegerList, "all", "the first is a result's low bit"}},
        {"results",
         {VALUE_TYPE_INT64},
         "(..., shots); -1 for a state whose norm is 0 or not finite"},
        [](const FuncConfig& config) { return config.get<size_t>("shots"); }, cases);
    schema.seedKey = "seed";
    return schema;
  });
}

void SampleOp::configure(const FuncConfig& config) {
  const auto shots = config.get<int64_t>("shots");
  if (shots < 0) fail("the key shots is {}, but must not be negative", shots);
  qubits_ = config.has("qubits") ? std::optional(qubitsIn(config)) : std::nullopt;
  shots_ = shots;
  Error negative;
  seed_ = config.has("seed") ? config.get<uint64_t>("seed", &negative) : 0;
  if (!negative.isOK()) seed_ = config.get<int64_t>("seed");
}

SampleProblem SampleOp::validate(const BufferArgs& inputs, const BufferArgs& outputs) const {
  auto problem = withRows<SampleProblem>(inputs, outputs, qubits_ ? maskOf(*qubits_) : 0, shots_);
  problem.kept = qubits_.value_or(listBits(lowBits(problem.qubits)));
  problem.seed = seed_;
  return problem;
}

const FunctionSchema& ExpectationOp::schema() {
  return lasting([] {
    FunctionSchema schema = readerSchema(
        "The expectation values of sums of Pauli strings. The state is not normalised first.",
        {{"observables", KeyType::kText, "",
          "sums separated by commas, such as 'Z0 Z1,0.5 X0 Y2 - 2 Z1'"}},
        {"values", {VALUE_TYPE_DOUBLE}, "(..., observables)"},
        [](const FuncConfig& config) {
          return Observables(config.get<std::string>("observables")).count();
        },
        cases);
    schema.crossCheck.termSizes = pauliTermSizes;
    return schema;
  });
}

void ExpectationOp::configure(const FuncConfig& config) {
  auto text = config.get<std::string>("observables");
  if (!observables_ || observables_->text() != text)
    observables_ = std::make_shared<Observables>(std::move(text));
}

ExpectationProblem ExpectationOp::validate(const BufferArgs& inputs,
                                           const BufferArgs& outputs) const {
  auto problem =
      withRows<ExpectationProblem>(inputs, outputs, observables_->qubits(), observables_->count());
  problem.observables = observables_.get();
  return problem;
}

size_t ExpectationOp::ops(const ExpectationProblem& problem) {
  return problem.observables->terms().size() * ProbabilitiesOp::ops(problem);
}

void addMeasureOps(FunctionTable& table) {
  addTwins(table, "Probabilities", ProbabilitiesOp());
  addTwins(table, "Collapse", CollapseOp());
  addTwins(table, "Sample", SampleOp());
  addTwins(table, "Expectation", ExpectationOp());
}

}  // namespace paddle
