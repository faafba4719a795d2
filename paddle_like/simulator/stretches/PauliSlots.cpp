#include "paddle_like/simulator/stretches/PauliSlots.h"

#include <algorithm>
#include <cmath>

#include "paddle/function/circuit/shots/Draws.h"
#include "paddle/math/base/Bits.h"
#include "paddle_like/simulator/stretches/SlidingErrors.h"

namespace paddle {

PauliSlots::PauliSlots(Circuit noisy) : noisy_(std::move(noisy)) {
  for (size_t at = 0; at < noisy_.gates().size(); ++at) {
    const auto* channel = std::get_if<Channel>(&noisy_.gates()[at].action);
    if (channel == nullptr) continue;
    channels_.push_back(at);
    if (paulis_.count(channel->identity()) == 0) paulis_[channel->identity()] = paulisOf(*channel);
  }
}

std::vector<PauliSlots::Pauli> PauliSlots::paulisOf(const Channel& channel) {
  if (channel.probabilities().empty()) return {};
  const size_t side = bit(channel.qubits());
  const auto isSmaller = [](complex128 a, complex128 b) { return std::abs(a) < std::abs(b); };
  std::vector<Pauli> paulis;
  for (const Channel::Matrix& matrix : channel.operators()) {
    Pauli& pauli = paulis.emplace_back();
    pauli.flips = std::max_element(matrix.data(), matrix.data() + side, isSmaller) - matrix.data();
    const auto entryOf = [&](size_t row) { return matrix[row * side + (row ^ pauli.flips)]; };
    pauli.phase = std::arg(entryOf(0));
    for (int j = 0; j < channel.qubits(); ++j)
      pauli.signs |= (entryOf(bit(j)) * std::conj(entryOf(0))).real() < 0 ? bit(j) : 0;
    for (size_t at = 0; at < matrix.size(); ++at) {
      const size_t row = at / side;
      const double sign = at % side != (row ^ pauli.flips) ? 0
                          : hasOddCount(row & pauli.signs) ? -1
                                                           : 1;
      if (std::abs(matrix[at] - sign * entryOf(0)) > 1e-15 * std::abs(entryOf(0))) return {};
    }
  }
  return paulis;
}

const std::vector<PauliSlots::Pauli>& PauliSlots::paulisAt(size_t gate) const {
  return paulis_.at(std::get<Channel>(noisy_.gates()[gate].action).identity());
}

size_t PauliSlots::channelsBefore(size_t gate) const {
  return std::lower_bound(channels_.begin(), channels_.end(), gate) - channels_.begin();
}

bool PauliSlots::areAllPauli() const {
  return std::none_of(paulis_.begin(), paulis_.end(),
                      [](const auto& entry) { return entry.second.empty(); });
}

void PauliSlots::addErrors(size_t gate, int outcome, Errors& errors) const {
  const std::vector<Pauli>& paulis = paulisAt(gate);
  const uint64_t flips = paulis[outcome].flips ^ paulis[0].flips;
  const uint64_t signs = paulis[outcome].signs ^ paulis[0].signs;
  const std::vector<int>& qubits = noisy_.gates()[gate].targets;
  for (const int j : BitsOf(flips ^ signs)) errors.insert({gate, qubits[j], false});
  for (const int j : BitsOf(flips)) errors.insert({gate, qubits[j], true});
}

double PauliSlots::phaseOf(size_t gate, int outcome) const {
  const Pauli& own = paulisAt(gate)[outcome];
  const Pauli& first = paulisAt(gate)[0];
  return own.phase - first.phase + (hasOddCount(own.signs & (own.flips ^ first.flips)) ? M_PI : 0);
}

PauliSlots::Errors PauliSlots::errorsOf(const Piece& piece, uint64_t stream,
                                        uint64_t firstDraw) const {
  Errors errors;
  const size_t end = channelsBefore(piece.end);
  for (size_t number = channelsBefore(piece.begin); number < end; ++number) {
    const size_t gate = channels_[number];
    const auto& channel = std::get<Channel>(noisy_.gates()[gate].action);
    const double uniform = drawFrom(stream, firstDraw + number);
    if (uniform < channel.sure() || !isPauli(gate)) continue;
    const std::vector<double>& weights = channel.probabilities();
    addErrors(gate, pickFrom(weights.data(), static_cast<int>(weights.size()), uniform), errors);
  }
  return errors;
}

// If h histories with e errors each share a plan, each pays for 1 / h of it, and for h e slots. The
// sum is least at the root of e times the ratio of a plan's cost to a slot's. A plan's cost follows
// the gates, and a slot's the state's size. docs/performance.md has the times that fix the factor.
size_t PauliSlots::mostSlots(const Piece& piece, size_t errors, DeviceType device) const {
  const int pastSize = noisy_.qubits() - (device == DEVICE_TYPE_GPU ? 24 : 20);
  // Then the first slot costs more than it saves, since it keeps its pass from the faster forms.
  if (pastSize >= 1) return 0;
  // A plan of no gates costs as much as this many add to it.
  constexpr size_t kGatesOfPlan = 128;
  const size_t channels = channelsBefore(piece.end) - channelsBefore(piece.begin);
  const size_t gates = piece.end - piece.begin - channels + kGatesOfPlan;
  const double best = std::sqrt(std::ldexp(static_cast<double>(gates * errors), -pastSize)) / 2;
  // On a small state, it is the planning of the slots themselves that counts.
  return std::min(static_cast<size_t>(best), gates / 8);
}

Circuit PauliSlots::circuitWith(const Piece& piece, const Errors& slots) const {
  auto next = slots.begin();
  return drawnCircuit(noisy_, piece, [&](size_t at, Circuit& circuit) {
    for (; next != slots.end() && next->gate == at; ++next) {
      const Angle angle = circuit.addParameter("e" + std::to_string(circuit.parameters().size()));
      circuit.add(next->turns ? CircuitGate{{next->qubit}, 0, RotationGate{angle}}
                              : CircuitGate{{}, bit(next->qubit), PhaseGate{angle}});
    }
  });
}

Circuit PauliSlots::circuitWithErrors(const Piece& piece, const Errors& errors) const {
  std::vector<PauliError> placed;
  auto next = errors.begin();
  const Circuit without = drawnCircuit(noisy_, piece, [&](size_t at, const Circuit& circuit) {
    for (; next != errors.end() && next->gate == at; ++next)
      placed.push_back(
          {circuit.gates().size(), next->turns ? bit(next->qubit) : 0, bit(next->qubit)});
  });
  return withErrors(without, placed);
}

void PauliSlots::addAngles(const Errors& errors, const Errors& slots, std::vector<double>& angles) {
  for (const Slot& slot : slots) angles.push_back(errors.count(slot) > 0 ? M_PI : 0);
}

}  // namespace paddle
