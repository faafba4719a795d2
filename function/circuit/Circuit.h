#pragma once

#include <memory>
#include <string>
#include <vector>

#include "paddle/function/circuit/Angle.h"
#include "paddle/function/measure/PauliTerm.h"
#include "paddle/math/ValueType.h"

namespace paddle {

/// What every gate is made of. Each acts only where all of `controls` are 1.
struct CircuitGate {
  enum Kind {
    /// `matrix`, by rows. The first target is its index's low bit.
    kMatrix,
    /// Multiplies by e^(i angle). It has no target.
    kPhase,
    /// RY(angle) on one target, for an angle that depends on parameters.
    kRotation,
    /// exp(-i angle H), for the sum H of `hamiltonian`, on any number of targets.
    kEvolution,
  };

  Kind kind = kMatrix;
  std::vector<int> targets;
  /// Bit q stands for qubit q.
  uint64_t controls = 0;
  std::vector<complex128> matrix;
  Angle angle;
  /// Bit j of a term's masks stands for `targets[j]`.
  std::vector<PauliTerm> hamiltonian;
};

/// The sum of the weights' sizes, which bounds the norm.
double weightOf(const std::vector<PauliTerm>& hamiltonian);
/// Throws if an evolution's series would be too long.
void checkEvolutionLength(double weight, double time);

/// Gates in order, with no measurement. Qubit k is bit k of an amplitude's index.
/// Copies are cheap, and independent of each other.
class Circuit {
 public:
  static constexpr int kMaxQubits = 62;

  explicit Circuit(int qubits = 0);

  /// A call gives the parameters' values in the order in which they were added.
  Angle addParameter(const std::string& name);

  /// A gate by its OpenQASM name, such as `add("crz", {0, 3}, {theta / 2})`. It may get further
  /// controls.
  Circuit& add(const std::string& name, const std::vector<int>& qubits,
               const std::vector<Angle>& angles = {}, const std::vector<int>& controls = {});
  /// Any matrix on 1 to 6 targets, as ApplyGate takes it.
  Circuit& addMatrix(std::vector<complex128> matrix, const std::vector<int>& targets,
                     const std::vector<int>& controls = {});
  Circuit& add(CircuitGate gate);
  /// Makes room for this many gates in all.
  void reserve(size_t gates) { own().gates.reserve(gates); }

  int qubits() const { return data_->qubits; }
  const std::vector<std::string>& parameters() const { return *data_->parameters; }
  const std::vector<CircuitGate>& gates() const { return data_->gates; }
  /// The same for two circuits only if one is an unchanged copy of the other.
  const void* identity() const { return data_.get(); }
  bool hasCopies() const { return data_.use_count() > 1; }

 private:
  struct Data {
    int qubits;
    /// Shared on their own, because a program's many circuits all have the same.
    std::shared_ptr<std::vector<std::string>> parameters =
        std::make_shared<std::vector<std::string>>();
    std::vector<CircuitGate> gates;
  };

  Data& own();
  uint64_t checkedMask(const std::vector<int>& qubits, uint64_t taken) const;
  void checkAngle(const Angle& angle) const;

  std::shared_ptr<Data> data_;
};

}  // namespace paddle
