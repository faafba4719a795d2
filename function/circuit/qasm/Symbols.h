#pragma once

#include "paddle/function/circuit/qasm/GateDefinition.h"

namespace paddle::qasm {

/// Consecutive qubits or classical bits.
struct Range {
  bool quantum = false;
  size_t first = 0;
  size_t size = 0;
  /// A register, over which a statement repeats, and not one of its elements.
  bool whole = false;

  size_t element(size_t turn) const { return first + (whole ? turn : 0); }
};

/// The names that a file has declared. Registers, gates and parameters share one space.
class Symbols {
 public:
  explicit Symbols(const int& version) : version_(version) {}

  /// Makes the gates of `qelib1.inc` or `stdgates.inc` known.
  void includeLibrary(const Token& at);
  /// Throws for a reserved word, or for a name that this version does not allow.
  void checkSpelling(const Token& name) const;

  void addRegister(const Token& name, Range range);
  void addParameter(const Token& name);
  void addGate(const Token& name, GateDefinition gate);

  const Scope& parameters() const { return parameters_; }
  /// Null if there is none.
  const Range* findRegister(std::string_view name) const;
  const GateDefinition& gate(const Token& name);

 private:
  void checkFree(const Token& name) const;
  bool isDeclared(std::string_view name) const;

  const int& version_;
  bool hasLibrary_ = false;
  std::unordered_map<std::string_view, Range> registers_;
  Scope parameters_;
  std::unordered_map<std::string_view, GateDefinition> ownGates_;
  std::unordered_map<std::string_view, GateDefinition> standardGates_;
};

/// Whether the word starts a statement of OpenQASM 3 that we do not run.
bool isUnsupportedWord(std::string_view word);

}  // namespace paddle::qasm
