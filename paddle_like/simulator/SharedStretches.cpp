#include "paddle_like/simulator/SharedStretches.h"

#include <algorithm>

namespace paddle {

std::optional<SharedStretches::Bound> SharedStretches::of(
    const Circuit& noisy, const std::vector<DrawnCircuits::Draw>& draws, uint64_t firstDraw) {
  if (draws.empty()) return std::nullopt;
  if (gates_ > kMostKeptGates) {
    stretches_.clear();
    gates_ = 0;
  }
  Stretch& stretch = stretches_.try_emplace(noisy.identity(), noisy).first->second;
  PauliSlots::Errors errors;
  for (const DrawnCircuits::Draw& draw : draws) {
    if (!stretch.places.isPauli(draw.gate)) return std::nullopt;
    stretch.places.addErrors(draw.gate, draw.outcome, errors);
  }
  const auto serves = [&](const std::shared_ptr<const Slotted>& slotted) {
    return slotted && std::includes(slotted->slots.begin(), slotted->slots.end(), errors.begin(),
                                    errors.end());
  };
  const auto found = stretch.ofTurn.find(firstDraw);
  auto slotted =
      found != stretch.ofTurn.end() && serves(found->second) ? found->second : stretch.latest;
  if (!serves(slotted)) {
    slotted = withComingErrors(errors, stretch.places, firstDraw);
    if (!slotted) return std::nullopt;
    if (found == stretch.ofTurn.end() && stretch.latest) gates_ += keptGatesOf(slotted->circuit);
    stretch.ofTurn[firstDraw] = stretch.latest = slotted;
  }
  Bound bound{slotted->circuit, {}};
  PauliSlots::addAngles(errors, slotted->slots, bound.angles);
  return bound;
}

std::shared_ptr<const SharedStretches::Slotted> SharedStretches::withComingErrors(
    PauliSlots::Errors slots, const PauliSlots& places, uint64_t firstDraw) const {
  const size_t mostSlots = places.mostSlots(device_);
  if (slots.empty() || slots.size() >= mostSlots) return nullptr;
  const std::vector<uint64_t> streams = comingStreams_();
  if (streams.empty()) return nullptr;
  for (auto stream = streams.begin(); stream != streams.end() && slots.size() < mostSlots; ++stream)
    slots.merge(places.errorsOf(*stream, firstDraw));
  Circuit circuit = places.circuitWith(slots);
  return std::make_shared<Slotted>(Slotted{std::move(slots), std::move(circuit)});
}

}  // namespace paddle
