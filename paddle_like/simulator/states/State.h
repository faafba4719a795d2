#pragma once

#include <optional>

#include "paddle/function/circuit/Program.h"
#include "paddle/math/Array.h"

namespace paddle {

/// A circuit, and the values of its parameters.
struct BoundCircuit {
  Circuit circuit;
  std::vector<double> values;
  /// The same circuit without its Pauli errors, whose passes and exchanges it is to take over.
  std::optional<Circuit> like;
};

/// What a simulation asks of its state, on one device or split over ranks.
class State {
 public:
  /// An index and its probability.
  using Weighted = std::pair<uint64_t, double>;

  virtual ~State() = default;

  /// Whether it is a density matrix, and so can apply channels.
  virtual bool isMixed() const { return false; }
  virtual bool isSplit() const { return false; }
  virtual Array array() = 0;
  /// Every qubit becomes 0.
  virtual void setToZeros() = 0;
  /// For a state of all zeros.
  virtual void load(const StartingState& start) = 0;
  /// With `toZeros` it starts from the state of all zeros. The state keeps the circuit's plan,
  /// which serves all values of its parameters, while the caller keeps a copy.
  virtual void applyWith(const BoundCircuit& bound, bool toZeros) = 0;
  /// For a circuit without parameters.
  void apply(const Circuit& circuit) { applyWith({circuit}, false); }
  /// Those of the qubit's two values.
  virtual std::vector<double> weights(int qubit) = 0;
  virtual void collapse(int qubit, bool result) = 0;
  virtual void flip(int qubit) = 0;
  virtual std::vector<int64_t> sample(size_t shots, uint64_t seed) = 0;
  virtual std::vector<double> expectations(const std::string& observables) = 0;
  virtual std::vector<Weighted> mostProbable(size_t count) = 0;

 protected:
  /// Of equal ones the lowest index comes first.
  static bool isMoreProbable(const Weighted& a, const Weighted& b) {
    return a.second != b.second ? a.second > b.second : a.first < b.first;
  }
};

}  // namespace paddle
