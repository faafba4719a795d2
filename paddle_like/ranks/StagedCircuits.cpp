#include "paddle_like/ranks/StagedCircuits.h"

#include <utility>

#include "paddle/function/circuit/GateAlgebra.h"
#include "paddle_like/simulator/stretches/DrawnCircuits.h"

namespace paddle {
namespace {

StagedCircuit stage(const Circuit& circuit, const StagedCircuit* like, const Placement& placement,
                    bool fromZeros, int rank) {
  StagedCircuit staged{{}, {}, placement};
  const std::vector<uint64_t> given = like != nullptr ? like->globalWires : std::vector<uint64_t>();
  const Circuit blank = withoutGates(circuit, placement.localCount);
  for (RankStage& stage : stageCircuit(circuit, staged.after, fromZeros, given)) {
    const size_t number = staged.stages.size();
    staged.globalWires.push_back(stage.globalWires);
    StagedCircuit::Stage& own = staged.stages.emplace_back();
    own.exchange = stage.exchange;
    if (number < given.size()) own.like = like->stages[number].local;
    if (!stage.gates.empty()) own.local = circuitOfRank(std::exchange(stage, {}), blank, rank);
  }
  return staged;
}

}  // namespace

const StagedCircuit& StagedCircuits::of(const BoundCircuit& bound, const Placement& placement,
                                        bool fromZeros) {
  const StagedCircuit& plain =
      find(plain_, bound.like.value_or(bound.circuit), nullptr, placement, fromZeros);
  return bound.like ? find(withErrors_, bound.circuit, &plain, placement, fromZeros) : plain;
}

const StagedCircuit& StagedCircuits::find(Cache& cache, const Circuit& circuit,
                                          const StagedCircuit* like, const Placement& placement,
                                          bool fromZeros) const {
  std::tuple key(circuit.identity(), placement.position, fromZeros);
  if (const auto found = cache.kept.find(key); found != cache.kept.end())
    return found->second.staged;
  if (cache.gates > kMostKeptGates) cache = {};
  cache.gates += keptGatesOf(circuit);
  Kept kept{circuit, stage(circuit, like, placement, fromZeros, rank_)};
  return cache.kept.emplace(std::move(key), std::move(kept)).first->second.staged;
}

}  // namespace paddle
