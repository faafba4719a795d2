#include "paddle_like/simulator/stretches/SharedStretches.h"

#include <algorithm>

namespace paddle {

std::optional<BoundCircuit> SharedStretches::of(const BoundCircuit& noisy, const Piece& piece,
                                                uint64_t firstDraw) {
  if (piece.isPlain(noisy.circuit)) return std::nullopt;
  if (gates_ > kMostKeptGates) {
    for (auto& entry : stretches_) entry.second.pieces.clear();
    gates_ = 0;
  }
  Stretch& stretch = stretches_.try_emplace(noisy.circuit.identity(), noisy.circuit).first->second;
  Piece rest{piece.begin, piece.end};
  PauliSlots::Errors errors;
  for (const Draw& draw : piece.draws) {
    if (stretch.places.isPauli(draw.gate)) {
      stretch.places.addErrors(draw.gate, draw.outcome, errors);
    } else {
      rest.draws.push_back(draw);
    }
  }
  const bool isPlain = rest.isPlain(noisy.circuit);
  const auto [entry, isNew] = stretch.pieces.try_emplace(rest);
  // Other kinds of error seldom come again in the same places, so their first history has no slots.
  if (isNew && !isPlain) {
    gates_ += 1 + rest.draws.size();
    return std::nullopt;
  }
  if (errors.empty()) return std::nullopt;

  Sharing& sharing = entry->second;
  const auto serves = [&](const std::shared_ptr<const Slotted>& slotted) {
    return slotted && std::includes(slotted->slots.begin(), slotted->slots.end(), errors.begin(),
                                    errors.end());
  };
  const auto found = sharing.ofTurn.find(firstDraw);
  const bool isNewTurn = found == sharing.ofTurn.end();
  auto slotted = !isNewTurn && serves(found->second) ? found->second : sharing.latest;
  if (!serves(slotted)) {
    slotted = withComingErrors(errors, stretch.places, rest, firstDraw);
    if (!slotted) return std::nullopt;
    if (isNewTurn && (sharing.latest || !isPlain)) gates_ += keptGatesOf(slotted->circuit);
    sharing.ofTurn[firstDraw] = sharing.latest = slotted;
  }
  BoundCircuit bound{slotted->circuit, valuesIn(noisy, piece)};
  PauliSlots::addAngles(errors, slotted->slots, bound.values);
  return bound;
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
