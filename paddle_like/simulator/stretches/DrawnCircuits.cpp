#include "paddle_like/simulator/stretches/DrawnCircuits.h"

#include <cmath>

#include "paddle/function/circuit/DenseMatrix.h"
#include "paddle/function/circuit/GateAlgebra.h"

namespace paddle {
namespace {

void addOperator(const CircuitGate& gate, int outcome, double weight, Circuit& circuit) {
  dense::Matrix matrix =
      dense::scaled(std::get<Channel>(gate.action).operators()[outcome], 1 / std::sqrt(weight));
  if (dense::distanceFromMultiple(matrix, 1) > 1e-15)
    circuit.addMatrix(std::move(matrix), gate.targets);
}

double firstWeightOf(const Channel& channel) {
  return channel.probabilities().empty() ? 1 : channel.probabilities()[0];
}

}  // namespace

// A trajectory's norm need only stay in range. So a weight that depends on the state is rounded to
// a power of 256, on which histories with different pasts mostly agree.
void Piece::addDraw(size_t gate, const Channel& channel, int outcome, double weight) {
  if (channel.probabilities().empty()) weight = std::exp2(8 * std::round(std::log2(weight) / 8));
  if (outcome != 0 || weight != firstWeightOf(channel)) draws.push_back({gate, outcome, weight});
}

Circuit drawnCircuit(const Circuit& noisy, const Piece& piece,
                     const std::function<void(size_t, Circuit&)>& afterChannel) {
  Circuit drawn(noisy.qubits());
  for (size_t at = piece.begin; at < piece.end; ++at) {
    if (hasParameter(noisy.gates()[at])) drawn.addParameter("a" + std::to_string(at));
  }
  int parameter = 0;
  auto next = piece.draws.begin();
  for (size_t at = piece.begin; at < piece.end; ++at) {
    const CircuitGate& gate = noisy.gates()[at];
    const auto* channel = std::get_if<Channel>(&gate.action);
    if (channel == nullptr) {
      drawn.add(hasParameter(gate) ? withAngle(gate, Angle::parameter(parameter++)) : gate);
      continue;
    }
    const bool isDrawn = next != piece.draws.end() && next->gate == at;
    const Draw draw = isDrawn ? *next++ : Draw{at, 0, firstWeightOf(*channel)};
    addOperator(gate, draw.outcome, draw.weight, drawn);
    if (afterChannel) afterChannel(at, drawn);
  }
  return drawn;
}

std::vector<double> valuesIn(const BoundCircuit& noisy, const Piece& piece) {
  std::vector<double> values;
  for (size_t at = piece.begin; !noisy.values.empty() && at < piece.end; ++at) {
    const CircuitGate& gate = noisy.circuit.gates()[at];
    if (hasParameter(gate)) values.push_back(angleOf(gate)->evaluate(noisy.values));
  }
  return values;
}

Circuit DrawnCircuits::of(const Circuit& noisy, const Piece& piece,
                          const std::function<Circuit()>& make) {
  Cache& cache = piece.isPlain(noisy) ? plain_ : others_;
  std::pair key(noisy.identity(), piece);
  if (const auto found = cache.find(key); found != cache.end()) return found->second.drawn;

  Circuit drawn = make();
  if (gates_ > kMostKeptGates) {
    others_.clear();
    gates_ = 0;
  }
  if (!piece.isPlain(noisy)) gates_ += keptGatesOf(drawn);
  cache.emplace(std::move(key), Kept{noisy, drawn});
  return drawn;
}

}  // namespace paddle
