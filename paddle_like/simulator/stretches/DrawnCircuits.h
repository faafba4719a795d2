#pragma once

#include <functional>
#include <map>
#include <tuple>

#include "paddle_like/simulator/states/State.h"

namespace paddle {

/// With their plans, so many gates take some tens of megabytes.
constexpr size_t kMostKeptGates = size_t{1} << 16;
/// What a circuit and its plan count towards that.
inline size_t keptGatesOf(const Circuit& circuit) { return circuit.gates().size() + 16; }

/// The operator that a channel takes, which is divided by the root of `weight`.
struct Draw {
  size_t gate;
  int outcome;
  double weight;

  bool operator<(const Draw& other) const {
    return std::tie(gate, outcome, weight) < std::tie(other.gate, other.outcome, other.weight);
  }
};

/// The gates of a noisy circuit from `begin` to `end`. A channel that is not among the ascending
/// `draws` takes its first operator.
struct Piece {
  size_t begin;
  size_t end;
  std::vector<Draw> draws;

  static Piece wholeOf(const Circuit& noisy) { return {0, noisy.gates().size()}; }
  /// Whether it is all of the circuit, and has no error.
  bool isPlain(const Circuit& noisy) const {
    return begin == 0 && end == noisy.gates().size() && draws.empty();
  }
  /// For the channel at `gate`, whose operator has this weight on the state.
  void addDraw(size_t gate, const Channel& channel, int outcome, double weight);

  bool operator<(const Piece& other) const {
    return std::tie(begin, end, draws) < std::tie(other.begin, other.end, other.draws);
  }
};

/// The piece with one operator in the place of each channel. Each of its angles that is no number
/// becomes a parameter, so that it does not carry those of the whole circuit.
/// `afterChannel` gets each channel's number among the gates, and may append more.
Circuit drawnCircuit(const Circuit& noisy, const Piece& piece,
                     const std::function<void(size_t, Circuit&)>& afterChannel = {});
/// The values of those parameters.
std::vector<double> valuesIn(const BoundCircuit& noisy, const Piece& piece);

/// Gives histories that draw alike within a piece the same circuit for it, and so the same plan.
class DrawnCircuits {
 public:
  Circuit of(const Circuit& noisy, const Piece& piece) {
    return of(noisy, piece, [&] { return drawnCircuit(noisy, piece); });
  }
  /// `make` gives a circuit that equals the drawn one as a matrix.
  Circuit of(const Circuit& noisy, const Piece& piece, const std::function<Circuit()>& make);

 private:
  struct Kept {
    /// While it lives, no other circuit has its identity.
    Circuit noisy;
    Circuit drawn;
  };
  using Cache = std::map<std::pair<const void*, Piece>, Kept>;

  /// The program's size limits these.
  Cache plain_;
  Cache others_;
  /// Of the others.
  size_t gates_ = 0;
};

}  // namespace paddle
