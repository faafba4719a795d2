#pragma once

#include <map>
#include <optional>
#include <tuple>

#include "paddle_like/ranks/Staging.h"
#include "paddle_like/simulator/states/State.h"

namespace paddle {

/// What one rank runs of a circuit, from one placement.
struct StagedCircuit {
  struct Stage {
    Exchange exchange;
    /// On the rank's piece, unless no rank has a gate. It follows the exchange.
    std::optional<Circuit> local;
    /// That of the same stage without Pauli errors.
    std::optional<Circuit> like;
  };

  std::vector<Stage> stages;
  /// Each stage's `RankStage::globalWires`.
  std::vector<uint64_t> globalWires;
  Placement after;
};

/// Gives a circuit that runs again the same circuits on a rank's piece, which so keep their plans.
class StagedCircuits {
 public:
  explicit StagedCircuits(int rank) : rank_(rank) {}

  /// The result lasts until the next call.
  const StagedCircuit& of(const BoundCircuit& bound, const Placement& placement, bool fromZeros);

 private:
  struct Kept {
    /// While it lives, no other circuit has its identity.
    Circuit circuit;
    StagedCircuit staged;
  };

  struct Cache {
    std::map<std::tuple<const void*, std::vector<int>, bool>, Kept> kept;
    size_t gates = 0;
  };

  const StagedCircuit& find(Cache& cache, const Circuit& circuit, const StagedCircuit* like,
                            const Placement& placement, bool fromZeros) const;

  int rank_;
  /// They are apart, so that the many with errors do not push out the few that they follow.
  Cache plain_;
  Cache withErrors_;
};

}  // namespace paddle
