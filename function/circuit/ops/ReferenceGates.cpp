#include "paddle/function/circuit/ops/ReferenceGates.h"

#include "paddle/function/circuit/GateAlgebra.h"
#include "paddle/function/circuit/Match.h"
#include "paddle/function/circuit/run/CircuitRun.h"
#include "paddle/math/base/Bits.h"

namespace paddle {
namespace {

// By Taylor's series, in steps so short that 20 terms are enough.
void evolve(const CircuitGate& gate, const std::vector<PauliTerm>& hamiltonian, double time,
            Amplitudes& state) {
  const double weight = weightOf(hamiltonian);
  checkEvolutionLength(weight, time);
  const int steps = std::isfinite(time) ? 1 + static_cast<int>(weight * std::abs(time)) : 1;
  for (int step = 0; step < steps; ++step) {
    std::vector<complex128> term = state;
    for (int order = 1; order <= 20; ++order) {
      term = timesHamiltonian(gate, hamiltonian, term);
      for (size_t index = 0; index < state.size(); ++index)
        state[index] += term[index] *= complex128(0, -time / steps / order);
    }
  }
}

}  // namespace

Amplitudes timesHamiltonian(const CircuitGate& gate, const std::vector<PauliTerm>& hamiltonian,
                            const Amplitudes& state) {
  std::vector<complex128> product(state.size());
  for (const PauliTerm& term : hamiltonian) {
    for (size_t from = 0; from < state.size(); ++from) {
      if ((from & gate.controls) != gate.controls) continue;
      size_t to = from;
      complex128 value = term.weight * state[from];
      for (const int j : BitsOf(term.flips | term.signs)) {
        const int qubit = gate.targets[j];
        if (hasBit(term.signs, j) && hasBit(from, qubit)) value = -value;
        if (hasBit(term.signs & term.flips, j)) value *= complex128(0, 1);
        if (hasBit(term.flips, j)) to ^= bit(qubit);
      }
      product[to] += value;
    }
  }
  return product;
}

void applyReferenceGate(const CircuitGate& gate, const std::vector<double>& parameters, int qubits,
                        Amplitudes& state) {
  const auto multiply = [&](const std::vector<complex128>& matrix) {
    const CircuitRun one{{VALUE_TYPE_COMPLEX128, state.data(), qubits}};
    GateOp::reference(one.gateProblem(gate.targets, gate.controls, matrix));
  };
  match(
      gate.action, [&](const MatrixGate& matrix) { multiply(matrix.entries); },
      [&](const PhaseGate& phase) {
        const double angle = phase.angle.evaluate(parameters);
        const complex128 factor(std::cos(angle), std::sin(angle));
        for (size_t index = 0; index < state.size(); ++index) {
          if ((index & gate.controls) == gate.controls) state[index] *= factor;
        }
      },
      [&](const RotationGate& rotation) {
        const double half = rotation.angle.evaluate(parameters) / 2;
        multiply({std::cos(half), -std::sin(half), std::sin(half), std::cos(half)});
      },
      [](const Channel&) { refuseChannel(); },
      [&](const EvolutionGate& evolution) {
        evolve(gate, evolution.hamiltonian, evolution.time.evaluate(parameters), state);
      },
      [&](const PauliRotationGate& rotation) {
        const double half = rotation.angle.evaluate(parameters) / 2;
        const std::vector<complex128> turned =
            timesHamiltonian(gate, {{1, rotation.flips, rotation.signs}}, state);
        for (size_t index = 0; index < state.size(); ++index) {
          if ((index & gate.controls) == gate.controls)
            state[index] =
                std::cos(half) * state[index] - complex128(0, std::sin(half)) * turned[index];
        }
      });
}

}  // namespace paddle
