#pragma once

#include <map>
#include <tuple>

#include "paddle/function/circuit/Circuit.h"

namespace paddle {

/// With their plans, so many gates take some tens of megabytes.
constexpr size_t kMostKeptGates = size_t{1} << 16;
/// What a circuit and its plan count towards that.
inline size_t keptGatesOf(const Circuit& circuit) { return circuit.gates().size() + 16; }

/// Appends the gate, or else the channel's first operator.
void addUndisturbed(const CircuitGate& gate, Circuit& circuit);

/// Stretches of noisy circuits, with one operator in the place of each channel. Histories that draw
/// alike within a stretch get the same circuit for it, and so share its plan.
class DrawnCircuits {
 public:
  /// The operator that a channel takes, and its weight on the state.
  struct Draw {
    size_t gate;
    int outcome;
    double weight;

    bool operator<(const Draw& other) const {
      return std::tie(gate, outcome, weight) < std::tie(other.gate, other.outcome, other.weight);
    }
  };

  /// The gates from `begin` to `end`. A channel that is not among the ascending `draws` takes its
  /// first operator.
  Circuit of(const Circuit& noisy, size_t begin, size_t end, std::vector<Draw> draws);

 private:
  struct Kept {
    /// While it lives, no other circuit has its identity.
    Circuit noisy;
    Circuit drawn;
  };

  std::map<std::tuple<const void*, size_t, size_t, std::vector<Draw>>, Kept> kept_;
  size_t gates_ = 0;
};

}  // namespace paddle
