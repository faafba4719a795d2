#include "paddle/function/circuit/ops/PlannedCircuit.h"

#include "paddle/function/circuit/GateAlgebra.h"
#include "paddle/function/circuit/Match.h"
#include "paddle/function/circuit/plan/Describe.h"
#include "paddle/function/circuit/plan/Planner.h"
#include "paddle/function/circuit/qasm/Qasm.h"
#include "paddle/math/base/Bits.h"
#include "paddle/math/base/Fail.h"
#include "paddle/math/base/Log.h"
#include "paddle/math/io/File.h"

namespace paddle {

const Outline& PlannedCircuit::outline(ValueType type, bool fromZeros, GeometryOf geometry) {
  const std::pair key(type, fromZeros);
  if (outlines_.count(key) == 0) {
    outlines_[key] = outlineOf(circuit, geometry(type, circuit.qubits()), {fromZeros, {}, effort_});
    CALL_LOG(2) << "  plan: an outline for circuits like one of " << circuit.gates().size()
                << " gates";
  }
  return outlines_.at(key);
}

const Plan& PlannedCircuit::plan(ValueType type, bool fromZeros, GeometryOf geometry,
                                 PlannedCircuit* like) {
  auto found = plans_.find({type, fromZeros});
  if (found == plans_.end()) {
    Plan made = like != nullptr ? planAlong(circuit, like->outline(type, fromZeros, geometry))
                                : planCircuit(circuit, geometry(type, circuit.qubits()),
                                              {fromZeros, {}, effort_});
    CALL_LOG(2) << (like != nullptr ? "  along the outline: " : "  plan: ") << summarize(made);
    found = plans_.emplace(std::pair(type, fromZeros), std::move(made)).first;
  }
  CALL_LOG(1) << "  " << circuit.gates().size() << " gates in " << found->second.passes.size()
              << " passes";
  return found->second;
}

const BackwardPlan& PlannedCircuit::backward(ValueType type, GeometryOf geometry) {
  auto found = backward_.find(type);
  if (found == backward_.end()) {
    found = backward_.emplace(type, planBackward(circuit, geometry(type, circuit.qubits()))).first;
    for (const BackwardPart& part : found->second.parts)
      CALL_LOG(2) << "  backward plan: " << summarize(part.plan);
  }
  return found->second;
}

PlannedCircuit& PlannedCircuit::earlyOf(const BackwardPlan& plan) {
  if (!early_) early_ = std::make_unique<PlannedCircuit>(plan.early);
  return *early_;
}

PlannedCircuit& PlannedCircuit::phaseless() {
  if (phaseless_) return *phaseless_;
  // Without parameters, the circuit may well run only once.
  phaseless_ = std::make_unique<PlannedCircuit>(
      withoutGlobalPhases(circuit),
      circuit.parameters().empty() ? std::nullopt : std::optional(kThorough));
  return *phaseless_;
}

std::vector<KeySchema> CircuitKey::keys() {
  return {
      {"circuit", KeyType::kObject, "none", "a paddle::Circuit"},
      {"qasm", KeyType::kText, "none", "OpenQASM 2 or 3, whose final measurements are left out"}};
}

Circuit CircuitKey::circuitIn(const FuncConfig& config) {
  if (config.has("circuit") == config.has("qasm"))
    fail("exactly one of the keys circuit and qasm must be set");
  if (config.has("qasm")) return parseQasm(config.get<std::string>("qasm"), "qasm").asCircuit();
  return config.get<Circuit>("circuit");
}

void CircuitKey::take(const FuncConfig& config) {
  std::optional<std::string> text = config.find<std::string>("qasm");
  if (text && text == text_ && !config.has("circuit")) return;
  const FilesRead includes;
  const Circuit circuit = circuitIn(config);
  // The same text may mean another circuit when its includes have changed.
  text_ = includes.paths().empty() ? std::move(text) : std::nullopt;
  planned_ = plannedOf(circuit);
}

std::shared_ptr<PlannedCircuit> CircuitKey::plannedOf(const Circuit& circuit) {
  if (const auto found = kept_.find(circuit.identity()); found != kept_.end()) return found->second;
  if (hasChannel(circuit)) refuseChannel();
  if (kept_.size() >= pruneAt_) {
    for (auto entry = kept_.begin(); entry != kept_.end();)
      entry = entry->second->circuit.hasCopies() ? std::next(entry) : kept_.erase(entry);
    pruneAt_ = 2 * kept_.size();
  }
  return kept_[circuit.identity()] = std::make_shared<PlannedCircuit>(circuit);
}

size_t operationsOf(const Circuit& circuit) {
  size_t each = 0;
  for (const CircuitGate& gate : circuit.gates()) {
    const size_t perAmplitude = match(
        gate.action, [&](const MatrixGate&) { return size_t{8} << gate.targets.size(); },
        [](const PhaseGate&) { return size_t{8}; }, [](const RotationGate&) { return size_t{16}; },
        [](const Channel&) -> size_t { refuseChannel(); },
        [](const EvolutionGate& evolution) {
          const double time = evolution.time.isNumber() ? std::abs(evolution.time.number()) : 1;
          return static_cast<size_t>(160 * (1 + weightOf(evolution.hamiltonian) * time)) *
                 evolution.hamiltonian.size();
        },
        [](const PauliRotationGate&) { return size_t{16}; });
    each += perAmplitude << (circuit.qubits() - countBits(gate.controls));
  }
  return each;
}

}  // namespace paddle
