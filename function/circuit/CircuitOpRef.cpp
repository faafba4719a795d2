// The definition of ApplyCircuit: gate by gate, on a copy of each state in double precision.
#include "paddle/function/circuit/CircuitOp.h"

namespace paddle {
namespace {

void applyGate(CircuitGate gate, double angle, int qubits, std::vector<complex128>& state) {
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
