// What the simulator asks of paddle_like/ranks/, which splits one state over several ranks.
#pragma once

#include <memory>

#include "paddle/function/circuit/plan/Geometry.h"
#include "paddle_like/simulator/Team.h"
#include "paddle_like/simulator/states/State.h"

namespace paddle {

/// A state of which each rank of `team` holds one piece, in `place`.
std::unique_ptr<State> makeSplitState(const Team& team, int qubits, ValueType type, Place place);

/// The most memory that a rank's buffers for exchanges take on that device.
size_t exchangeBufferBytes(DeviceType device);

/// The passes, exchanges and bytes of each stage, and their totals. `geometry` is that of one
/// piece.
std::string describeSplit(const Program& program, int ranks, ValueType type,
                          const Geometry& geometry);

}  // namespace paddle
