#include "paddle/function/circuit/plan/Ladders.h"

#include <algorithm>

#include "paddle/function/circuit/GateAlgebra.h"
#include "paddle/function/circuit/Match.h"
#include "paddle/math/base/Bits.h"

namespace paddle {
namespace {

// How many gates may lie between two CX, which keeps the pass linear in a circuit's length.
constexpr ptrdiff_t kMaxBetween = 32;

bool isDiagonal(const CircuitGate& gate) {
  return match(
      gate.action,
      [](const MatrixGate& matrix) {
        const std::vector<complex128>& m = matrix.entries;
        return m.size() == 4 && m[1] == 0.0 && m[2] == 0.0;
      },
      [](const PhaseGate&) { return true; }, [](const RotationGate&) { return false; },
      [](const Channel&) { return false; }, [](const EvolutionGate&) { return false; },
      [](const PauliRotationGate& rotation) { return rotation.flips == 0; });
}

// The qubits whose parity alone decides a diagonal gate's phase, or 0 if it is no such gate.
uint64_t ownParity(const CircuitGate& gate) {
  const auto isPhase = [](complex128 z) { return std::abs(std::norm(z) - 1) < 1e-15; };
  return match(
      gate.action,
      [&](const MatrixGate& matrix) -> uint64_t {
        const bool fits =
            gate.controls == 0 && isPhase(matrix.entries[0]) && isPhase(matrix.entries[3]);
        return fits ? bit(gate.targets[0]) : 0;
      },
      [&](const PhaseGate&) { return countBits(gate.controls) == 1 ? gate.controls : 0; },
      [](const RotationGate&) { return uint64_t{0}; }, [](const Channel&) { return uint64_t{0}; },
      [](const EvolutionGate&) { return uint64_t{0}; },
      [&](const PauliRotationGate& rotation) {
        return gate.controls == 0 ? scatterBits(rotation.signs, gate.targets) : 0;
      });
}

class Collapser {
 public:
  explicit Collapser(const Circuit& circuit)
      : changes_(circuit.qubits()), reads_(circuit.qubits()) {
    kept_.reserve(circuit.gates().size());
  }

  void add(const CircuitGate& gate) {
    if (isCx(gate) && cancels(lowestBit(gate.controls), gate.targets[0])) return;
    const bool diagonal = isDiagonal(gate);
    for (const int qubit : gate.targets)
      (diagonal ? reads_ : changes_)[qubit].push_back(kept_.size());
    for (const int qubit : BitsOf(gate.controls)) reads_[qubit].push_back(kept_.size());
    kept_.push_back({&gate, diagonal ? ownParity(gate) : 0});
  }

  std::vector<KeptGate> finish() {
    const auto isGone = [](const KeptGate& kept) { return kept.gate == nullptr; };
    kept_.erase(std::remove_if(kept_.begin(), kept_.end(), isGone), kept_.end());
    for (KeptGate& kept : kept_) {
      if (kept.parity != 0 && kept.parity == ownParity(*kept.gate)) kept.parity = 0;
    }
    return std::move(kept_);
  }

 private:
  bool cancels(int control, int target) {
    if (changes_[target].empty()) return false;
    const size_t first = changes_[target].back();
    const CircuitGate& earlier = *kept_[first].gate;
    if (earlier.controls != bit(control) || !isCx(earlier) ||
        (!changes_[control].empty() && changes_[control].back() > first))
      return false;
    std::vector<size_t>& onTarget = reads_[target];
    std::vector<size_t>& onControl = reads_[control];
    const auto between = std::upper_bound(onTarget.begin(), onTarget.end(), first);
    const auto place = std::lower_bound(onControl.begin(), onControl.end(), first);
    if (onTarget.end() - between > kMaxBetween || onControl.end() - place > kMaxBetween ||
        std::any_of(between, onTarget.end(), [&](size_t at) { return kept_[at].parity == 0; }))
      return false;

    kept_[first].gate = nullptr;
    changes_[target].pop_back();
    onControl.erase(place);
    for (auto at = between; at != onTarget.end(); ++at) {
      if (!hasBit(kept_[*at].parity, target)) continue;
      kept_[*at].parity ^= bit(control);
      const auto own = std::lower_bound(onControl.begin(), onControl.end(), *at);
      if (own == onControl.end() || *own != *at) onControl.insert(own, *at);
    }
    return true;
  }

  std::vector<KeptGate> kept_;
  /// For each qubit, the gates that change it, and those that may read it, in order.
  std::vector<std::vector<size_t>> changes_;
  std::vector<std::vector<size_t>> reads_;
};

}  // namespace

std::vector<KeptGate> collapseLadders(const Circuit& circuit) {
  Collapser collapser(circuit);
  for (const CircuitGate& gate : circuit.gates()) collapser.add(gate);
  return collapser.finish();
}

ParityAngles parityAnglesOf(const CircuitGate& gate) {
  return match(
      gate.action,
      [](const MatrixGate& matrix) {
        const double first = std::arg(matrix.entries[0]);
        const double second = std::arg(matrix.entries[3]);
        return ParityAngles{(first + second) / 2, second - first};
      },
      [](const PhaseGate& phase) {
        return ParityAngles{phase.angle / 2, phase.angle};
      },
      [](const RotationGate&) { return ParityAngles(); },
      [](const Channel&) { return ParityAngles(); },
      [](const EvolutionGate&) { return ParityAngles(); },
      [](const PauliRotationGate& rotation) {
        return ParityAngles{0, rotation.angle};
      });
}

}  // namespace paddle
