// A PermutationPass as both back ends run it. An amplitude's place in its tile says which vectors
// of the basis its index has. A back end follows that place, and the index's parities, through the
// moves.
#pragma once

#include <algorithm>

#include "paddle/function/circuit/plan/PermutationPass.h"
#include "paddle/math/base/Bits.h"

namespace paddle {

struct PermutationTables {
  struct alignas(16) Move {
    /// It acts where these parities have these values.
    uint32_t reads;
    uint32_t values;
    /// What it then adds to the parities, and to an amplitude's place in the tile.
    uint32_t parities;
    uint32_t place;

    PADDLE_HOST_DEVICE void apply(uint32_t& ownParities, uint32_t& ownPlace) const {
      if (((ownParities ^ values) & reads) != 0) return;
      ownParities ^= parities;
      ownPlace ^= place;
    }
  };

  explicit PermutationTables(const PermutationPass& pass)
      : tileBits(static_cast<int>(pass.basis.size())),
        moveCount(static_cast<int>(pass.moves.size())) {
    std::copy(pass.parities.begin(), pass.parities.end(), masks);
    std::vector<int> own;
    for (int j = 0; j < tileBits; ++j) {
      basis[j] = pass.basis[j];
      paritiesOfBasis[j] = paritiesOf(basis[j]);
      varying |= paritiesOfBasis[j];
      own.push_back(63 - __builtin_clzll(basis[j]));
    }
    ownBits = maskOf(own);
    std::transform(pass.moves.begin(), pass.moves.end(), moves,
                   [&](const PermutationPass::Move& move) {
                     return Move{move.odd | move.even, move.odd, paritiesOf(move.target),
                                 static_cast<uint32_t>(gatherBits(move.target, own))};
                   });
  }

  uint32_t paritiesOf(uint64_t index) const {
    uint32_t parities = 0;
    for (size_t k = 0; k < kMaxParities; ++k)
      parities |= hasOddCount(index & masks[k]) ? 1U << k : 0;
    return parities;
  }

  int tileBits;
  int moveCount;
  /// The basis's highest bits. Each tile has one index in which they are all 0.
  uint64_t ownBits = 0;
  /// The other parities have one value for a whole tile.
  uint32_t varying = 0;
  /// Bit j of a place adds these to the index, and to its parities.
  uint64_t basis[16] = {};
  uint32_t paritiesOfBasis[16] = {};
  uint64_t masks[kMaxParities] = {};
  Move moves[kMaxMoves] = {};
};

}  // namespace paddle
