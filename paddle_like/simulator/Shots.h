// The two ways to run a program's shots.
#pragma once

#include <functional>

#include "paddle_like/simulator/Tally.h"
#include "paddle_like/simulator/states/State.h"

namespace paddle {

struct ShotRequest {
  /// Without named parameters, unless it has computed angles, which need `parameters`.
  const Program& program;
  std::vector<double> parameters;
  size_t shots;
  uint64_t seed;
  /// Whether the shots are counted, and not only averaged over.
  bool counts;
  /// Those to average over the trajectories, on the program's own qubits. It may be empty.
  std::string observables;
  /// It may be empty.
  std::function<void(double)> progress;
  /// The ranks that divide the shots. Each gets the tally of all.
  Team team{nullptr};

  size_t observableCount() const;
};

/// Runs the program once for each history that some shot takes, with a whole device or all ranks on
/// its one state. It leaves `state` as the last history had it before the final measurements.
///
/// With `visit` it takes no shots, but runs every history, and gives each one's probability while
/// `state` is that history's.
void runHistories(const ShotRequest& request, State& state, Tally& tally,
                  const std::function<void(double)>& visit = {});

/// Runs many histories side by side, through the function RunShots.
void runSideBySide(const ShotRequest& request, Place place, Tally& tally);

/// The circuit that the program first applies to the state of all zeros, or null.
const Circuit* circuitFromZeros(const Program& program);

}  // namespace paddle
