#include "paddle_like/simulator/stretches/SlidingErrors.h"

#include <cmath>
#include <utility>

#include "paddle/function/circuit/GateAlgebra.h"
#include "paddle/function/circuit/plan/SmallMatrices.h"
#include "paddle/math/base/Bits.h"

namespace paddle {
namespace {

const complex128* entriesOnOneTarget(const CircuitGate& gate) {
  const auto* matrix = std::get_if<MatrixGate>(&gate.action);
  return matrix != nullptr && gate.targets.size() == 1 ? matrix->entries.data() : nullptr;
}

bool mixes(const complex128* m) { return m[1] != 0.0 || m[2] != 0.0; }

// Whether an X may pass its controls. Each such X doubles the gate, and half of a Toffoli would be
// a CX that fuses with others.
bool splits(const CircuitGate& gate) {
  constexpr int kMostControls = 3;
  if (const complex128* m = entriesOnOneTarget(gate))
    return isUnitary(m) && countBits(gate.controls) <= (mixes(m) ? 1 : kMostControls);
  return gate.targets.size() < 2 && countBits(gate.controls) <= kMostControls &&
         !std::holds_alternative<EvolutionGate>(gate.action);
}

// Carries a Pauli string along gates, in either direction.
class Slider {
 public:
  // The error comes before the string.
  void take(const PauliError& error) {
    if (hasOddCount(signs_ & error.flips)) out_.push_back({{}, 0, PhaseGate{M_PI}});
    flips_ ^= error.flips;
    signs_ ^= error.signs;
  }

  void pass(CircuitGate gate) {
    if (((flips_ | signs_) & qubitsOf(gate)) == 0) return out_.push_back(std::move(gate));
    if (isCx(gate)) {
      flips_ ^= (flips_ & gate.controls) != 0 ? bit(gate.targets[0]) : 0;
      signs_ ^= hasBit(signs_, gate.targets[0]) ? gate.controls : 0;
      return out_.push_back(std::move(gate));
    }
    if (!splits(gate)) drop(flips_ & gate.controls);
    passTargets(gate);
    const uint64_t inverted = flips_ & gate.controls;
    addInverted(std::move(gate), inverted);
  }

  void drop(uint64_t qubits) {
    for (const int qubit : BitsOf(qubits & (flips_ | signs_))) {
      const double sign = hasBit(signs_, qubit) ? -1 : 1;
      const Matrix2 pauli = hasBit(flips_, qubit) ? Matrix2{0, sign, 1, 0} : Matrix2{1, 0, 0, sign};
      out_.push_back({{qubit}, 0, MatrixGate{{pauli.begin(), pauli.end()}}});
    }
    flips_ &= ~qubits;
    signs_ &= ~qubits;
  }

  uint64_t flips() const { return flips_; }
  std::vector<CircuitGate> takeGates() { return std::exchange(out_, {}); }

 private:
  void passTargets(CircuitGate& gate) {
    const complex128* m = entriesOnOneTarget(gate);
    const auto* matrix = std::get_if<MatrixGate>(&gate.action);
    if (auto* rotation = std::get_if<PauliRotationGate>(&gate.action)) {
      drop(scatterBits(rotation->flips, gate.targets));
      if (hasOddCount(rotation->signs & gatherBits(flips_, gate.targets)))
        rotation->angle = -rotation->angle;
    } else if (matrix != nullptr && gate.controls == 0 && isSwap(*matrix)) {
      const uint64_t both = maskOf(gate.targets);
      for (uint64_t* mask : {&flips_, &signs_}) *mask ^= hasOddCount(*mask & both) ? both : 0;
    } else if (m == nullptr || mixes(m)) {
      drop(maskOf(gate.targets));
    } else if (hasBit(flips_, gate.targets[0])) {
      gate.action = MatrixGate{{m[3], 0, 0, m[0]}};
    }
  }

  // A gate acts where a qubit is 0 if it acts everywhere, and is undone where the qubit is 1.
  void addInverted(CircuitGate gate, uint64_t qubits) {
    if (qubits == 0) return out_.push_back(std::move(gate));
    const uint64_t qubit = bit(lowestBit(qubits));
    addInverted({gate.targets, gate.controls & ~qubit, gate.action}, qubits & ~qubit);
    addInverted(adjointOf(std::move(gate)), qubits & ~qubit);
  }

  uint64_t flips_ = 0;
  uint64_t signs_ = 0;
  std::vector<CircuitGate> out_;
};

}  // namespace

Circuit withErrors(const Circuit& circuit, const std::vector<PauliError>& errors) {
  Slider slider;
  auto next = errors.rbegin();
  for (size_t left = circuit.gates().size();; --left) {
    for (; next != errors.rend() && next->after == left; ++next) slider.take(*next);
    if (left == 0) break;
    slider.pass(circuit.gates()[left - 1]);
  }
  std::vector<CircuitGate> reversed = slider.takeGates();
  // An X stops at the last CX that targets its qubit, which a split state may not have later.
  std::vector<uint64_t> stops;
  uint64_t targeted = 0;
  for (const CircuitGate& gate : reversed) {
    stops.push_back(isCx(gate) ? maskOf(gate.targets) & ~targeted : 0);
    targeted |= stops.back();
  }
  for (size_t at = reversed.size(); at-- > 0;) {
    slider.pass(std::move(reversed[at]));
    slider.drop(stops[at] & slider.flips());
  }
  slider.drop(lowBits(circuit.qubits()));

  Circuit result = withoutGates(circuit, circuit.qubits());
  for (CircuitGate& gate : slider.takeGates()) result.add(std::move(gate));
  return result;
}

}  // namespace paddle
