#pragma once

#include <functional>
#include <optional>

#include "paddle_like/simulator/DrawnCircuits.h"
#include "paddle_like/simulator/PauliSlots.h"

namespace paddle {

/// Stretches of noisy circuits, each with slots for the Pauli errors of the next few histories.
class SharedStretches {
 public:
  struct Bound {
    Circuit circuit;
    std::vector<double> angles;
  };

  /// `comingStreams` gives those of the shots that run next, in order.
  SharedStretches(DeviceType device, std::function<std::vector<uint64_t>()> comingStreams)
      : device_(device), comingStreams_(std::move(comingStreams)) {}

  /// The stretch with these draws, whose first channel takes the draw `firstDraw`. There is none
  /// unless they are Pauli errors, and another history could share its plan.
  std::optional<Bound> of(const Circuit& noisy, const std::vector<DrawnCircuits::Draw>& draws,
                          uint64_t firstDraw);

 private:
  struct Slotted {
    PauliSlots::Errors slots;
    Circuit circuit;
  };

  struct Stretch {
    explicit Stretch(const Circuit& noisy) : places(noisy) {}

    PauliSlots places;
    /// By the first draw, since a shot has other errors in each turn of a loop.
    std::map<uint64_t, std::shared_ptr<const Slotted>> ofTurn;
    /// If the stretch is short, it may have all the slots that any turn needs.
    std::shared_ptr<const Slotted> latest;
  };

  std::shared_ptr<const Slotted> withComingErrors(PauliSlots::Errors slots,
                                                  const PauliSlots& places,
                                                  uint64_t firstDraw) const;

  DeviceType device_;
  std::function<std::vector<uint64_t>()> comingStreams_;
  /// By the identity of the noisy circuit.
  std::map<const void*, Stretch> stretches_;
  /// Of the circuits beyond each stretch's first, which the program's size does not limit.
  size_t gates_ = 0;
};

}  // namespace paddle
