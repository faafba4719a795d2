// One gate at a time on a state in double precision, for the circuit functions' references.
#pragma once

#include "paddle/function/circuit/Circuit.h"

namespace paddle {

using Amplitudes = std::vector<complex128>;

void applyReferenceGate(const CircuitGate& gate, const std::vector<double>& parameters, int qubits,
                        Amplitudes& state);

/// H times the state where the gate's controls are 1, and 0 elsewhere. The terms lie on its
/// targets.
Amplitudes timesHamiltonian(const CircuitGate& gate, const std::vector<PauliTerm>& hamiltonian,
                            const Amplitudes& state);

}  // namespace paddle
