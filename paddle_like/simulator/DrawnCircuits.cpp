#include "paddle_like/simulator/DrawnCircuits.h"

#include <cmath>

#include "paddle/function/circuit/DenseMatrix.h"

namespace paddle {
namespace {

void addOperator(const CircuitGate& gate, int outcome, double weight, Circuit& circuit) {
  dense::Matrix matrix =
      dense::scaled(std::get<Channel>(gate.action).operators()[outcome], 1 / std::sqrt(weight));
  if (dense::distanceFromMultiple(matrix, 1) > 1e-15)
    circuit.addMatrix(std::move(matrix), gate.targets);
}

}  // namespace

void addUndisturbed(const CircuitGate& gate, Circuit& circuit) {
  if (const auto* channel = std::get_if<Channel>(&gate.action)) {
    addOperator(gate, 0, channel->probabilities().empty() ? 1 : channel->probabilities()[0],
                circuit);
  } else {
    circuit.add(gate);
  }
}

Circuit DrawnCircuits::of(const Circuit& noisy, size_t begin, size_t end, std::vector<Draw> draws) {
  std::tuple key(noisy.identity(), begin, end, std::move(draws));
  if (const auto found = kept_.find(key); found != kept_.end()) return found->second.drawn;

  Circuit drawn(noisy.qubits());
  const std::vector<Draw>& own = std::get<std::vector<Draw>>(key);
  auto next = own.begin();
  for (size_t at = begin; at < end; ++at) {
    const CircuitGate& gate = noisy.gates()[at];
    if (next != own.end() && next->gate == at) {
      addOperator(gate, next->outcome, next->weight, drawn);
      ++next;
    } else {
      addUndisturbed(gate, drawn);
    }
  }

  if (gates_ > kMostKeptGates) {
    kept_.clear();
    gates_ = 0;
  }
  gates_ += keptGatesOf(drawn);
  kept_.emplace(std::move(key), Kept{noisy, drawn});
  return drawn;
}

}  // namespace paddle
