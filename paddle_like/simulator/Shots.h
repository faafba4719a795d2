// The three ways to run a program's shots.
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

/// The shots of one history, at its end.
struct ShotGroup {
  const ShotRequest& request;
  /// Their numbers. It is empty if the program has only one history, which all shots share.
  const std::vector<uint32_t>& shots;
  /// How many numbers each has drawn.
  uint64_t draws;
  const BitWords& memory;

  size_t size() const { return shots.empty() ? request.shots : shots.size(); }
  uint64_t sampleSeed() const;
  /// The observables' values, and last that of the identity.
  void addValues(std::vector<double> values, Tally& tally) const;
  /// A basis state for each shot, which the final measurements read.
  void addSamples(std::vector<int64_t> indices, Tally& tally) const;
};

[[noreturn]] void refuseNorm();

/// Runs the program once for each history that some shot takes, with a whole device or all ranks on
/// its one state. It leaves `state` as the last history had it before the final measurements.
///
/// With `visit` it takes no shots, but runs every history, and gives each one's probability while
/// `state` is that history's.
void runHistories(const ShotRequest& request, State& state, Tally& tally,
                  const std::function<void(double)>& visit = {});

/// Runs many histories side by side, through the function RunShots.
void runSideBySide(const ShotRequest& request, Place place, Tally& tally);

/// Whether the program is one circuit, in which every channel is a mixture of Pauli strings.
bool hasOnlyPauliErrors(const Program& program);
/// Runs such a program with one plan for many histories. It counts what `runHistories` would.
void runWithPauliErrors(const ShotRequest& request, ValueType type, Place place, Tally& tally);
/// How many states that takes.
size_t statesAtOnce(int qubits, DeviceType device);

/// The circuit that the program first applies to the state of all zeros, or null.
const Circuit* circuitFromZeros(const Program& program);

}  // namespace paddle
