// The planner's first pass: finds the ladders of CX in which circuits spell a Pauli rotation.
#pragma once

#include "paddle/function/circuit/Circuit.h"

namespace paddle {

struct KeptGate {
  const CircuitGate* gate;
  /// Unless it is 0, the gate is a phase that reads the parity of these qubits in place of its own.
  uint64_t parity = 0;
};

/// Two equal CX cancel if only phases lie between them on the target, which then read the control
/// too. From the inside out, that removes a whole ladder. The result points into the circuit.
std::vector<KeptGate> collapseLadders(const Circuit& circuit);

/// e^(i everywhere) exp(-i turn Z / 2), for the product Z of Pauli's Z on some qubits.
struct ParityAngles {
  Angle everywhere;
  Angle turn;
};

/// For a gate that `collapseLadders` has given a parity.
ParityAngles parityAnglesOf(const CircuitGate& gate);

}  // namespace paddle
