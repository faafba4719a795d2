// A Pauli error that stays where it happened may spoil a ladder of CX, or need a qubit at hand that
// the gates around it only read. Next to a gate that mixes its qubit anyway, it does neither.
#pragma once

#include "paddle/function/circuit/Circuit.h"

namespace paddle {

/// Z on the qubits of `signs` and then X on those of `flips`, after so many of a circuit's gates.
struct PauliError {
  size_t after = 0;
  uint64_t flips = 0;
  uint64_t signs = 0;
};

/// The circuit with these errors, which are in ascending order. Each has moved back through CX,
/// phases and controls to a gate that mixes its qubit, or else forwards to one.
Circuit withErrors(const Circuit& circuit, const std::vector<PauliError>& errors);

}  // namespace paddle
