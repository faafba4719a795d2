#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace paddle {

/// An amplitude's parities fit in one word, and a pass's moves in a kernel's arguments.
constexpr size_t kMaxParities = 32;
constexpr size_t kMaxMoves = 192;

/// A pass that only moves amplitudes. Indices are vectors over GF(2) here, and a tile has those
/// that differ by a sum of vectors of the basis.
struct PermutationPass {
  /// Adds `target`, which is such a sum, to each index whose parities are odd and even as its masks
  /// say. That changes none of those parities.
  struct Move {
    uint64_t target = 0;
    /// Bit k stands for `parities[k]`.
    uint32_t odd = 0;
    uint32_t even = 0;
  };

  /// Ascending, from the single low bits on. Each has a highest bit that no other has.
  std::vector<uint64_t> basis;
  /// Masks of an index.
  std::vector<uint64_t> parities;
  std::vector<Move> moves;
};

}  // namespace paddle
