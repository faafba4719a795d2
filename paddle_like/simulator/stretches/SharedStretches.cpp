#include "paddle_like/simulator/stretches/SharedStretches.h"

#include <algorithm>
#include <cmath>

namespace paddle {

BoundCircuit SharedStretches::of(const BoundCircuit& noisy, const Piece& piece,
                                 uint64_t firstDraw) {
  std::vector<double> values = valuesIn(noisy, piece);
  if (piece.isPlain(noisy.circuit)) return {drawn_.of(noisy.circuit, piece), std::move(values)};
  if (gates_ > kMostKeptGates) {
    for (auto& entry : stretches_) entry.second.pieces.clear();
    gates_ = 0;
  }
  Stretch& stretch = stretches_.try_emplace(noisy.circuit.identity(), noisy.circuit).first->second;
  Piece rest{piece.begin, piece.end};
  PauliSlots::Errors errors;
  double phase = 0;
  for (const Draw& draw : piece.draws) {
    if (stretch.places.isPauli(draw.gate)) {
      stretch.places.addErrors(draw.gate, draw.outcome, errors);
      phase = std::remainder(phase + stretch.places.phaseOf(draw.gate, draw.outcome), 2 * M_PI);
    } else {
      rest.draws.push_back(draw);
    }
  }
  const bool isPlain = rest.isPlain(noisy.circuit);
  const auto [entry, isNew] = stretch.pieces.try_emplace(rest);
  // Other kinds of error seldom come again in the same places, so their first history shares
  // nothing.
  const bool shares = isPlain || !isNew;
  if (!shares) gates_ += 1 + rest.draws.size();
  if (errors.empty()) return {drawn_.of(noisy.circuit, rest), std::move(values)};
  if (const auto slotted =
          shares ? slottedFor(errors, stretch.places, rest, isPlain, entry->second, firstDraw)
                 : nullptr) {
    PauliSlots::addAngles(errors, slotted->slots, values);
    return {slotted->circuit, std::move(values)};
  }
  const auto make = [&] {
    return stretch.places.circuitWithErrors(rest, errors).add({{}, 0, PhaseGate{phase}});
  };
  BoundCircuit bound{drawn_.of(noisy.circuit, piece, make), std::move(values)};
  if (shares) bound.like = drawn_.of(noisy.circuit, rest);
  return bound;
}

std::shared_ptr<const SharedStretches::Slotted> SharedStretches::slottedFor(
    const PauliSlots::Errors& errors, const PauliSlots& places, const Piece& rest, bool isPlain,
    Sharing& sharing, uint64_t firstDraw) {
  const auto serves = [&](const std::shared_ptr<const Slotted>& slotted) {
    return slotted && std::includes(slotted->slots.begin(), slotted->slots.end(), errors.begin(),
                                    errors.end());
  };
  const auto found = sharing.ofTurn.find(firstDraw);
  const bool isNewTurn = found == sharing.ofTurn.end();
  auto slotted = !isNewTurn && serves(found->second) ? found->second : sharing.latest;
  if (!serves(slotted)) {
    slotted = withComingErrors(errors, places, rest, firstDraw);
    if (!slotted) return nullptr;
    if (isNewTurn && (sharing.latest || !isPlain)) gates_ += keptGatesOf(slotted->circuit);
    sharing.ofTurn[firstDraw] = sharing.latest = slotted;
  }
  return slotted;
}

std::shared_ptr<const SharedStretches::Slotted> SharedStretches::withComingErrors(
    PauliSlots::Errors slots, const PauliSlots& places, const Piece& piece,
    uint64_t firstDraw) const {
  const size_t mostSlots = places.mostSlots(piece, slots.size(), device_);
  if (slots.size() >= mostSlots) return nullptr;
  const std::vector<uint64_t> streams = comingStreams_();
  if (streams.empty()) return nullptr;
  for (auto stream = streams.begin(); stream != streams.end() && slots.size() < mostSlots; ++stream)
    slots.merge(places.errorsOf(piece, *stream, firstDraw));
  Circuit circuit = places.circuitWith(piece, slots);
  return std::make_shared<Slotted>(Slotted{std::move(slots), std::move(circuit)});
}

}  // namespace paddle
