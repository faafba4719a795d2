// A whole job for a Simulator: circuits, and the measurements and branches between them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "paddle/function/circuit/Circuit.h"
#include "paddle/function/circuit/Condition.h"

namespace paddle {

/// A named run of a program's classical bits.
struct ClassicalRegister {
  /// As the source spells it. It may be empty.
  std::string name;
  /// The number of its lowest bit among all the program's.
  size_t first = 0;
  /// How many bits it has.
  size_t size = 0;
};

/// One step of a program.
struct Instruction {
  /// What an instruction can do.
  enum Kind {
    kGates,       ///< Applies the circuit `operand`.
    kMeasure,     ///< Measures `qubit` into the classical bit `operand`.
    kReset,       ///< Sets `qubit` to 0.
    kJumpUnless,  ///< Goes on at `target`, unless the condition `operand` holds.
    kJump,        ///< Goes on at `target`.
  };

  /// What this one does.
  Kind kind = kGates;
  /// For kGates, an index into `Program::circuits`; for kMeasure, the classical bit; for
  /// kJumpUnless, an index into `Program::conditions`.
  size_t operand = 0;
  /// The qubit that is measured or reset.
  int qubit = 0;
  /// The instruction that a jump leads to, always a later one.
  size_t target = 0;
  /// Whether a measurement records the opposite of its result.
  bool inverted = false;
};

/// Amplitudes that some qubits have from the start. The others start as 0.
struct StartingState {
  /// The first is the low bit of an amplitude's index.
  std::vector<int> qubits;
  /// One for each value of those qubits.
  std::vector<complex128> amplitudes;
};

/// The user's numbers of a program's qubits, where it leaves out idle ones, which stay 0.
struct QubitLabels {
  /// How many qubits the user's circuit has.
  size_t declared = 0;
  /// The user's number of each of the program's qubits, ascending.
  std::vector<size_t> kept;
};

/// What a program's instructions refer to.
struct Declarations {
  /// The number of qubits in the state.
  int qubits = 0;
  /// The number of classical bits, which start as 0.
  size_t clbits = 0;
  /// The classical bits' registers, in the order of their declaration.
  std::vector<ClassicalRegister> registers;
  /// The names of the parameters, which all the circuits share.
  std::vector<std::string> parameters;
  /// What the jumps test.
  std::vector<Condition> conditions;
  /// Empty if every qubit starts as 0.
  std::optional<StartingState> start;
  /// Empty if no qubit is left out.
  std::optional<QubitLabels> labels;
  /// The name of the text that it was read from, and the paths of the files which that includes.
  std::vector<std::string> sources;
};

/// Circuits, and the measurements and branches between them. `readQasm` and `parseQasm` make one,
/// and `Simulator::run` runs it.
struct Program : Declarations {
  /// The runs of gates that the instructions apply.
  std::vector<Circuit> circuits;
  /// What a shot does, in order, before the final measurements.
  std::vector<Instruction> instructions;
  /// Those that nothing depends on, moved to the end. One state gives all their shots.
  std::vector<Instruction> finalMeasurements;
  /// Whether the state depends on a measurement or a reset. The program then leaves out the gates
  /// that no measurement depends on. Otherwise it has exactly one circuit.
  bool dynamic = false;
  /// If so, the first such measurement or reset, for messages.
  std::optional<Instruction> midCircuit;
  /// Whether it leaves out a reset, for coming before all gates on its qubit.
  bool resetsFirst = false;

  /// Whether it measures anything. A reset counts as a measurement.
  bool measures() const { return dynamic || !finalMeasurements.empty(); }
  /// Its gates, to apply to any state. Throws if it is more than gates and final measurements.
  const Circuit& asCircuit() const;

  /// A program with no qubits.
  Program() : Program(Circuit()) {}
  /// A program that only applies `circuit`, and perhaps measures every qubit in the end.
  explicit Program(const Circuit& circuit, bool measureAll = false);
};

}  // namespace paddle
