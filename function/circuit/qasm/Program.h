#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "paddle/function/circuit/Circuit.h"
#include "paddle/function/circuit/qasm/Condition.h"

namespace paddle {

struct ClassicalRegister {
  std::string name;
  size_t first = 0;
  size_t size = 0;
};

struct Instruction {
  enum Kind { kGates, kMeasure, kReset, kJumpUnless, kJump };

  Kind kind = kGates;
  /// For kGates, an index into `Program::circuits`; for kMeasure, the classical bit; for
  /// kJumpUnless, an index into `Program::conditions`.
  size_t operand = 0;
  int qubit = 0;
  /// The instruction that a jump leads to, always a later one.
  size_t target = 0;
  /// Whether a measurement records the opposite of its result.
  bool inverted = false;
};

/// Amplitudes that some qubits have from the start. The first is their index's low bit.
struct StartingState {
  std::vector<int> qubits;
  std::vector<complex128> amplitudes;
};

/// The user's numbers of a program's qubits, where it leaves out idle ones, which stay 0.
struct QubitLabels {
  size_t declared = 0;
  /// Ascending.
  std::vector<size_t> kept;
};

/// What a program's instructions refer to.
struct Declarations {
  int qubits = 0;
  size_t clbits = 0;
  std::vector<ClassicalRegister> registers;
  std::vector<std::string> parameters;
  std::vector<Condition> conditions;
  std::optional<StartingState> start;
  std::optional<QubitLabels> labels;
  /// The name of the text that it was read from, and the paths of the files which that includes.
  std::vector<std::string> sources;
};

/// Circuits, and the measurements and branches between them.
struct Program : Declarations {
  std::vector<Circuit> circuits;
  std::vector<Instruction> instructions;
  /// Those that nothing depends on, moved to the end. One state gives all their shots.
  std::vector<Instruction> finalMeasurements;
  /// Whether the state depends on a measurement or a reset. The program then leaves out the gates
  /// that no measurement depends on. Otherwise it has exactly one circuit.
  bool dynamic = false;
  /// Whether it leaves out a reset, for coming before all gates on its qubit.
  bool resetsFirst = false;

  /// A reset counts as a measurement.
  bool measures() const { return dynamic || !finalMeasurements.empty(); }
  /// Its gates, to apply to any state. Throws if it is more than gates and final measurements.
  const Circuit& asCircuit() const;

  Program() : Program(Circuit()) {}
  /// A program that only applies `circuit`, and perhaps measures every qubit in the end.
  explicit Program(const Circuit& circuit, bool measureAll = false);
};

/// Gets a file's number of qubits before its own gates are expanded, and may throw.
using QubitCheck = std::function<void(int)>;

/// OpenQASM 2 or 3. Errors start with `name`, and includes are looked for beside it.
Program parseQasm(std::string text, const std::string& name = "<text>",
                  const QubitCheck& check = {});
Program readQasm(const std::string& path, const QubitCheck& check = {});

}  // namespace paddle
