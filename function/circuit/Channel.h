// Noise on a few qubits.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "paddle/math/ValueType.h"

namespace paddle {

/// A map of density matrices on 1 to 6 qubits that preserves the trace. It takes rho to the sum of
/// K rho adjoint(K) over its Kraus operators K. Copies are cheap. Each way to make one throws for
/// numbers that give no such map.
class Channel {
 public:
  /// By rows, with the first qubit as the low bit of a row's or a column's number.
  using Matrix = std::vector<complex128>;

  /// From its Kraus operators.
  explicit Channel(std::vector<Matrix> operators);
  /// One of these channels, each with its probability.
  static Channel mixture(const std::vector<std::pair<double, Channel>>& parts);
  /// Strings such as "XI", with the first qubit's letter first, and their probabilities. Nothing
  /// happens with the probability that is left.
  static Channel pauli(const std::map<std::string, double>& probabilities);
  /// Replaces the state by the wholly mixed one with probability `strength`.
  static Channel depolarizing(double strength, int qubits = 1);
  /// 1 decays to 0 with probability `gamma`. With `excited`, that share of the decay goes to 1.
  static Channel amplitudeDamping(double gamma, double excited = 0);
  /// Shrinks the entries off the diagonal by sqrt(1 - lambda).
  static Channel phaseDamping(double lambda);
  /// Waiting for `time`, in the unit of `t1` and `t2`, which may be infinite. In the end the qubit
  /// is 1 with probability `excited`.
  static Channel thermalRelaxation(double t1, double t2, double time, double excited = 0);
  /// Sets the qubit to 0 or to 1 with these probabilities.
  static Channel resetError(double toZero, double toOne = 0);

  /// This channel, followed by `next` on these of its qubits.
  Channel then(const Channel& next, const std::vector<int>& qubits) const;

  /// How many qubits it acts on.
  int qubits() const { return data_->qubits; }
  /// Its Kraus operators, the most probable first. None is 0.
  const std::vector<Matrix>& operators() const { return data_->operators; }
  /// If each operator is a multiple of a unitary matrix, their probabilities, which then do not
  /// depend on the state. Otherwise it is empty.
  const std::vector<double>& probabilities() const { return data_->probabilities; }
  /// The least probability that the first operator has on any state.
  double sure() const { return data_->sure; }
  /// A key for caches, which copies share.
  const void* identity() const { return data_.get(); }

 private:
  struct Data {
    int qubits = 0;
    std::vector<Matrix> operators;
    std::vector<double> probabilities;
    double sure = 0;
  };

  std::shared_ptr<const Data> data_;
};

}  // namespace paddle
