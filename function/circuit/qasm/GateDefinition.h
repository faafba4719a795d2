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

  using Visit =
      std::function<void(const GateDefinition& standardOne, const std::vector<int>& qubits,
                         const std::vector<Angle>& angles)>;
  using VisitAngle = std::function<void(const Angle&)>;

  std::string_view name;
  size_t angles = 0;
  size_t qubits = 0;
  const StandardGate* standard = nullptr;
  bool opaque = false;
  std::vector<Call> body;
  /// The calls that expanding it takes, so that a file can be refused before any is made.
  double work = 1;
  /// The CircuitGates that it makes, if its angles are numbers.
  double parts = 0;
  int depth = 0;

  void makeStandard(const StandardGate& gate);
  void addCall(Call call);
  /// Visits the standard gates that it stands for, in order, and each angle that it passes on.
  void expand(const std::vector<int>& onQubits, const std::vector<Angle>& withAngles,
              const Visit& visit, const VisitAngle& visitAngle) const;
};

}  // namespace paddle::qasm
