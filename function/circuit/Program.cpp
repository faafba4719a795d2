#include "paddle/function/circuit/Program.h"

#include "paddle/math/Fail.h"

namespace paddle {

Program::Program(const Circuit& circuit, bool measureAll)
    : Declarations{circuit.qubits(), 0, {}, circuit.parameters()},
      circuits{circuit},
      instructions(1) {
  if (!measureAll) return;
  clbits = qubits;
  registers = {{"meas", 0, clbits}};
  for (int qubit = 0; qubit < qubits; ++qubit) {
    finalMeasurements.push_back({Instruction::kMeasure, static_cast<size_t>(qubit), qubit});
  }
}

const Circuit& Program::asCircuit() const {
  if (dynamic || resetsFirst || start)
    fail("the state depends on a measurement or a reset; a Simulator runs such a circuit");
  return circuits.at(0);
}

}  // namespace paddle
