#include "paddle/function/circuit/Program.h"

#include "paddle/function/circuit/FormulaEvaluation.h"
#include "paddle/function/circuit/GateAlgebra.h"
#include "paddle/math/base/Fail.h"

namespace paddle {

Program::Program(const Circuit& circuit, bool measureAll)
    : Declarations{circuit.qubits(), 0, {}, circuit.parameters()},
      circuits{circuit},
      instructions(1),
      noisy(hasChannel(circuit)) {
  if (!measureAll) return;
  clbits = qubits;
  memory.resize(wordsFor(clbits));
  registers = {{"meas", 0, clbits}};
  for (int qubit = 0; qubit < qubits; ++qubit) {
    finalMeasurements.push_back({Instruction::kMeasure, static_cast<size_t>(qubit), qubit});
  }
}

const Circuit& Program::asCircuit() const {
  if (dynamic || resetsFirst || start)
    fail("the state depends on a measurement or a reset; a Simulator runs such a circuit");
  if (noisy && hasChannel(circuits.at(0))) refuseChannel();
  return circuits.at(0);
}

Program Program::withParameters(const std::vector<double>& values) const {
  Program bound = *this;
  for (Formula& condition : bound.conditions) condition = condition.withParameters(values);
  for (Assignment& assignment : bound.assignments) {
    assignment.offset = assignment.offset.withParameters(values);
    assignment.value = assignment.value.withParameters(values);
  }
  // With computed angles, each use of a circuit needs the named values as well.
  if (!computedAngles.empty()) return bound;
  for (Circuit& circuit : bound.circuits) circuit = paddle::withParameters(circuit, values);
  bound.parameters.clear();
  return bound;
}

}  // namespace paddle
