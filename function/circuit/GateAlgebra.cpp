#include "paddle/function/circuit/GateAlgebra.h"

#include <algorithm>
#include <cmath>

#include "paddle/function/circuit/Match.h"
#include "paddle/math/Fail.h"

namespace paddle {

bool isSwap(const MatrixGate& matrix) {
  return std::equal(matrix.entries.begin(), matrix.entries.end(), kSwap.begin(), kSwap.end());
}

const Angle* angleOf(const CircuitGate& gate) {
  return match(
      gate.action, [](const MatrixGate&) -> const Angle* { return nullptr; },
      [](const PhaseGate& phase) { return &phase.angle; },
      [](const RotationGate& rotation) { return &rotation.angle; },
      [](const EvolutionGate& evolution) { return &evolution.time; });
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
      [](EvolutionGate& evolution) { evolution.time = -evolution.time; });
  return gate;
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
