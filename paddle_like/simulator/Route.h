// How and where a simulation runs.
#pragma once

#include "paddle_like/simulator/Simulator.h"
#include "paddle_like/simulator/Team.h"

namespace paddle {

/// It depends on the program and the options, and never on the device or the ranks.
struct Route {
  /// How the histories run.
  enum Order {
    kInTurn,
    /// Each on a small state of its own.
    kSideBySide,
    /// Each group shares a plan, in which its Pauli errors are parameters. On a state that is split
    /// over ranks they run in turn instead, which gives the same counts.
    kInGroups
  };

  /// Never kAuto.
  SimulationMethod method = SimulationMethod::kStateVector;
  /// The shots that run, and whether the result counts them.
  size_t shots = 0;
  bool counts = false;
  Order order = kInTurn;
  /// About how many histories differ.
  double histories = 1;
  /// Twice the program's, for a density matrix.
  int stateQubits = 0;
};

/// Throws if the options do not suit the program.
Route routeOf(const Program& program, const SimulatorOptions& options);
const char* methodName(SimulationMethod method);

/// One run, for the questions of its place.
struct Job {
  const Program& program;
  const SimulatorOptions& options;
  Route route;
  /// Whether each rank has whole states of its own, and a share of the shots.
  bool dividesShots = route.order == Route::kSideBySide;

  /// Whether the ranks would do better that way than with a split state, if they have the memory.
  bool gainsByDividing(int ranks) const;
  /// Whether every rank has room for a whole state on the device that it wants.
  bool fitsWhole(const Team& team) const;
  /// The ranks that share the work: all, or else one.
  int ranksInUse(int ranks) const;
  /// How the histories run on so many ranks in use.
  Route::Order orderOn(int ranks) const;

  /// On each rank.
  double bytesNeeded(int ranks, DeviceType device) const;
  bool wantsGpu() const;
  /// Empty if the pieces fit on the host.
  std::string hostShortage(const Team& team) const;
  /// The GPU if every rank wants it and has room there, and else the CPU. Throws if the state does
  /// not fit. A rank that wants its GPU gives the bytes that it counts on there.
  Place choosePlace(const Team& team, std::optional<size_t> gpuBytes) const;
  /// Notes where it ran, for the next `wantsGpu`.
  void noteRun(Place place) const;
};

int ownGpu(const Team& team);

/// Fills in what the job asks for. The result has its place and its seed already.
void runRoute(const Job& job, const std::vector<double>& parameters, const Team& team,
              SimulationResult& result);

}  // namespace paddle
