#pragma once

#include "paddle/math/Array.h"
#include "paddle_like/ranks/Staging.h"
#include "paddle_like/simulator/Team.h"

namespace paddle {

/// Moves amplitudes between ranks, in place, through a few buffers of a fixed size.
class Exchanger {
 public:
  /// `piece` is this rank's part of the state.
  Exchanger(const Team& team, Array piece);

  void run(const Exchange& exchange) const;

 private:
  struct Slot {
    Array sent, received;
  };

  void pack(const Array& part, const Array& buffer) const;
  void unpack(const Array& buffer, const Array& part) const;

  const Team& team_;
  Array piece_;
  int messageBits_;
  std::array<Slot, 2> slots_;
  /// On the GPU, if the slots are on the host instead.
  Array staging_;
};

}  // namespace paddle
