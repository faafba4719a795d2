// The one table of named gates, for circuits built in C++ and for OpenQASM. Each has Qiskit's
// matrix, global phase included. A new entry needs its definition in StandardGatesTest.cpp, from
// which docs/gates.md is made.
#pragma once

#include <string_view>

#include "paddle/function/circuit/Circuit.h"

namespace paddle {

class GateWriter;

struct StandardGate {
  const char* name;
  size_t angles;
  /// The leading qubits, which are plain controls.
  size_t controls;
  size_t targets;
  /// Whether it is in the first `qelib1.inc`, so that a file which includes that cannot define it.
  bool inPaper;
  void (*write)(GateWriter&);

  size_t qubits() const { return controls + targets; }
  /// Throws unless it takes this many.
  void checkCounts(size_t givenQubits, size_t givenAngles) const;
  /// Appends the gate's parts to `out`. The caller has checked the counts and the qubits.
  void expand(const std::vector<int>& onQubits, const std::vector<Angle>& withAngles,
              uint64_t moreControls, std::vector<CircuitGate>& out) const;
};

/// Null if there is none.
const StandardGate* findStandardGate(std::string_view name);
std::vector<std::string> standardGateNames();

}  // namespace paddle
