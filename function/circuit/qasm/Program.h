#pragma once

#include <string>
#include <vector>

#include "paddle/function/circuit/Circuit.h"

namespace paddle {

struct ClassicalRegister {
  std::string name;
  size_t first = 0;
  size_t size = 0;
};

/// Whether some classical bits equal a number, or with `negated` whether they differ from it.
struct Condition {
  size_t first = 0;
  size_t size = 0;
  /// Lowest bit first, without leading zeros. It may be longer than `size`.
  std::vector<bool> value;
  bool negated = false;

  bool holds(const std::vector<bool>& bits) const {
    bool equal = value.size() <= size;
    for (size_t i = 0; i < size && equal; ++i)
      equal = bits[first + i] == (i < value.size() && value[i]);
    return equal != negated;
  }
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
};

/// Circuits, and the measurements and branches between them.
struct Program {
  int qubits = 0;
  size_t clbits = 0;
  std::vector<ClassicalRegister> registers;
  std::vector<std::string> parameters;
  std::vector<Circuit> circuits;
  std::vector<Condition> conditions;
  std::vector<Instruction> instructions;
  /// Those that nothing depends on, moved to the end. One state gives all their shots.
  std::vector<Instruction> finalMeasurements;
  /// Whether the state depends on a measurement or a reset. The program then leaves out the gates
  /// that no measurement depends on. Otherwise it has exactly one circuit.
  bool dynamic = false;

  /// A reset counts as a measurement.
  bool measures() const { return dynamic || !finalMeasurements.empty(); }

  Program() : Program(Circuit()) {}
  /// A program that only applies `circuit`, and perhaps measures every qubit in the end.
  explicit Program(const Circuit& circuit, bool measureAll = false);
};

/// OpenQASM 2 or 3. Errors start with `name`, and includes are looked for beside it.
Program parseQasm(std::string text, const std::string& name = "<text>");
Program readQasm(const std::string& path);

}  // namespace paddle
