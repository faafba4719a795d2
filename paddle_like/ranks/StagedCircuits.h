#pragma once

#include <map>
#include <optional>
#include <tuple>

#include "paddle_like/ranks/Staging.h"

namespace paddle {

/// What one rank runs of a circuit, from one placement.
struct StagedCircuit {
  /// Each exchange, and the circuit on the rank's piece that follows it, unless no rank has a gate.
  std::vector<std::pair<Exchange, std::optional<Circuit>>> stages;
  Placement after;
  /// What a rank sends, in pieces and with the final reordering.
  double sent = 0;
  /// Whether that would be less if every rotation by a parameter were left out.
  bool sendsForParameters = false;
};

/// Gives a circuit that runs again the same circuits on a rank's piece, which so keep their plans.
class StagedCircuits {
 public:
  explicit StagedCircuits(int rank) : rank_(rank) {}

  /// The result lasts until the next call.
  const StagedCircuit& of(const Circuit& circuit, const Placement& placement, bool fromZeros);

 private:
  struct Kept {
    /// While it lives, no other circuit has its identity.
    Circuit circuit;
    StagedCircuit staged;
  };

  int rank_;
  std::map<std::tuple<const void*, std::vector<int>, bool>, Kept> kept_;
  size_t gates_ = 0;
};

/// The circuit with numbers for its angles and without its rotations by 0, if the ranks then send
/// less than `sent`.
std::optional<Circuit> boundToSendLess(const Circuit& circuit, const std::vector<double>& values,
                                       const Placement& placement, bool fromZeros, double sent);

}  // namespace paddle
