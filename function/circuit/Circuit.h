#pragma once

#include <memory>
#include <string>
#include <vector>

#include "paddle/function/circuit/Angle.h"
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
  };

  Kind kind = kMatrix;
  std::vector<int> targets;
  /// Bit q stands for qubit q.
  uint64_t controls = 0;
  std::vector<complex128> matrix;
  Angle angle;
};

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

  int qubits() const { return data_->qubits; }
  const std::vector<std::string>& parameters() const { return *data_->parameters; }
  const std::vector<CircuitGate>& gates() const { return data_->gates; }
  /// Whether one is an unchanged copy of the other.
  bool isCopyOf(const Circuit& other) const { return data_ == other.data_; }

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
