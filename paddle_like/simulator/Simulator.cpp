#include "paddle_like/simulator/Simulator.h"

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <random>
#include <set>

#include "paddle/function/ProgressScope.h"
#include "paddle/function/Suggest.h"
#include "paddle/function/circuit/GateAlgebra.h"
#include "paddle/function/circuit/cpu/CpuGeometry.h"
#include "paddle/function/circuit/gpu/GpuGeometry.h"
#include "paddle/function/circuit/plan/Describe.h"
#include "paddle/function/circuit/plan/Planner.h"
#include "paddle/math/Bits.h"
#include "paddle/math/Fail.h"
#include "paddle/math/Machine.h"
#include "paddle/math/io/File.h"
#include "paddle_like/simulator/CompiledCircuit.h"
#include "paddle_like/simulator/IdleQubits.h"
#include "paddle_like/simulator/SharedJob.h"
#include "paddle_like/simulator/Shots.h"
#include "paddle_like/simulator/Split.h"
#include "paddle_like/simulator/StateFile.h"
#include "paddle_like/simulator/StateVector.h"

namespace paddle {
namespace {

constexpr size_t kDefaultShots = 1024;
constexpr size_t kMaxShots = 1000000000;
// Amplitudes times gates. A CPU finishes less than this in the time that a GPU takes to start.
constexpr double kWorkForGpu = 4e9;

// Any gate fits a piece of this many qubits.
constexpr int kLeastLocalQubits = 6;

// The ranks that share the state: all, or else one.
int ranksInUse(const Program& program, int ranks) {
  if (ranks < 1 || countBits(ranks) != 1)
    fail("the number of ranks must be a power of two, but is {}", ranks);
  return program.qubits - lowestBit(ranks) >= kLeastLocalQubits ? ranks : 1;
}

size_t shotsOf(const Program& program, const SimulatorOptions& options) {
  return options.shots.value_or(program.measures() ? kDefaultShots : 0);
}

bool evolves(const Program& program) {
  return std::any_of(program.circuits.begin(), program.circuits.end(),
                     [](const Circuit& circuit) { return paddle::evolves(circuit); });
}

// A rank's piece and its buffers, two more states for an evolution and one for a gradient, and for
// shots their results and the tree of partial sums.
double bytesNeeded(const Program& program, const SimulatorOptions& options, int ranks,
                   DeviceType device) {
  const auto shots = static_cast<double>(shotsOf(program, options));
  return std::ldexp(((evolves(program) ? 3.0 : 1.0) + (options.gradient ? 1 : 0)) *
                            static_cast<double>(sizeOfValuType(options.precision)) +
                        (shots > 0 ? 0.25 : 0),
                    program.qubits) /
             ranks +
         8 * shots + static_cast<double>(ranks > 1 ? exchangeBufferBytes(device) : 0);
}

std::vector<double> parameterValues(const Program& program,
                                    const std::map<std::string, double>& given) {
  const std::set<std::string> known(program.parameters.begin(), program.parameters.end());
  for (const auto& [name, value] : given) {
    if (known.count(name) == 0) {
      fail("the circuit has no parameter {:?}{}", name, suggest(name, program.parameters));
    }
    if (!std::isfinite(value)) fail("the parameter {} is {}, not a finite number", name, value);
  }
  std::vector<double> values;
  for (const std::string& name : program.parameters) {
    if (given.count(name) == 0) fail("the circuit's parameter {} has no value", name);
    values.push_back(given.at(name));
  }
  for (const Circuit& circuit : program.circuits) {
    for (const CircuitGate& gate : circuit.gates()) {
      const Angle* expression = angleOf(gate);
      const double angle = expression != nullptr ? expression->evaluate(values) : 0;
      if (!std::isfinite(angle))
        fail("with these parameters an angle is {}, not a finite number", angle);
    }
  }
  return values;
}

void checkStateFile(const Program& program, const std::string& path) {
  for (const std::string& source : program.sources) {
    std::error_code absent;
    if (std::filesystem::equivalent(source, path, absent))
      fail("the state cannot be written to {}, since that is the circuit's file {}", path, source);
  }
}

void checkOptions(const Program& program, const SimulatorOptions& options) {
  if (!isComplexType(options.precision))
    fail("the precision must be complex64 or complex128, not {}", valueTypeName(options.precision));
  if (options.shots > kMaxShots) fail("{} shots pass the limit of {}", *options.shots, kMaxShots);
  if (program.dynamic && (options.top > 0 || options.keepState || !options.stateFile.empty() ||
                          !options.observables.empty())) {
    fail(
        "top, observables and state need one state, but this circuit's depends on a measurement or "
        "a reset");
  }
  if (!options.stateFile.empty()) checkStateFile(program, options.stateFile);
  if (!options.observables.empty()) checkedObservables(program, options.observables);
  if (options.gradient && options.observables.empty()) fail("a gradient needs observables");
  if (options.gradient && Team(options.ranks.get()).size() > 1)
    fail("a gradient runs on one rank, and cannot be split");
}

bool wantsGpu(const Program& program, const SimulatorOptions& options) {
  if (options.device != DEVICE_TYPE_UNSPECIFIED) return options.device == DEVICE_TYPE_GPU;
  // Setting the state up and reading it cost about as much as this many gates.
  size_t gates = 50;
  for (const Circuit& circuit : program.circuits) {
    // An evolution's series has at least some 20 steps, each through all terms.
    for (const CircuitGate& gate : circuit.gates()) {
      const auto* evolution = std::get_if<EvolutionGate>(&gate.action);
      gates += 1 + (evolution != nullptr ? 20 * evolution->hamiltonian.size() : 0);
    }
  }
  return program.qubits >= 16 && std::ldexp(gates, program.qubits) >= kWorkForGpu && gpuCount() > 0;
}

// Memory of which `sharers` ranks each need a piece.
struct Room {
  DeviceType device;
  std::string owner;
  size_t bytes;
  ptrdiff_t sharers;
};

// Empty if the pieces fit.
std::string shortage(const Program& program, const SimulatorOptions& options, const Team& team,
                     const Room& room) {
  const double needed =
      static_cast<double>(room.sharers) * bytesNeeded(program, options, team.size(), room.device);
  if (needed <= static_cast<double>(room.bytes)) return "";
  return fmt::format(
      "{} qubits in {} need {:.0f} bytes{}, but {} has {} available", program.qubits,
      valueTypeName(options.precision), needed,
      team.size() > 1 ? fmt::format(" for {} of {} ranks", room.sharers, team.size()) : "",
      room.owner, room.bytes);
}

std::string hostShortage(const Program& program, const SimulatorOptions& options,
                         const Team& team) {
  const Room host{DEVICE_TYPE_CPU, Place::cpu().toString(), hostFreeBytes(),
                  team.size() > 1 ? team.ranks().localSize : 1};
  return shortage(program, options, team, host);
}

int ownGpu(const Team& team) {
  requireGpu();
  return team.size() > 1 ? team.ranks().localRank % gpuCount() : Place::gpu().id;
}

// The GPU if every rank wants it and has room there, and else the CPU. Throws if the state does not
// fit. A rank that wants its GPU gives the bytes that it counts on there.
Place choosePlace(const Program& program, const SimulatorOptions& options, const Team& team,
                  std::optional<size_t> gpuBytes) {
  const Place gpu = gpuBytes ? Place::gpu(ownGpu(team)) : Place();
  const std::vector<size_t> gpus = team.gather<size_t>(
      gpuBytes && team.size() > 1 ? std::hash<std::string>()(gpuInfo(gpu.id).uuid) : 0);
  const auto sharers = std::count(gpus.begin(), gpus.end(), gpus[team.rank()]);
  const std::string gpuLack =
      gpuBytes
          ? shortage(program, options, team, {DEVICE_TYPE_GPU, gpu.toString(), *gpuBytes, sharers})
          : "";
  const bool takesGpu = gpuBytes && (options.device == DEVICE_TYPE_GPU || gpuLack.empty());
  const std::vector<int> votes = team.gather(takesGpu ? 1 : 0);
  const bool onGpu = std::count(votes.begin(), votes.end(), 0) == 0;
  const std::string lack = onGpu ? gpuLack : hostShortage(program, options, team);
  if (!lack.empty()) throw Exception(lack);
  return onGpu ? gpu : Place::cpu();
}

std::vector<std::vector<double>> gradientsOf(const Program& program,
                                             const SimulatorOptions& options,
                                             const std::vector<double>& parameters, Place place) {
  std::optional<ProgressScope> listening;
  if (options.progress) listening.emplace([&](double) { options.progress(0); });
  const Array all = CompiledCircuit(program, options.observables, {place.type, options.precision})
                        .valueAndGradient(parameters)
                        .gradients;
  std::vector<std::vector<double>> rows(all.shape()[0]);
  for (size_t row = 0; row < rows.size(); ++row)
    rows[row] = all.slice(0, row, row + 1).toVector<double>();
  return rows;
}

SimulationResult simulate(const Program& program, const SimulatorOptions& options,
                          const Team& team) {
  const std::vector<double> parameters = parameterValues(program, options.parameters);
  const size_t shots = shotsOf(program, options);
  std::optional<GpuScope> scope;
  if (wantsGpu(program, options)) scope.emplace(ownGpu(team));
  const Place place =
      choosePlace(program, options, team, scope ? std::optional(gpuFreeBytes()) : std::nullopt);
  // Opened first, so that a bad path does not cost a whole run.
  std::optional<OutputFile> file;
  if (!options.stateFile.empty() && team.rank() == 0) file.emplace(options.stateFile);

  const auto qubits = static_cast<int>(program.labels ? program.labels->declared : program.qubits);
  SimulationResult result{qubits, program.clbits, place,
                          team.gather<uint64_t>(options.seed.value_or(std::random_device()()))[0]};
  if (program.dynamic && shots == 0) return result;
  const auto start = std::chrono::steady_clock::now();
  // First, so that its two states are gone before the next is made.
  if (options.gradient) result.gradients = gradientsOf(program, options, parameters, place);
  std::unique_ptr<State> state;
  if (team.size() > 1) {
    state = makeSplitState(team, program, parameters, options.precision, place);
  } else {
    state = std::make_unique<StateVector>(program.qubits, parameters, options.precision, place);
  }
  result.counts = runShots(program, *state, shots, result.seed, options.progress);
  if (options.top > 0) {
    for (const auto& [index, probability] : state->mostProbable(options.top))
      result.top.emplace_back(basisText(program, index), probability);
  }
  if (!options.observables.empty()) {
    std::optional<ProgressScope> listening;
    if (options.progress) listening.emplace([&](double) { options.progress(1); });
    result.expectations = state->expectations(checkedObservables(program, options.observables));
  }
  if (options.keepState) result.state = state->array();
  if (place.isGpu()) Stream().synchronize();
  result.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  if (options.stateFile.empty()) return result;
  writeState(file ? &file->stream() : nullptr, state->array(), team);
  team.rollCall();
  if (file) file->commit();
  return result;
}

}  // namespace

SimulationResult Simulator::run(const Program& program) const {
  const Team team(options_.ranks.get());
  SimulationResult result;
  team.together([&] {
    checkOptions(program, options_);
    const bool splits = ranksInUse(program, team.size()) == team.size();
    if (team.size() > 1) requireSameJob(team, program, options_);
    if (splits || team.rank() == 0)
      result = simulate(program, options_, splits ? team : Team(nullptr));
    if (!splits) shareResult(team, result);
  });
  return result;
}

void Simulator::checkRoom(int qubits) const {
  const Team team(options_.ranks.get());
  team.together([&] {
    const Program blank{Circuit(qubits)};
    const bool onlyGpu = options_.device == DEVICE_TYPE_GPU;
    // Asking for a GPU starts the driver, so that waits until no host will do.
    const bool looksFurther = ranksInUse(blank, team.size()) == team.size() &&
                              (onlyGpu || !hostShortage(blank, options_, team).empty());
    if (team.sum({looksFurther ? 1.0 : 0.0})[0] == 0) return;
    checkOptions(blank, options_);
    // To learn what is free, a rank would have to select its GPU, and selecting the former one
    // again would take memory there for a context.
    std::optional<size_t> gpuBytes;
    if (onlyGpu || (options_.device == DEVICE_TYPE_UNSPECIFIED && gpuCount() > 0))
      gpuBytes = gpuInfo(ownGpu(team)).memoryBytes;
    choosePlace(blank, options_, team, gpuBytes);
  });
}

std::string Simulator::describePlan(const Program& program, std::optional<int> ranks) const {
  checkOptions(program, options_);
  const int given = ranks.value_or(Team(options_.ranks.get()).size());
  const int used = ranksInUse(program, given);
  const bool onGpu =
      wantsGpu(program, options_) && (options_.device == DEVICE_TYPE_GPU ||
                                      bytesNeeded(program, options_, used, DEVICE_TYPE_GPU) <=
                                          static_cast<double>(gpuFreeBytes()));
  const DeviceType device = onGpu ? DEVICE_TYPE_GPU : DEVICE_TYPE_CPU;
  const Geometry geometry =
      (onGpu ? gpuGeometry : cpuGeometry)(options_.precision, program.qubits - lowestBit(used));
  std::string text = fmt::format("state: {} qubits in {} on the {}, {:.0f} bytes\n", program.qubits,
                                 valueTypeName(options_.precision), onGpu ? "GPU" : "CPU",
                                 std::ldexp(sizeOfValuType(options_.precision), program.qubits));
  if (program.labels)
    text += fmt::format("left out: {} idle qubits\n", program.labels->declared - program.qubits);
  if (used > 1) {
    const double bytes = bytesNeeded(program, options_, used, device);
    return text +
           fmt::format("memory per rank, of {}: {:.0f} bytes, or {:.1f} GiB\n", used, bytes,
                       std::ldexp(bytes, -30)) +
           describeSplit(program, used, options_.precision, geometry) +
           (program.dynamic || !options_.observables.empty()
                ? "not counted: exchanges for resets, and for the X and Y of observables\n"
                : "");
  }
  if (given > 1)
    text += fmt::format("too small to split over {} ranks, so rank 0 runs it alone\n", given);
  for (const Circuit& circuit : program.circuits)
    text +=
        summarize(planCircuit(circuit, geometry, {&circuit == circuitFromZeros(program)})) + "\n";
  return text;
}

}  // namespace paddle
