#include "paddle_like/ranks/StagedCircuits.h"

#include <utility>

#include "paddle/function/circuit/GateAlgebra.h"
#include "paddle_like/simulator/stretches/DrawnCircuits.h"

namespace paddle {
namespace {

double sentBy(const std::vector<RankStage>& stages, Placement after) {
  double sent = 0;
  for (const RankStage& stage : stages) sent += shareSent(stage.exchange);
  for (const RankStage& stage : restoreOrder(after)) sent += shareSent(stage.exchange);
  return sent;
}

double sentBy(const Circuit& circuit, Placement placement, bool fromZeros) {
  const std::vector<RankStage> stages = stageCircuit(circuit, placement, fromZeros);
  return sentBy(stages, std::move(placement));
}

StagedCircuit stage(const Circuit& circuit, const Placement& placement, bool fromZeros, int rank) {
  StagedCircuit staged{{}, placement};
  std::vector<RankStage> stages = stageCircuit(circuit, staged.after, fromZeros);
  staged.sent = sentBy(stages, staged.after);
  if (!circuit.parameters().empty()) {
    Circuit lean = withoutGates(circuit, circuit.qubits());
    for (const CircuitGate& gate : circuit.gates()) {
      const auto* rotation = std::get_if<RotationGate>(&gate.action);
      if (rotation == nullptr || rotation->angle.isNumber()) lean.add(gate);
    }
    staged.sendsForParameters = sentBy(lean, placement, fromZeros) < staged.sent;
  }
  const Circuit blank = withoutGates(circuit, placement.localCount);
  for (RankStage& stage : stages) {
    auto& local = staged.stages.emplace_back(stage.exchange, std::nullopt).second;
    if (!stage.gates.empty()) local = circuitOfRank(std::exchange(stage, {}), blank, rank);
  }
  return staged;
}

}  // namespace

const StagedCircuit& StagedCircuits::of(const Circuit& circuit, const Placement& placement,
                                        bool fromZeros) {
  std::tuple key(circuit.identity(), placement.position, fromZeros);
  if (const auto found = kept_.find(key); found != kept_.end()) return found->second.staged;
  if (gates_ > kMostKeptGates) {
    kept_.clear();
    gates_ = 0;
  }
  gates_ += keptGatesOf(circuit);
  Kept kept{circuit, stage(circuit, placement, fromZeros, rank_)};
  return kept_.emplace(std::move(key), std::move(kept)).first->second.staged;
}

std::optional<Circuit> boundToSendLess(const Circuit& circuit, const std::vector<double>& values,
                                       const Placement& placement, bool fromZeros, double sent) {
  Circuit bound(circuit.qubits());
  for (const CircuitGate& symbolic : circuit.gates()) {
    CircuitGate gate = withParameters(symbolic, values);
    const auto* rotation = std::get_if<RotationGate>(&gate.action);
    if (rotation == nullptr || rotation->angle.number() != 0) bound.add(std::move(gate));
  }
  return sentBy(bound, placement, fromZeros) < sent ? std::optional(bound) : std::nullopt;
}

}  // namespace paddle
