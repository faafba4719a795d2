// Lays a tile out in shared memory for the exchange between two stages, and folds a stage's flips
// into the addresses at which it is written.
#pragma once

#include "paddle/function/circuit/gpu/Records.h"
#include "paddle/function/circuit/plan/Plan.h"

namespace paddle {

struct EncodedExchange {
  GpuExchange addresses{};
  /// Their `outer` masks are those of `outerPositions`, in the same order, and still 0.
  std::vector<GpuFlip> flips;
  std::vector<uint64_t> outerPositions;
  /// How many of the flips, the first ones, change all of a thread's addresses alike.
  int offsets = 0;
};

struct ExchangeSizes {
  unsigned amplitudeBytes;
  int blockBits;
  int lowBits;
};

/// `flips` are in bits of the index into `tile`, whose positions the holdings name.
EncodedExchange encodeExchange(const std::vector<int>& tile, const GpuHolding& from,
                               const GpuHolding& to, const std::vector<FlipOp>& flips,
                               const ExchangeSizes& sizes);

}  // namespace paddle
