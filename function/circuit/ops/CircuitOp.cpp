#include "paddle/function/circuit/ops/CircuitOp.h"

#include "paddle/function/Twins.h"
#include "paddle/function/circuit/cpu/CircuitCpu.h"
#include "paddle/function/circuit/cpu/CpuGeometry.h"
#include "paddle/math/base/Fail.h"
#include "paddle/math/base/LockFree.h"

namespace paddle {
namespace {

FunctionSchema makeSchema() {
  FunctionSchema schema;
  schema.help = "Applies a whole circuit. It takes one of the keys circuit and qasm.";
  schema.keys = CircuitKey::keys();
  schema.keys.push_back(
      {"fromZeros", KeyType::kBool, "false",
       "starts from the state of all zeros, whatever the output held, which is faster"});
  schema.keys.push_back({"like", KeyType::kObject, "none",
                         "a similar paddle::Circuit, whose passes it takes over with no search"});
  schema.inputs = {{"parameters",
                    {VALUE_TYPE_DOUBLE},
                    "(..., P), a set for each state, or (P) for all of them",
                    ArgSchema::kMayBeOnHost | ArgSchema::kOptional}};
  schema.outputs = {
      {"state", {VALUE_TYPE_COMPLEX64, VALUE_TYPE_COMPLEX128}, "(..., 2^n)", ArgSchema::kInPlace}};
  schema.cases = CircuitOp::cases;
  schema.crossCheck.mixesRows = true;
  return schema;
}

void checkParameters(const BufferArgs& inputs, const BufferArg& state, size_t count) {
  if (inputs.size() == 0) {
    if (count > 0) fail("the circuit has {} parameters, so it needs the input parameters", count);
    return;
  }
  std::vector<size_t> each = state.shape().dims();
  each.back() = count;
  if (inputs[0].shape() != TensorShape{count} && inputs[0].shape().dims() != each) {
    fail(
        "input parameters is {}, but must have the shape ({}) or {}, for {} parameters and the "
        "state {}",
        inputs[0].toString(), count, TensorShape(each).toString(), count, state.toString());
  }
}

}  // namespace

void CircuitProblem::start(const Array& zeroAndOne) const {
  const auto fill = [&](const Array& part, size_t number) {
    const Array source = zeroAndOne.slice(0, number, number + 1);
    part.copyFrom(Array::view(source.data(), run.type, part.shape(), Strides(part.ndims())),
                  Stream());
  };
  fill(*state, 0);
  fill(state->slice(state->ndims() - 1, 0, 1), 1);
}

void CircuitProblem::runWholeOrSpoil(const std::function<void(CircuitRun&)>& work) const {
  bool begun = fromZeros;
  CircuitRun watched = run;
  watched.begun = &begun;
  try {
    work(watched);
  } catch (...) {
    if (begun) {
      const Array nan =
          Array::of<complex128>({1}, {{NAN, NAN}}).convert(run.type).to(state->place());
      state->copyFrom(Array::view(nan.data(), run.type, state->shape(), Strides(state->ndims())));
    }
    throw;
  }
}

const FunctionSchema& CircuitOp::schema() {
  return lasting([] { return makeSchema(); });
}

void CircuitOp::configure(const FuncConfig& config) {
  like_ = nullptr;
  circuit_.take(config);
  if (const std::optional<Circuit> like = config.find<Circuit>("like")) {
    if (const int qubits = circuit_.planned().circuit.qubits(); like->qubits() != qubits)
      fail("the circuit has {} qubits, but the key like has one of {}", qubits, like->qubits());
    like_ = circuit_.plannedOf(*like);
  }
  fromZeros_ = config.find<bool>("fromZeros").value_or(false);
}

CircuitProblem CircuitOp::validate(const BufferArgs& inputs, const BufferArgs& outputs) const {
  const BufferArg& state = outputs[0];
  const Circuit& circuit = circuit_.planned().circuit;
  CircuitRun run{statesOf(state, "output")};
  if (run.qubits != circuit.qubits()) {
    fail("output state is {}, which has {} qubits, but the circuit has {}", state.toString(),
         run.qubits, circuit.qubits());
  }
  checkParameters(inputs, state, circuit.parameters().size());
  if (!circuit.parameters().empty()) {
    run.parameters = &inputs[0].array();
    if (run.parameters->ndims() > 1) run.batch = batchLoops(state, run.parameters->strides());
  }
  return {run, &circuit_.planned(), &state.array(), fromZeros_, like_.get()};
}

size_t CircuitOp::ops(const CircuitProblem& problem) {
  return operationsOf(problem.planned->circuit) * loopCount(problem.run.batch);
}

void CircuitOp::cpu(const CircuitProblem& problem, Workspace& workspace) {
  const Plan& plan =
      problem.planned->plan(problem.run.type, problem.fromZeros, cpuGeometry, problem.like);
  if (problem.fromZeros) problem.start(Array::of<double>({2}, {0, 1}).convert(problem.run.type));
  problem.runWholeOrSpoil([&](CircuitRun& run) { runPlanOnCpu(plan, run, workspace); });
}

void addCircuitOp(FunctionTable& table) { addTwins(table, "ApplyCircuit", CircuitOp()); }

}  // namespace paddle
