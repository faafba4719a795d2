#pragma once

#include <functional>

#include "paddle/function/circuit/StandardGates.h"
#include "paddle/function/circuit/qasm/Expression.h"

namespace paddle::qasm {

/// A gate that a file can call: a standard one, one of its own, or an opaque one.
struct GateDefinition {
  struct Call {
    const GateDefinition* gate;
    std::vector<Expression> angles;
    /// Numbers among the enclosing gate's qubits.
    std::vector<int> qubits;
  };

  using Visit = std::function<void(const GateDefinition& gate, const std::vector<int>& qubits,
                                   const std::vector<Angle>& angles)>;

  std::string_view name;
  size_t angles = 0;
  size_t qubits = 0;
  const StandardGate* standard = nullptr;
  bool opaque = false;
  std::vector<Call> body;
  /// The calls that expanding it takes, so that a file can be refused before any is made.
  double work = 1;
  int depth = 0;

  void addCall(Call call);
  /// Visits this call, and then every call that it leads to, in order.
  void expand(const std::vector<int>& onQubits, const std::vector<Angle>& withAngles,
              const Visit& visit) const;
};

}  // namespace paddle::qasm
