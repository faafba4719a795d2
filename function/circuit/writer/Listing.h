#pragma once

#include "paddle/function/circuit/Program.h"

namespace paddle {

/// What a reader writes: instructions in their source's order. Each kGates instruction has the
/// gates from its `operand` to its `target`.
struct Listing : Declarations {
  std::vector<CircuitGate> gates;
  std::vector<Instruction> instructions;
};

/// A gate's controls are a mask, so gates name wires, of which there are 62. A circuit may have any
/// number of qubits, and a new table starts whenever the wires run out.
struct WireTable {
  size_t firstGate = 0;
  /// The user's number of each wire's qubit.
  std::vector<size_t> qubits;
};

/// Takes a listing whose gates name wires, and whose instructions and start name the user's qubits.
/// Leaves out the qubits that `reading` can do without, and numbers the others from 0.
void keepNeededQubits(Listing& listing, const std::vector<WireTable>& tables, size_t declared,
                      const Reading& reading);

/// Moves final measurements to the end, and joins the gates between the others into circuits.
Program arrange(Listing listing, const Reading& reading);

}  // namespace paddle
