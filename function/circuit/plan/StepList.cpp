#include "paddle/function/circuit/plan/StepList.h"

#include <numeric>

#include "paddle/math/base/Bits.h"

namespace paddle {

StepList::StepList(int qubits, bool hasFlips) : hasFlips_(hasFlips), wireOf_(qubits) {
  std::iota(wireOf_.begin(), wireOf_.end(), 0);
  result_.segments.emplace_back();
}

void StepList::addPhase(const Angle& angle, uint64_t controls) {
  add({0, controls,
       angle.isNumber() ? PhaseStep{std::polar(1.0, angle.number())} : PhaseStep{1, bind(angle)}});
}

void StepList::addParityPhase(const Angle& angle, uint64_t parity, uint64_t controls) {
  const PhaseStep phase =
      angle.isNumber() ? PhaseStep{std::polar(1.0, angle.number())} : PhaseStep{1, bind(angle)};
  add({0, controls | parity, ParityStep{renamed(parity), phase}});
}

void StepList::addRotation(const Angle& halfAngle, int target) {
  add({bit(target), 0, RotationStep{bind(halfAngle)}});
}

void StepList::addSingle(const Matrix2& matrix, int target, uint64_t controls) {
  if (matrix == kIdentity2) return;
  if (isPhaseDiagonal(matrix.data(), 2)) return addDiagonal(matrix.data(), {target}, controls);
  // A flip with phases, as Y is, still takes only one rotation if it has no controls.
  const Matrix2 unflipped = kFlip * matrix;
  if (hasFlips_ && (controls != 0 || matrix == kFlip) && isPhaseDiagonal(unflipped.data(), 2)) {
    if (unflipped != kIdentity2) addDiagonal(unflipped.data(), {target}, controls);
    return add({bit(target), controls, FlipStep{}});
  }
  add({bit(target), controls, SingleStep{keep(matrix.data(), 4)}});
}

void StepList::addPair(const Matrix4& matrix, int low, int high) {
  const Matrix4 ordered = wireOf_[low] < wireOf_[high] ? matrix : kSwap * matrix * kSwap;
  add({bit(low) | bit(high), 0, PairStep{keep(ordered.data(), 16)}});
}

// Entry j is the product of the terms of all subsets of j's bits.
void StepList::addDiagonal(const complex128* matrix, const std::vector<int>& targets,
                           uint64_t controls) {
  const size_t side = size_t{1} << targets.size();
  std::vector<complex128> terms(side);
  for (size_t j = 0; j < side; ++j) terms[j] = matrix[j * (side + 1)];
  for (size_t step = 1; step < side; step *= 2) {
    for (size_t j = step; j < side; j = (j + 1) | step) {
      terms[j] = times(terms[j], std::conj(terms[j ^ step])) / std::norm(terms[j ^ step]);
    }
  }
  for (size_t j = 0; j < side; ++j) {
    if (std::norm(terms[j] - 1.0) >= kNoise)
      add({0, controls | scatterBits(j, targets), PhaseStep{terms[j]}});
  }
}

void StepList::addDense(const MatrixGate& gate, const std::vector<int>& targets,
                        uint64_t controls) {
  const uint64_t wires = renamed(maskOf(targets));
  std::vector<int> place(targets.size());
  for (size_t j = 0; j < targets.size(); ++j)
    place[j] = countBits(wires & lowBits(wireOf_[targets[j]]));
  const size_t side = size_t{1} << targets.size();
  std::vector<complex128> ordered(side * side);
  for (size_t at = 0; at < ordered.size(); ++at)
    ordered[scatterBits(at / side, place) * side + scatterBits(at % side, place)] =
        gate.entries[at];
  add({maskOf(targets), controls, DenseStep{keep(ordered.data(), ordered.size())}});
}

FusedCircuit StepList::finish(const std::vector<int>& wireOfQubit) {
  result_.finalQubit.resize(wireOf_.size());
  for (size_t qubit = 0; qubit < wireOf_.size(); ++qubit)
    result_.finalQubit[wireOf_[wireOfQubit[qubit]]] = static_cast<int>(qubit);
  return std::move(result_);
}

uint64_t StepList::renamed(uint64_t wires) const {
  uint64_t result = 0;
  for (const int wire : BitsOf(wires)) result |= bit(wireOf_[wire]);
  return result;
}

void StepList::add(Step step) {
  step.targets = renamed(step.targets);
  step.controls = renamed(step.controls);
  result_.segments.back().steps.push_back(step);
}

size_t StepList::keep(const complex128* numbers, size_t count) {
  result_.numbers.insert(result_.numbers.end(), numbers, numbers + count);
  return result_.numbers.size() - count;
}

int StepList::bind(const Angle& angle) {
  result_.angles.push_back(angle);
  return static_cast<int>(result_.angles.size() - 1);
}

}  // namespace paddle
