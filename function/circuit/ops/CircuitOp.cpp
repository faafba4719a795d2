#include "paddle/function/circuit/ops/CircuitOp.h"

#include "paddle/function/Twins.h"
#include "paddle/function/circuit/GateAlgebra.h"
#include "paddle/function/circuit/Match.h"
#include "paddle/function/circuit/cpu/CircuitCpu.h"
#include "paddle/function/circuit/cpu/CpuGeometry.h"
#include "paddle/function/circuit/plan/Describe.h"
#include "paddle/function/circuit/plan/Planner.h"
#include "paddle/function/circuit/qasm/Qasm.h"
#include "paddle/math/Bits.h"
#include "paddle/math/Fail.h"
#include "paddle/math/LockFree.h"
#include "paddle/math/Log.h"
#include "paddle/math/io/File.h"

namespace paddle {
namespace {

FunctionSchema makeSchema() {
  FunctionSchema schema;
  schema.help = "Applies a whole circuit. It takes one of the keys circuit and qasm.";
  schema.keys = {
      {"circuit", KeyType::kObject, "none", "a paddle::Circuit"},
      {"qasm", KeyType::kText, "none", "OpenQASM 2 or 3, whose final measurements are left out"},
      {"fromZeros", KeyType::kBool, "false",
       "starts from the state of all zeros, whatever the output held, which is faster"}};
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

const Plan& PlannedCircuit::plan(ValueType type, bool fromZeros,
                                 Geometry (*geometry)(ValueType, int)) {
  auto found = plans.find({type, fromZeros});
  if (found == plans.end()) {
    found = plans
                .emplace(std::pair(type, fromZeros),
                         planCircuit(circuit, geometry(type, circuit.qubits()), {fromZeros}))
                .first;
    CALL_LOG(2) << "  plan: " << summarize(found->second);
  }
  CALL_LOG(1) << "  " << circuit.gates().size() << " gates in " << found->second.passes.size()
              << " passes";
  return found->second;
}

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
  takeCircuit(config);
  fromZeros_ = config.find<bool>("fromZeros").value_or(false);
}

void CircuitOp::takeCircuit(const FuncConfig& config) {
  if (config.has("circuit") == config.has("qasm"))
    fail("exactly one of the keys circuit and qasm must be set");
  std::optional<std::string> text = config.find<std::string>("qasm");
  if (text && text == text_) return;
  const FilesRead includes;
  const Circuit circuit =
      text ? parseQasm(*text, "qasm").asCircuit() : config.get<Circuit>("circuit");
  // The same text may mean another circuit when its includes have changed.
  text_ = includes.paths().empty() ? std::move(text) : std::nullopt;
  if (!planned_ || planned_->circuit.identity() != circuit.identity()) switchTo(circuit);
}

void CircuitOp::switchTo(const Circuit& circuit) {
  if (planned_) earlier_.emplace(planned_->circuit.identity(), planned_);
  const auto found = earlier_.find(circuit.identity());
  planned_ = found != earlier_.end() ? found->second
                                     : std::make_shared<PlannedCircuit>(PlannedCircuit{circuit});
  if (earlier_.size() < pruneAt_) return;
  for (auto entry = earlier_.begin(); entry != earlier_.end();)
    entry = entry->second->circuit.hasCopies() ? std::next(entry) : earlier_.erase(entry);
  pruneAt_ = 2 * earlier_.size();
}

CircuitProblem CircuitOp::validate(const BufferArgs& inputs, const BufferArgs& outputs) const {
  const BufferArg& state = outputs[0];
  const Circuit& circuit = planned_->circuit;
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
  return {run, planned_.get(), &state.array(), fromZeros_};
}

// As if the gates ran one by one.
size_t CircuitOp::ops(const CircuitProblem& problem) {
  size_t each = 0;
  for (const CircuitGate& gate : problem.planned->circuit.gates()) {
    const size_t perAmplitude = match(
        gate.action, [&](const MatrixGate&) { return size_t{8} << gate.targets.size(); },
        [](const PhaseGate&) { return size_t{8}; }, [](const RotationGate&) { return size_t{16}; },
        [](const EvolutionGate& evolution) {
          const double time = evolution.time.isNumber() ? std::abs(evolution.time.number()) : 1;
          return static_cast<size_t>(160 * (1 + weightOf(evolution.hamiltonian) * time)) *
                 evolution.hamiltonian.size();
        },
        [](const PauliRotationGate&) { return size_t{16}; });
    each += perAmplitude << (problem.run.qubits - countBits(gate.controls));
  }
  return each * loopCount(problem.run.batch);
}

void CircuitOp::cpu(const CircuitProblem& problem, Workspace& workspace) {
  const Plan& plan = problem.planned->plan(problem.run.type, problem.fromZeros, cpuGeometry);
  if (problem.fromZeros) problem.start(Array::of<double>({2}, {0, 1}).convert(problem.run.type));
  problem.runWholeOrSpoil([&](CircuitRun& run) { runPlanOnCpu(plan, run, workspace); });
}

void addCircuitOp(FunctionTable& table) { addTwins(table, "ApplyCircuit", CircuitOp()); }

}  // namespace paddle
