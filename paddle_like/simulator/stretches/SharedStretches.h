#pragma once

#include <functional>
#include <optional>

#include "paddle_like/simulator/stretches/PauliSlots.h"

namespace paddle {

/// Pieces of noisy circuits, each with slots for the Pauli errors of the next few histories.
class SharedStretches {
 public:
  /// `comingStreams` gives those of the shots that run next, in order.
  SharedStretches(DeviceType device, std::function<std::vector<uint64_t>()> comingStreams)
      : device_(device), comingStreams_(std::move(comingStreams)) {}

  /// The piece, with its Pauli errors as further parameters. The circuit's first channel takes the
  /// draw `firstDraw`. There is none if a plan of its own is faster, or no history could share one.
  std::optional<BoundCircuit> of(const BoundCircuit& noisy, const Piece& piece, uint64_t firstDraw);

 private:
  struct Slotted {
    PauliSlots::Errors slots;
    Circuit circuit;
  };

  /// For the histories that differ in a piece only by Pauli errors.
  struct Sharing {
    /// By the first draw, since a shot has other errors in each turn of a loop.
    std::map<uint64_t, std::shared_ptr<const Slotted>> ofTurn;
    /// If the piece is short, it may have all the slots that any turn needs.
    std::shared_ptr<const Slotted> latest;
  };

  struct Stretch {
    explicit Stretch(const Circuit& noisy) : places(noisy) {}

    PauliSlots places;
    /// They have only the draws that are no Pauli errors.
    std::map<Piece, Sharing> pieces;
  };

  std::shared_ptr<const Slotted> withComingErrors(PauliSlots::Errors slots,
                                                  const PauliSlots& places, const Piece& piece,
                                                  uint64_t firstDraw) const;

  DeviceType device_;
  std::function<std::vector<uint64_t>()> comingStreams_;
  /// By the identity of the noisy circuit.
  std::map<const void*, Stretch> stretches_;
  /// Of all but each stretch's first plain piece, since the program's size limits only those.
  size_t gates_ = 0;
};

}  // namespace paddle
