#include "paddle/function/circuit/plan/Outline.h"

#include <algorithm>
#include <iterator>

#include "paddle/function/circuit/plan/StepQueue.h"

namespace paddle {
namespace {

uint64_t targetsOf(const std::vector<const Step*>& steps) {
  uint64_t targets = 0;
  for (const Step* step : steps) targets |= step->targets;
  return targets;
}

// Stages that stay empty are left out, but for the two that load and store.
BlockedTile fill(const TileOutline& outline, StepQueue& queue, const Geometry& geometry) {
  uint64_t watched = 0;
  for (const TileOutline::Stage& stage : outline.stages)
    watched |= stage.targets | stage.flipTargets;
  BlockedTile blocked{outline.tile, {}};
  for (const TileOutline::Stage& stage : outline.stages) {
    BlockedTile::StageSteps own{stage.block};
    if (stage.flipTargets != 0)
      own.flips = queue.takeOn(stage.flipTargets, watched, StepQueue::kFlips, kMaxStageFlips);
    own.steps = queue.takeOn(stage.targets, watched,
                             geometry.direct ? StepQueue::kAllButFlips : StepQueue::kAll);
    if (!own.steps.empty() || !own.flips.empty() || blocked.stages.empty() ||
        &stage == &outline.stages.back())
      blocked.stages.push_back(std::move(own));
  }
  return blocked;
}

bool isIdle(const BlockedTile& blocked) {
  return blocked.tile.before == blocked.tile.after &&
         std::all_of(blocked.stages.begin(), blocked.stages.end(),
                     [](const auto& stage) { return stage.steps.empty() && stage.flips.empty(); });
}

}  // namespace

TileOutline::TileOutline(const BlockedTile& blocked) : tile(blocked.tile) {
  for (const BlockedTile::StageSteps& stage : blocked.stages)
    stages.push_back({stage.block, targetsOf(stage.steps), targetsOf(stage.flips)});
}

bool takesOutline(const FusedCircuit::Segment& segment) {
  return !segment.wide || !std::holds_alternative<PermutationPass>(*segment.wide) ||
         std::any_of(segment.steps.begin(), segment.steps.end(),
                     [](const Step& step) { return step.targets != 0 && !step.isFlip(); });
}

std::vector<BlockedTile> fillOutline(const std::vector<TileOutline>& outline,
                                     const std::vector<Step>& steps, const std::vector<int>& home,
                                     const Geometry& geometry, const Effort& effort) {
  if (outline.empty())
    return blockTiles(tileSteps(steps, home, geometry, effort), geometry, effort);
  // These steps may be a few more than those of the outline, and all must come into view.
  StepQueue queue(pointersTo(steps), 2 * kTileWindow);
  std::vector<BlockedTile> tiles;
  for (size_t at = 0; at + 1 < outline.size(); ++at)
    tiles.push_back(fill(outline[at], queue, geometry));

  const std::vector<const Step*> left = queue.left();
  const TileOutline& last = outline.back();
  std::vector<BlockedTile> ending = {fill(last, queue, geometry)};
  if (!queue.empty() || last.tile.after != home) {
    ending =
        blockTiles(tileStepsFrom(last.tile.before, left, home, geometry, effort), geometry, effort);
  }
  std::move(ending.begin(), ending.end(), std::back_inserter(tiles));
  tiles.erase(std::remove_if(tiles.begin(), tiles.end(), isIdle), tiles.end());
  return tiles;
}

}  // namespace paddle
