// Which device a Job takes, and whether it fits there.
#include <omp.h>

#include <algorithm>
#include <atomic>
#include <cmath>

#include "paddle/function/circuit/GateAlgebra.h"
#include "paddle/math/base/Fail.h"
#include "paddle/math/base/Machine.h"
#include "paddle_like/simulator/Route.h"
#include "paddle_like/simulator/Shots.h"
#include "paddle_like/simulator/Split.h"

namespace paddle {
namespace {

constexpr double kSecondsToStartGpu = 0.3;

// What the process's runs on the CPU have lost against a GPU that is running. When that passes the
// time to start one, or one has run, starting is no longer counted.
std::atomic<double> secondsLost{0};

double gatesOf(const Program& program) {
  // Setting the state up and reading it cost about as much as this many gates.
  size_t gates = 50 + program.instructions.size();
  for (const Circuit& circuit : program.circuits) {
    // An evolution's series has at least some 20 steps, each through all terms.
    for (const CircuitGate& gate : circuit.gates()) {
      const auto* evolution = std::get_if<EvolutionGate>(&gate.action);
      gates += 1 + (evolution != nullptr ? 20 * evolution->hamiltonian.size() : 0);
    }
  }
  return static_cast<double>(gates);
}

// From rates of the benchmark's rows on an H100 and its host.
double secondsSavedByGpu(const Job& job) {
  const double gates = gatesOf(job.program);
  const double amplitudes = std::ldexp(1, job.route.stateQubits);
  const double histories = job.route.histories;
  const double threads = omp_get_max_threads();
  if (job.route.order == Route::kSideBySide) {
    const double cpu = std::ceil(histories / threads) * gates * (1e-8 + 1.3e-10 * amplitudes);
    return cpu - (1e-3 + std::ceil(histories / 264) * gates * (3e-7 + 2.5e-10 * amplitudes));
  }
  // Threads share a state by tiles of about this many amplitudes.
  const double busy = std::clamp(amplitudes / 0x1p16, 1.0, threads);
  return histories * (gates * amplitudes * (2e-10 / busy - 4e-13) - 3e-4) - 5e-4;
}

// Memory of which `sharers` ranks each need a piece.
struct Room {
  DeviceType device;
  std::string owner;
  size_t bytes;
  ptrdiff_t sharers;
};

// Empty if the pieces fit.
std::string shortage(const Job& job, const Team& team, const Room& room) {
  const double needed =
      static_cast<double>(room.sharers) * job.bytesNeeded(team.size(), room.device);
  if (needed <= static_cast<double>(room.bytes)) return "";
  const bool isDensity = job.route.method == SimulationMethod::kDensity;
  return fmt::format(
      "{} qubits in {} need {:.0f} bytes{}, but {} has {} available{}", job.program.qubits,
      valueTypeName(job.options.precision), needed,
      isDensity         ? " as a density matrix"
      : team.size() > 1 ? fmt::format(" for {} of {} ranks", room.sharers, team.size())
                        : "",
      room.owner, room.bytes,
      isDensity ? "; with shots, the method trajectories gives counts and observables" : "");
}

// All ranks call it. One that wants no GPU gives no bytes.
std::string gpuShortage(const Job& job, const Team& team, std::optional<size_t> bytes) {
  const Place gpu = bytes ? Place::gpu(ownGpu(team)) : Place();
  const std::vector<size_t> gpus = team.gather<size_t>(
      bytes && team.size() > 1 ? std::hash<std::string>()(gpuInfo(gpu.id).uuid) : 0);
  const auto sharers = std::count(gpus.begin(), gpus.end(), gpus[team.rank()]);
  return bytes ? shortage(job, team, {DEVICE_TYPE_GPU, gpu.toString(), *bytes, sharers}) : "";
}

}  // namespace

// A rank's piece and its buffers, two more states for an evolution and one for a gradient, and for
// shots their results and the tree of partial sums. RunShots limits its own scratch.
double Job::bytesNeeded(int ranks, DeviceType device) const {
  if (route.order == Route::kSideBySide) {
    const double most = std::ldexp(device == DEVICE_TYPE_GPU ? 4 : 2, 30);
    // A GPU also keeps a stack for each thread that it can hold.
    return std::min(most, std::ldexp(16 * static_cast<double>(route.shots), program.qubits)) +
           (device == DEVICE_TYPE_GPU ? 0x1p30 : 0);
  }
  if (dividesShots) ranks = 1;
  const bool evolves = std::any_of(program.circuits.begin(), program.circuits.end(),
                                   [](const Circuit& circuit) { return paddle::evolves(circuit); });
  const auto shots = static_cast<double>(route.shots);
  const double states = orderOn(ranks) == Route::kInGroups
                            ? static_cast<double>(statesAtOnce(program.qubits, device))
                            : (evolves ? 3 : 1) + (options.gradient ? 1 : 0);
  return std::ldexp(states * static_cast<double>(sizeOfValuType(options.precision)) +
                        (shots > 0 ? 0.25 : 0),
                    route.stateQubits) /
             ranks +
         8 * shots + static_cast<double>(ranks > 1 ? exchangeBufferBytes(device) : 0);
}

bool Job::wantsGpu() const {
  if (options.device != DEVICE_TYPE_UNSPECIFIED) return options.device == DEVICE_TYPE_GPU;
  const bool gains = secondsSavedByGpu(*this) > std::max(0.0, kSecondsToStartGpu - secondsLost);
  return gains && gpuCount() > 0;
}

void Job::noteRun(Place place) const {
  if (place.isGpu()) {
    secondsLost = kSecondsToStartGpu;
  } else {
    secondsLost = secondsLost + std::max(0.0, secondsSavedByGpu(*this));
  }
}

std::string Job::hostShortage(const Team& team) const {
  const Room host{DEVICE_TYPE_CPU, Place::cpu().toString(), hostFreeBytes(),
                  team.size() > 1 ? team.ranks().localSize : 1};
  return shortage(*this, team, host);
}

int ownGpu(const Team& team) {
  requireGpu();
  return team.size() > 1 ? team.ranks().localRank % gpuCount() : Place::gpu().id;
}

bool Job::fitsWhole(const Team& team) const {
  const Job whole{program, options, route, true};
  std::optional<GpuScope> scope;
  if (wantsGpu()) scope.emplace(ownGpu(team));
  const std::string gpuLack =
      gpuShortage(whole, team, scope ? std::optional(gpuFreeBytes()) : std::nullopt);
  const bool fits = (scope ? gpuLack : whole.hostShortage(team)).empty();
  return team.sum({fits ? 0.0 : 1.0})[0] == 0;
}

Place Job::choosePlace(const Team& team, std::optional<size_t> gpuBytes) const {
  const std::string gpuLack = gpuShortage(*this, team, gpuBytes);
  const bool takesGpu = gpuBytes && (options.device == DEVICE_TYPE_GPU || gpuLack.empty());
  const std::vector<int> votes = team.gather(takesGpu ? 1 : 0);
  const bool onGpu = std::count(votes.begin(), votes.end(), 0) == 0;
  const std::string lack = onGpu ? gpuLack : hostShortage(team);
  if (!lack.empty()) throw Exception(lack);
  return onGpu ? Place::gpu(ownGpu(team)) : Place::cpu();
}

}  // namespace paddle
