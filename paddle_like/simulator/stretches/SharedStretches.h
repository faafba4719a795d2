#pragma once

#include <functional>

#include "paddle_like/simulator/stretches/PauliSlots.h"

namespace paddle {

/// Pieces of noisy circuits, in forms for which a Pauli error needs no plan of its own. On a small
/// state, a piece has slots for the errors of the next few histories. Otherwise a history's errors
/// are gates, and follow the outline of the piece without them.
class SharedStretches {
 public:
  /// `comingStreams` gives those of the shots that run next, in order. Slots are only for those.
  SharedStretches(DeviceType device, DrawnCircuits& drawn,
                  std::function<std::vector<uint64_t>()> comingStreams)
      : device_(device), drawn_(drawn), comingStreams_(std::move(comingStreams)) {}

  /// The circuit's first channel takes the draw `firstDraw`.
  BoundCircuit of(const BoundCircuit& noisy, const Piece& piece, uint64_t firstDraw);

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

  /// `rest` is the piece without those errors. It is null unless slots are faster.
  std::shared_ptr<const Slotted> slottedFor(const PauliSlots::Errors& errors,
                                            const PauliSlots& places, const Piece& rest,
                                            bool isPlain, Sharing& sharing, uint64_t firstDraw);
  std::shared_ptr<const Slotted> withComingErrors(PauliSlots::Errors slots,
                                                  const PauliSlots& places, const Piece& piece,
                                                  uint64_t firstDraw) const;

  DeviceType device_;
  DrawnCircuits& drawn_;
  std::function<std::vector<uint64_t>()> comingStreams_;
  /// By the identity of the noisy circuit.
  std::map<const void*, Stretch> stretches_;
  /// Of all but each stretch's first plain piece, since the program's size limits only those.
  size_t gates_ = 0;
};

}  // namespace paddle
