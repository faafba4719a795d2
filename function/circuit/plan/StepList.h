#pragma once

#include "paddle/function/circuit/plan/Fusion.h"
#include "paddle/function/circuit/plan/SmallMatrices.h"

namespace paddle {

/// Takes the gates that fusion has finished with, and lists each as the cheapest kind of step.
///
/// Its callers name wires as fusion does. A swap that only shows in the product of earlier gates
/// comes too late for those names, so this class renames them once more.
class StepList {
 public:
  StepList(int qubits, bool hasFlips);

  void swap(int first, int second) { std::swap(wireOf_[first], wireOf_[second]); }

  void addPhase(const Angle& angle, uint64_t controls);
  /// The same, but of the opposite angle where the parity of `parity` is odd.
  void addParityPhase(const Angle& angle, uint64_t parity, uint64_t controls);
  void addRotation(const Angle& halfAngle, int target);
  void addSingle(const Matrix2& matrix, int target, uint64_t controls);
  void addPair(const Matrix4& matrix, int low, int high);
  /// For a matrix of which `isPhaseDiagonal` holds.
  void addDiagonal(const complex128* matrix, const std::vector<int>& targets, uint64_t controls);
  void addDense(const MatrixGate& gate, const std::vector<int>& targets, uint64_t controls);

  /// Ends the segment.
  template <class WidePass>
  void addWide(WidePass pass) {
    for (int& target : pass.targets) target = wireOf_[target];
    pass.controls = renamed(pass.controls);
    result_.segments.back().wide = std::move(pass);
    result_.segments.emplace_back();
  }

  /// `wireOfQubit` is in the callers' names.
  FusedCircuit finish(const std::vector<int>& wireOfQubit);

 private:
  uint64_t renamed(uint64_t wires) const;
  void add(Step step);
  size_t keep(const complex128* numbers, size_t count);
  int bind(const Angle& angle);

  bool hasFlips_;
  std::vector<int> wireOf_;
  FusedCircuit result_;
};

}  // namespace paddle
