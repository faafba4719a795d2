// A quantum circuit: gates in order, which ApplyCircuit and Simulator run.
#pragma once

#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "paddle/function/circuit/Angle.h"
#include "paddle/function/circuit/Channel.h"
#include "paddle/function/measure/PauliTerm.h"
#include "paddle/math/ValueType.h"

namespace paddle {

/// A fixed matrix on 1 to 6 targets. It need not be unitary.
struct MatrixGate {
  /// By rows. The first target is the low bit of a row's or a column's number.
  std::vector<complex128> entries;
};

/// Multiplies by e^(i angle). It has no target, so its controls say where.
struct PhaseGate {
  /// In radians.
  Angle angle;
};

/// RY(angle) on one target. With phases it makes any one-qubit gate that depends on parameters.
struct RotationGate {
  /// In radians.
  Angle angle;
};

/// exp(-i time H) on any number of targets, for a sum H of Pauli strings that need not commute.
struct EvolutionGate {
  /// The terms of H. Bit j of a term's masks stands for the gate's target j.
  std::vector<PauliTerm> hamiltonian;
  /// Its product with the sum of the weights' sizes may be at most 10^6.
  Angle time;
};

/// exp(-i angle P / 2) on any number of targets, for one string P of Pauli matrices. It has X on
/// the targets of `flips` alone, Z on those of `signs` alone, and Y on those of both.
struct PauliRotationGate {
  uint64_t flips = 0;  ///< Bit j stands for the gate's target j.
  uint64_t signs = 0;  ///< Likewise.
  Angle angle;         ///< In radians.
};

/// One operation of a circuit. A named gate becomes one or several: `rz` is two phases.
struct CircuitGate {
  /// The qubits that it acts on.
  std::vector<int> targets;
  /// It acts only where all these qubits are 1. Bit q stands for qubit q.
  uint64_t controls = 0;
  /// What it does there. A channel has no controls, and only a Simulator runs one.
  std::variant<MatrixGate, PhaseGate, RotationGate, EvolutionGate, PauliRotationGate, Channel>
      action;
};

/// A gate that was added to a circuit by its name, to which a NoiseModel can attach errors.
struct NamedGate {
  const char* name = nullptr;  ///< As `Circuit::add` took it.
  std::vector<int> qubits;     ///< Likewise.
  size_t end = 0;              ///< The number of the circuit's first operation after it.
};

/// Gates in order, with no measurement. Qubit k is bit k of an amplitude's index.
/// Copies are cheap, and independent of each other. A gate that is refused changes nothing.
class Circuit {
 public:
  /// The most qubits that a circuit may have.
  static constexpr int kMaxQubits = 62;

  /// A circuit without gates.
  explicit Circuit(int qubits = 0);

  /// Declares a parameter, and returns it for use in angles. A call gives the parameters' values in
  /// the order in which they were added.
  Angle addParameter(const std::string& name);

  /// Appends a gate by its OpenQASM name, such as `add("crz", {0, 3}, {theta / 2})`. It acts only
  /// where all the further `controls` are 1. docs/gates.md lists the names.
  Circuit& add(const std::string& name, const std::vector<int>& qubits,
               const std::vector<Angle>& angles = {}, const std::vector<int>& controls = {});
  /// Appends any matrix on 1 to 6 targets, by rows, with the first target as the low bit.
  Circuit& addMatrix(std::vector<complex128> matrix, const std::vector<int>& targets,
                     const std::vector<int>& controls = {});
  /// Appends exp(-i angle P / 2). P has one of the letters I, X, Y and Z for each of `qubits`, in
  /// their order, as in `addPauliRotation("XZY", {0, 1, 4}, theta)`.
  Circuit& addPauliRotation(const std::string& letters, const std::vector<int>& qubits,
                            const Angle& angle, const std::vector<int>& controls = {});
  /// Appends noise on as many qubits as the channel has, such as `addChannel(Channel(kraus), {0})`.
  Circuit& addChannel(const Channel& channel, const std::vector<int>& qubits) {
    return add({qubits, 0, channel});
  }
  /// Appends one operation, such as one of another circuit's `gates()`.
  Circuit& add(CircuitGate gate);
  /// Makes room for this many operations in all.
  void reserve(size_t gates) { own().gates.reserve(gates); }

  /// The number of qubits.
  int qubits() const { return data_->qubits; }
  /// The parameters' names, in the order in which they were added.
  const std::vector<std::string>& parameters() const { return *data_->parameters; }
  /// The operations, in the order in which they apply.
  const std::vector<CircuitGate>& gates() const { return data_->gates; }
  /// Those that were added by name and without further controls, in order.
  const std::vector<NamedGate>& namedGates() const { return data_->named; }
  /// A key for caches: the same for two circuits only if one is an unchanged copy of the other.
  const void* identity() const { return data_.get(); }
  /// Whether another circuit has this one's identity.
  bool hasCopies() const { return data_.use_count() > 1; }

 private:
  struct Data {
    int qubits;
    /// Shared on their own, because a program's many circuits all have the same.
    std::shared_ptr<std::vector<std::string>> parameters =
        std::make_shared<std::vector<std::string>>();
    std::vector<CircuitGate> gates;
    std::vector<NamedGate> named;
  };

  Data& own();
  uint64_t checkedMask(const std::vector<int>& qubits, uint64_t taken) const;
  void checkAngle(const Angle& angle) const;

  std::shared_ptr<Data> data_;
};

}  // namespace paddle
