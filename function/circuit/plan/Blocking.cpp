#include "paddle/function/circuit/plan/Blocking.h"

#include <algorithm>
#include <utility>

#include "paddle/function/circuit/plan/StepQueue.h"
#include "paddle/math/base/Bits.h"

namespace paddle {
namespace {

// The wires that a block must leave out if it goes straight from or to the state, so that
// neighbouring threads reach neighbouring amplitudes.
uint64_t edgeWires(uint64_t wires, const std::vector<int>& position, const Geometry& geometry) {
  if (!geometry.direct) return 0;
  const int edge = std::min(geometry.lowBits, geometry.tileBits - geometry.blockBits);
  uint64_t low = 0;
  for (const int wire : BitsOf(wires)) low |= position[wire] < edge ? bit(wire) : 0;
  return low;
}

}  // namespace

BlockedTile blockTile(Tile tile, const Geometry& geometry, const Effort& effort) {
  const uint64_t loadedLow = edgeWires(tile.wires, tile.before, geometry);
  const uint64_t storedLow = edgeWires(tile.wires, tile.after, geometry);
  // Fills a block up, if possible with wires that let its stage be the last.
  const auto filled = [&](uint64_t wires, uint64_t barred) {
    while (countBits(wires) < geometry.blockBits) {
      const uint64_t spare = tile.wires & ~wires & ~barred;
      wires |= bit(lowestBit((spare & ~storedLow) != 0 ? spare & ~storedLow : spare));
    }
    return wires;
  };

  std::vector<BlockedTile::StageSteps> stages;
  StepQueue queue(std::exchange(tile.steps, {}), kMaxStageFlips);
  do {
    const uint64_t barred = stages.empty() ? loadedLow : 0;
    std::vector<const Step*> flips;
    if (geometry.direct && !stages.empty()) flips = queue.takeFlips();
    StepQueue::Batch batch =
        queue.take({geometry.blockBits, ~barred, 0, geometry.direct}, effort.blockBeam);
    stages.push_back({filled(batch.wires, barred), std::move(batch.steps), std::move(flips)});
  } while (!queue.empty());
  if ((stages.back().block & storedLow) != 0 || (stages.size() == 1 && loadedLow != storedLow))
    stages.push_back({filled(0, storedLow), {}});
  return {std::move(tile), std::move(stages)};
}

std::vector<BlockedTile> blockTiles(std::vector<Tile> tiles, const Geometry& geometry,
                                    const Effort& effort) {
  std::vector<BlockedTile> blocked;
  blocked.reserve(tiles.size());
  for (Tile& tile : tiles) blocked.push_back(blockTile(std::move(tile), geometry, effort));
  return blocked;
}

}  // namespace paddle
