// The definition of ApplyCircuit: gate by gate, on a copy of each state in double precision.
#include "paddle/function/circuit/CircuitOp.h"
#include "paddle/math/Bits.h"

namespace paddle {
namespace {

// H times the state where the gate's controls are 1, and 0 elsewhere.
std::vector<complex128> timesHamiltonian(const CircuitGate& gate,
                                         const std::vector<complex128>& state) {
  std::vector<complex128> product(state.size());
  for (const PauliTerm& term : gate.hamiltonian) {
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

// By Taylor's series, in steps so short that 20 terms are enough.
void evolve(const CircuitGate& gate, double time, std::vector<complex128>& state) {
  const double weight = weightOf(gate.hamiltonian);
  checkEvolutionLength(weight, time);
  const int steps = std::isfinite(time) ? 1 + static_cast<int>(weight * std::abs(time)) : 1;
  for (int step = 0; step < steps; ++step) {
    std::vector<complex128> term = state;
    for (int order = 1; order <= 20; ++order) {
      term = timesHamiltonian(gate, term);
      for (size_t index = 0; index < state.size(); ++index)
        state[index] += term[index] *= complex128(0, -time / steps / order);
    }
  }
}

void applyGate(CircuitGate gate, double angle, int qubits, std::vector<complex128>& state) {
  if (gate.kind == CircuitGate::kEvolution) return evolve(gate, angle, state);
  if (gate.kind == CircuitGate::kPhase) {
    const complex128 factor(std::cos(angle), std::sin(angle));
    for (size_t index = 0; index < state.size(); ++index) {
      if ((index & gate.controls) == gate.controls) state[index] *= factor;
    }
    return;
  }
  if (gate.kind == CircuitGate::kRotation) {
    gate.matrix = {std::cos(angle / 2), -std::sin(angle / 2), std::sin(angle / 2),
                   std::cos(angle / 2)};
  }
  const CircuitRun one{{VALUE_TYPE_COMPLEX128, state.data(), qubits}};
  GateOp::reference(one.gateProblem(gate, gate.matrix.data()));
}

}  // namespace

void CircuitOp::reference(const CircuitProblem& problem) {
  const CircuitRun& run = problem.run;
  visitTypeAmong<complex64, complex128>(run.type, [&](auto zero) {
    using T = decltype(zero);
    const int64_t size = int64_t{1} << run.qubits;
    std::vector<complex128> copy(size);
    for (size_t step = 0; step < loopCount(run.batch); ++step) {
      const LoopOffsets item = loopOffsets(run.batch, step);
      T* state = static_cast<T*>(run.state) + item[0];
      for (int64_t index = 0; index < size; ++index) copy[index] = state[index * run.stride];
      for (const CircuitGate& gate : problem.planned->circuit.gates()) {
        applyGate(gate, gate.angle.evaluate([&](int index) { return run.parameter(item, index); }),
                  run.qubits, copy);
      }
      for (int64_t index = 0; index < size; ++index) state[index * run.stride] = T(copy[index]);
    }
  });
}

}  // namespace paddle
