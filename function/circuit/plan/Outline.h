// What the planner's searches have chosen for a circuit, so that similar ones need no search.
#pragma once

#include "paddle/function/circuit/plan/Blocking.h"
#include "paddle/function/circuit/plan/Fusion.h"

namespace paddle {

/// A pass over the state without its steps.
struct TileOutline {
  struct Stage {
    uint64_t block = 0;
    /// Of its steps, and of the flips before them.
    uint64_t targets = 0;
    uint64_t flipTargets = 0;
  };

  explicit TileOutline(const BlockedTile& blocked);

  Tile tile;
  std::vector<Stage> stages;
};

struct Outline {
  Geometry geometry = {};
  bool fromZeros = false;
  /// How the gates became steps.
  bool hasFlips = true;
  bool respells = false;
  /// Those that `putOffWires` was given.
  uint64_t lateWires = 0;
  /// For each segment of which `takesOutline` holds.
  std::vector<std::vector<TileOutline>> segments;
};

/// One further phase can split a permutation in two. So similar circuits may differ in the segments
/// that have only phases and flips before a permutation, but they agree in all others.
bool takesOutline(const FusedCircuit::Segment& segment);

/// Gives each stage the steps that can run on its targets by then. If some find no place, the last
/// tile is chosen anew for them, and further tiles follow as needed. `home` is as for `tileSteps`.
std::vector<BlockedTile> fillOutline(const std::vector<TileOutline>& outline,
                                     const std::vector<Step>& steps, const std::vector<int>& home,
                                     const Geometry& geometry, const Effort& effort = {});

}  // namespace paddle
