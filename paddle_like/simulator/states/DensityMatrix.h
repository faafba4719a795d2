#pragma once

#include "paddle_like/simulator/states/StateVector.h"

namespace paddle {

/// The most qubits of a channel, whose matrix here has twice as many targets.
constexpr int kMaxDensityChannel = 3;

/// A density matrix of n qubits as a state of 2n, whose high half numbers the rows. A gate acts on
/// that half, and its conjugate on the other. Its circuits may have channels.
class DensityMatrix final : public State {
 public:
  DensityMatrix(int qubits, ValueType type, Place place);

  bool isMixed() const override { return true; }
  /// Of the shape (2^n, 2^n).
  Array array() override;
  void setToZeros() override { entries_.setToZeros(); }
  void load(const StartingState& start) override;
  void applyWith(const BoundCircuit& bound, bool toZeros) override {
    entries_.applyWith({doubled(bound.circuit), bound.values}, toZeros);
  }
  std::vector<double> weights(int qubit) override;
  void collapse(int qubit, bool result) override;
  void flip(int qubit) override;
  std::vector<int64_t> sample(size_t shots, uint64_t seed) override;
  std::vector<double> expectations(const std::string& observables) override;
  std::vector<Weighted> mostProbable(size_t count) override;

  /// Each basis state's probability.
  std::vector<double> diagonal();
  static std::vector<Weighted> largestOf(const std::vector<double>& probabilities, size_t count);

 private:
  const Circuit& doubled(const Circuit& circuit);
  /// The entries (i, i ^ flips).
  std::vector<complex128> band(uint64_t flips);

  int qubits_;
  StateVector entries_;
  /// By identity. Keeping the original keeps its identity from being used again.
  std::map<const void*, std::pair<Circuit, Circuit>> doubled_;
};

}  // namespace paddle
