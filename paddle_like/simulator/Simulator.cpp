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
#include "paddle/function/circuit/qasm/Qasm.h"
#include "paddle/function/circuit/writer/ProgramBuilder.h"
#include "paddle/function/measure/Observables.h"
#include "paddle/math/base/Bits.h"
#include "paddle/math/base/Fail.h"
#include "paddle/math/base/Machine.h"
#include "paddle/math/io/File.h"
#include "paddle_like/simulator/CompiledCircuit.h"
#include "paddle_like/simulator/IdleQubits.h"
#include "paddle_like/simulator/Route.h"
#include "paddle_like/simulator/SharedJob.h"
#include "paddle_like/simulator/Shots.h"
#include "paddle_like/simulator/Split.h"
#include "paddle_like/simulator/StateFile.h"

namespace paddle {
namespace {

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
  return values;
}

void checkStateFile(const Program& program, const std::string& path) {
  for (const std::string& source : program.sources) {
    std::error_code absent;
    if (std::filesystem::equivalent(source, path, absent))
      fail("the state cannot be written to {}, since that is the circuit's file {}", path, source);
  }
}

// A program that was read for other options may lack what these need.
void checkReading(const Program& program, const Reading& reading) {
  if (reading.noise && reading.noise != program.noise) {
    fail(
        "the program was not read under the options' noise model; the Simulator's read, parse and "
        "prepare attach it");
  }
  if (!program.onlyObserved) return;
  const std::vector<size_t>& kept = *program.onlyObserved;
  if (reading.needsState ||
      !std::includes(kept.begin(), kept.end(), reading.observed.begin(), reading.observed.end())) {
    fail(
        "top, observables and state need gates that this program leaves out, since no measurement "
        "depends on them; the Simulator's read, parse and prepare keep them");
  }
}

Job checkedJob(const Program& program, const SimulatorOptions& options) {
  if (!isComplexType(options.precision))
    fail("the precision must be complex64 or complex128, not {}", valueTypeName(options.precision));
  const Job job{program, options, routeOf(program, options)};
  if (!options.stateFile.empty()) checkStateFile(program, options.stateFile);
  if (!options.observables.empty()) checkedObservables(program, options.observables);
  checkReading(program, Simulator(options).reading());
  if (options.gradient && options.observables.empty()) fail("a gradient needs observables");
  if (options.gradient && Team(options.ranks.get()).size() > 1)
    fail("a gradient runs on one rank, and cannot be split");
  return job;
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

SimulationResult simulate(const Job& job, const Team& team) {
  const Program& program = job.program;
  const SimulatorOptions& options = job.options;
  const std::vector<double> parameters = parameterValues(program, options.parameters);
  std::optional<GpuScope> scope;
  if (job.wantsGpu()) scope.emplace(ownGpu(team));
  const Place place = job.choosePlace(team, scope ? std::optional(gpuFreeBytes()) : std::nullopt);
  // Opened first, so that a bad path does not cost a whole run.
  std::optional<OutputFile> file;
  if (!options.stateFile.empty() && team.rank() == 0) file.emplace(options.stateFile);

  const auto qubits = static_cast<int>(program.labels ? program.labels->declared : program.qubits);
  SimulationResult result{qubits, program.clbits, place,
                          team.gather<uint64_t>(options.seed.value_or(std::random_device()()))[0]};
  const auto start = std::chrono::steady_clock::now();
  // First, so that its two states are gone before the next is made.
  if (options.gradient) result.gradients = gradientsOf(program, options, parameters, place);
  runRoute(job, parameters, team, result);
  if (place.isGpu()) Stream().synchronize();
  result.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  job.noteRun(place);
  if (options.stateFile.empty()) return result;
  writeState(file ? &file->stream() : nullptr, result.state, team);
  team.rollCall();
  if (file) file->commit();
  if (!options.keepState) result.state = Array();
  return result;
}

}  // namespace

SimulationResult Simulator::run(const Program& program) const {
  const Team team(options_.ranks.get());
  SimulationResult result;
  team.together([&] {
    Job job = checkedJob(program, options_);
    if (team.size() > 1) requireSameJob(team, program, options_);
    if (!job.dividesShots && job.gainsByDividing(team.size()))
      job.dividesShots = job.fitsWhole(team);
    const bool splits = job.ranksInUse(team.size()) == team.size();
    if (splits || team.rank() == 0) result = simulate(job, splits ? team : Team(nullptr));
    if (!splits) shareResult(team, result);
    result.method = methodName(job.route.method);
    if (options_.memory) result.memory = shuffledShots(result.counts, result.seed);
  });
  return result;
}

Reading Simulator::reading() const {
  Reading reading{options_.noise};
  const bool keepsState = options_.keepState || !options_.stateFile.empty();
  // With these qubits, there are enough basis states to fill `top`.
  reading.lowest = keepsState         ? SIZE_MAX
                   : options_.top > 1 ? 64 - __builtin_clzll(options_.top - 1)
                                      : 0;
  reading.needsState = keepsState || options_.top > 0;
  reading.samples = options_.shots > 0;
  if (options_.observables.empty()) return reading;
  std::set<size_t> named;
  renumberObservables(options_.observables, [&](size_t qubit) -> std::optional<int> {
    named.insert(qubit);
    return std::nullopt;
  });
  reading.observed.assign(named.begin(), named.end());
  return reading;
}

Program Simulator::read(const std::string& path) const {
  return readQasm(
      path, [&](int qubits) { checkRoom(qubits); }, reading());
}

Program Simulator::parse(std::string text, const std::string& name) const {
  return parseQasm(
      std::move(text), name, [&](int qubits) { checkRoom(qubits); }, reading());
}

Program Simulator::prepare(const Circuit& circuit, bool measureAll) const {
  return options_.noise ? withNoise(circuit, measureAll, reading()) : Program(circuit, measureAll);
}

void Simulator::checkRoom(int qubits) const {
  const Team team(options_.ranks.get());
  team.together([&] {
    const Program blank{Circuit(qubits)};
    const Job job{blank, options_, routeOf(blank, options_)};
    const bool onlyGpu = options_.device == DEVICE_TYPE_GPU;
    // Any number of ranks may share the shots, so only the whole program can tell.
    if (countBits(team.size()) != 1) return;
    // Asking for a GPU starts the driver, so that waits until no host will do.
    const bool looksFurther =
        job.ranksInUse(team.size()) == team.size() && (onlyGpu || !job.hostShortage(team).empty());
    if (team.sum({looksFurther ? 1.0 : 0.0})[0] == 0) return;
    // To learn what is free, a rank would have to select its GPU, and selecting the former one
    // again would take memory there for a context.
    std::optional<size_t> gpuBytes;
    if (onlyGpu || (options_.device == DEVICE_TYPE_UNSPECIFIED && gpuCount() > 0))
      gpuBytes = gpuInfo(ownGpu(team)).memoryBytes;
    job.choosePlace(team, gpuBytes);
  });
}

std::string Simulator::describePlan(const Program& program, std::optional<int> ranks) const {
  Job job = checkedJob(program, options_);
  const Route& route = job.route;
  const int given = ranks.value_or(Team(options_.ranks.get()).size());
  // As if each rank had a machine like this one.
  if (!job.dividesShots && job.gainsByDividing(given))
    job.dividesShots = job.fitsWhole(Team(nullptr));
  const int used = job.ranksInUse(given);
  const bool onGpu = job.wantsGpu() && (options_.device == DEVICE_TYPE_GPU ||
                                        job.bytesNeeded(used, DEVICE_TYPE_GPU) <=
                                            static_cast<double>(gpuFreeBytes()));
  const DeviceType device = onGpu ? DEVICE_TYPE_GPU : DEVICE_TYPE_CPU;
  const bool sideBySide = route.order == Route::kSideBySide;
  const bool inGroups = job.orderOn(used) == Route::kInGroups;
  const ValueType type = sideBySide ? VALUE_TYPE_COMPLEX128 : options_.precision;
  std::string text = fmt::format("state: {} qubits in {} on the {}, {:.0f} bytes\n", program.qubits,
                                 valueTypeName(type), onGpu ? "GPU" : "CPU",
                                 std::ldexp(sizeOfValuType(type), route.stateQubits));
  if (program.labels)
    text += fmt::format("left out: {} idle qubits\n", program.labels->declared - program.qubits);
  if (job.dividesShots || program.noisy || route.method == SimulationMethod::kDensity) {
    return text + fmt::format("method: {}, with about {:.0f} histories {}{}\n",
                              methodName(route.method), route.histories,
                              sideBySide ? "side by side"
                              : inGroups ? "in groups that share a plan"
                                         : "in turn",
                              job.dividesShots && used > 1
                                  ? fmt::format(", divided among {} ranks", used)
                                  : "");
  }
  const Geometry geometry =
      (onGpu ? gpuGeometry : cpuGeometry)(type, program.qubits - lowestBit(used));
  if (used > 1) {
    const double bytes = job.bytesNeeded(used, device);
    return text +
           fmt::format("memory per rank, of {}: {:.0f} bytes, or {:.1f} GiB\n", used, bytes,
                       std::ldexp(bytes, -30)) +
           describeSplit(program, used, type, geometry) +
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
