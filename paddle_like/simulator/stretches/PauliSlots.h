// Up to a phase, a Pauli error on a qubit is Z, RY(pi), or the one after the other. Histories can
// thus share one circuit, and its plan: it has those two gates wherever any of them has an error,
// with angles that are parameters of 0 or pi.
#pragma once

#include <map>
#include <set>
#include <tuple>

#include "paddle/math/Array.h"
#include "paddle_like/simulator/stretches/DrawnCircuits.h"

namespace paddle {

/// The places for Pauli errors in a noisy circuit. An error is counted from its channel's first
/// operator, which the shared circuit always applies.
class PauliSlots {
 public:
  /// One of the two gates of an error, after the channel that is the circuit's `gate`.
  struct Slot {
    size_t gate;
    int qubit;
    bool turns;

    bool operator<(const Slot& other) const {
      return std::tie(gate, qubit, turns) < std::tie(other.gate, other.qubit, other.turns);
    }
  };
  using Errors = std::set<Slot>;

  /// The most histories whose errors are gathered for one plan.
  static constexpr size_t kMostSharers = 256;

  explicit PauliSlots(Circuit noisy);

  size_t channels() const { return channels_.size(); }
  /// Whether the channel that is this gate is a mixture of Pauli strings.
  bool isPauli(size_t gate) const { return !paulisAt(gate).empty(); }
  bool areAllPauli() const;

  /// For such a channel's operator.
  void addErrors(size_t gate, int outcome, Errors& errors) const;
  /// The angle of the phase that those errors lack to make that operator.
  double phaseOf(size_t gate, int outcome) const;
  /// Those in the piece, of a shot in which the circuit's first channel takes that draw. They do
  /// not depend on the state.
  Errors errorsOf(const Piece& piece, uint64_t stream, uint64_t firstDraw) const;

  /// From this many slots on, a further one slows its sharers down by more than it saves them, if
  /// each has about so many errors.
  size_t mostSlots(const Piece& piece, size_t errors, DeviceType device) const;
  /// Its parameters are the piece's, and then the slots in order.
  Circuit circuitWith(const Piece& piece, const Errors& slots) const;
  /// The piece with these errors as fixed gates, where they fit the outline of the piece alone.
  Circuit circuitWithErrors(const Piece& piece, const Errors& errors) const;
  /// Appends the parameters of a history, whose errors are among the slots.
  static void addAngles(const Errors& errors, const Errors& slots, std::vector<double>& angles);

 private:
  /// Bit j stands for a channel's qubit j.
  struct Pauli {
    uint64_t flips = 0;
    uint64_t signs = 0;
    /// The operator is a positive multiple of e^(i phase) Z X.
    double phase = 0;
  };

  static std::vector<Pauli> paulisOf(const Channel& channel);
  const std::vector<Pauli>& paulisAt(size_t gate) const;
  size_t channelsBefore(size_t gate) const;

  Circuit noisy_;
  /// Their numbers among the gates.
  std::vector<size_t> channels_;
  /// Each channel's operators, by its identity. They are left out unless all are Pauli strings.
  std::map<const void*, std::vector<Pauli>> paulis_;
};

}  // namespace paddle
