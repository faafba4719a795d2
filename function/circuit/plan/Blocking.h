// The planner's fourth pass: which of a tile's wires each stage holds in its blocks.
#pragma once

#include "paddle/function/circuit/plan/Tiling.h"

namespace paddle {

/// They must fit in one launch of a GPU. The search for a block looks as many steps ahead.
constexpr size_t kMaxStageFlips = 512;

/// A tile whose steps are shared out among stages.
struct BlockedTile {
  struct StageSteps {
    /// As many wires as the geometry's block has bits. They include every step's targets.
    uint64_t block = 0;
    std::vector<const Step*> steps;
    /// With a direct geometry, these come before the steps. Their targets may be any in the tile.
    std::vector<const Step*> flips;
  };

  /// Without its steps.
  Tile tile;
  /// At least one. A stage without steps only gives the blocks a shape that can be loaded or
  /// stored.
  std::vector<StageSteps> stages;
};

BlockedTile blockTile(Tile tile, const Geometry& geometry, const Effort& effort = {});
std::vector<BlockedTile> blockTiles(std::vector<Tile> tiles, const Geometry& geometry,
                                    const Effort& effort);

}  // namespace paddle
