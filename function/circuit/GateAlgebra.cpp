#include "paddle/function/circuit/GateAlgebra.h"

#include <algorithm>
#include <cmath>

#include "paddle/function/circuit/Match.h"
#include "paddle/math/base/Bits.h"
#include "paddle/math/base/Fail.h"

namespace paddle {

bool isSwap(const MatrixGate& matrix) {
  return std::equal(matrix.entries.begin(), matrix.entries.end(), kSwap.begin(), kSwap.end());
}

bool isCx(const CircuitGate& gate) {
  const auto* matrix = std::get_if<MatrixGate>(&gate.action);
  if (matrix == nullptr || matrix->entries.size() != 4 || countBits(gate.controls) != 1)
    return false;
  const std::vector<complex128>& m = matrix->entries;
  return m[0] == 0.0 && m[1] == 1.0 && m[2] == 1.0 && m[3] == 0.0;
}

CircuitGate pauliRotation(const std::string& letters, const std::vector<int>& qubits,
                          const Angle& angle, uint64_t controls) {
  if (letters.size() != qubits.size() || letters.find_first_not_of("IXYZ") != std::string::npos) {
    fail("a Pauli rotation needs one of I, X, Y and Z for each of its {} qubits, but has {:?}",
         qubits.size(), letters);
  }
  std::vector<int> targets;
  PauliRotationGate rotation{0, 0, angle};
  for (size_t j = 0; j < qubits.size(); ++j) {
    if (letters[j] == 'I') continue;
    if (letters[j] != 'Z') rotation.flips |= uint64_t{1} << targets.size();
    if (letters[j] != 'X') rotation.signs |= uint64_t{1} << targets.size();
    targets.push_back(qubits[j]);
  }
  return {std::move(targets), controls, std::move(rotation)};
}

std::array<complex128, 4> turnToZ(bool fromY) {
  // These entries have no rounding, so a turn and its inverse cancel exactly.
  constexpr complex128 kPlus(0.5, 0.5);
  constexpr complex128 kMinus(0.5, -0.5);
  if (fromY) return {kPlus, kMinus, kMinus, kPlus};
  return {kPlus, kPlus, kPlus, -kPlus};
}

const Angle* angleOf(const CircuitGate& gate) {
  return match(
      gate.action, [](const MatrixGate&) -> const Angle* { return nullptr; },
      [](const PhaseGate& phase) { return &phase.angle; },
      [](const RotationGate& rotation) { return &rotation.angle; },
      [](const EvolutionGate& evolution) { return &evolution.time; },
      [](const PauliRotationGate& rotation) { return &rotation.angle; },
      [](const Channel&) -> const Angle* { return nullptr; });
}

bool hasParameter(const CircuitGate& gate) {
  const Angle* angle = angleOf(gate);
  return angle != nullptr && !angle->isNumber();
}

CircuitGate adjointOf(CircuitGate gate) {
  match(
      gate.action,
      [&](MatrixGate& matrix) {
        const std::vector<complex128> old = matrix.entries;
        const size_t side = size_t{1} << gate.targets.size();
        for (size_t at = 0; at < old.size(); ++at)
          matrix.entries[at] = std::conj(old[at % side * side + at / side]);
      },
      [](PhaseGate& phase) { phase.angle = -phase.angle; },
      [](RotationGate& rotation) { rotation.angle = -rotation.angle; },
      [](EvolutionGate& evolution) { evolution.time = -evolution.time; },
      [](PauliRotationGate& rotation) { rotation.angle = -rotation.angle; },
      [](Channel&) { fail("a channel has no inverse"); });
  return gate;
}

CircuitGate withAngle(CircuitGate gate, Angle angle) {
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): the gate is this function's own
  *const_cast<Angle*>(angleOf(gate)) = std::move(angle);
  return gate;
}

double finiteValueOf(const Angle& angle, const std::vector<double>& values) {
  const double value = angle.evaluate(values);
  if (!std::isfinite(value))
    fail("with these parameters an angle is {}, not a finite number", value);
  return value;
}

CircuitGate withParameters(CircuitGate gate, const std::vector<double>& values) {
  const Angle* angle = angleOf(gate);
  if (angle == nullptr) return gate;
  const double value = finiteValueOf(*angle, values);
  return withAngle(std::move(gate), value);
}

Circuit withParameters(const Circuit& circuit, const std::vector<double>& values) {
  if (circuit.parameters().empty()) return circuit;
  Circuit bound(circuit.qubits());
  bound.reserve(circuit.gates().size());
  for (const CircuitGate& gate : circuit.gates()) bound.add(withParameters(gate, values));
  return bound;
}

Circuit withoutGates(const Circuit& circuit, int qubits) {
  Circuit empty(qubits);
  for (const std::string& name : circuit.parameters()) empty.addParameter(name);
  return empty;
}

uint64_t qubitsOf(const CircuitGate& gate) { return maskOf(gate.targets) | gate.controls; }

bool hasChannel(const Circuit& circuit) {
  return std::any_of(circuit.gates().begin(), circuit.gates().end(), [](const CircuitGate& gate) {
    return std::holds_alternative<Channel>(gate.action);
  });
}

void refuseChannel() {
  fail("the circuit has a channel, which is noise and leaves no single state; simulate runs it");
}

bool evolves(const Circuit& circuit) {
  return std::any_of(circuit.gates().begin(), circuit.gates().end(), [](const CircuitGate& gate) {
    return std::holds_alternative<EvolutionGate>(gate.action);
  });
}

double weightOf(const std::vector<PauliTerm>& hamiltonian) {
  double sum = 0;
  for (const PauliTerm& term : hamiltonian) sum += std::abs(term.weight);
  return sum;
}

void checkEvolutionLength(double weight, double time) {
  constexpr double kMaxLength = 1e6;
  if (std::isfinite(time) && weight * std::abs(time) > kMaxLength) {
    fail("an evolution's time is {} and its weights add up to {}, whose product passes {:.0f}",
         time, weight, kMaxLength);
  }
}

}  // namespace paddle
