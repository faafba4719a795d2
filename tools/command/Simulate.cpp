#include <fmt/ranges.h>

#include <gflags/gflags.h>
#include <glog/logging.h>

#include <algorithm>
#include <iostream>
#include <iterator>
#include <utility>

#include "paddle/function/circuit/qasm/Qasm.h"
#include "paddle/math/base/Fail.h"
#include "paddle/math/io/File.h"
#include "paddle/tools/command/Command.h"
#include "paddle/tools/command/Files.h"
#include "paddle/tools/command/Launch.h"
#include "paddle/tools/command/Progress.h"
#include "paddle/tools/command/Text.h"
#include "paddle_like/simulator/Simulator.h"
#include "paddle_like/simulator/Team.h"

DEFINE_string(device, "auto", "auto, cpu or gpu; auto takes a GPU if the circuit is large enough");
DEFINE_string(precision, "double", "double or single");
DEFINE_uint64(shots, 0, "how many; by default 1024 if the circuit measures");
DEFINE_uint64(top, 0, "prints this many of the most probable states before the final measurements");
DEFINE_string(observables, "", "Pauli sums, separated by commas: 'Z0 Z1,0.5 X0 Y2 - 2 Z1'");
DEFINE_bool(gradient, false, "prints each observable's derivative by each parameter");
DEFINE_string(state, "", "writes the state before the final measurements to this .npy file");
DEFINE_string(parameters, "", "values for the circuit's inputs: name=0.3,...");
DEFINE_string(noise, "", "a noise model's JSON, from Qiskit Aer or pl.save_noise");
DEFINE_string(method, "auto", "auto, statevector, trajectories or density");
DEFINE_bool(memory, false, "prints each shot's bits");
DEFINE_bool(plan_only, false, "prints the memory, the passes and the exchanges, and runs nothing");
DEFINE_int32(ranks, 1, "with --plan_only, plans for this many MPI ranks");
DEFINE_bool(json, false, "prints one JSON object");
DECLARE_uint64(seed);

namespace paddle {
namespace {

bool isGiven(const char* flag) { return !gflags::GetCommandLineFlagInfoOrDie(flag).is_default; }

size_t choice(const char* flag, const std::string& value, const std::vector<std::string>& choices) {
  const auto found = std::find(choices.begin(), choices.end(), value);
  if (found == choices.end())
    fail("--{} must be one of {}, but is {:?}", flag, fmt::join(choices, ", "), value);
  return found - choices.begin();
}

SimulatorOptions optionsFromFlags() {
  SimulatorOptions options;
  options.device = static_cast<DeviceType>(choice("device", FLAGS_device, {"auto", "cpu", "gpu"}));
  if (choice("precision", FLAGS_precision, {"double", "single"}) == 1)
    options.precision = VALUE_TYPE_COMPLEX64;
  if (isGiven("shots")) options.shots = FLAGS_shots;
  if (isGiven("seed")) options.seed = FLAGS_seed;
  options.parameters = parseNamedNumbers(FLAGS_parameters);
  options.gradient = FLAGS_gradient;
  options.method = static_cast<SimulationMethod>(
      choice("method", FLAGS_method, {"auto", "statevector", "trajectories", "density"}));
  options.memory = FLAGS_memory;
  if (!FLAGS_noise.empty())
    options.noise = std::make_shared<NoiseModel>(NoiseModel::read(FLAGS_noise));
  options.top = FLAGS_top;
  options.observables = FLAGS_observables;
  if (hasExtension(FLAGS_state, ".mtx") || hasExtension(FLAGS_state, ".gz"))
    fail("--state writes a plain .npy file, so it cannot be named {}", FLAGS_state);
  options.stateFile = FLAGS_state;
  options.ranks = launchedRanks();
  VLOG_IF(1, options.ranks && printsResults())
      << "a GPU's messages go "
      << (options.ranks->takesGpuMemory ? "straight to MPI" : "through pinned memory");
  return options;
}

template <class Pairs>
void printJsonObject(const char* name, const Pairs& pairs) {
  if (pairs.empty()) return;
  const char* separator = "";
  fmt::print(", \"{}\": {{", name);
  for (const auto& [bits, value] : pairs)
    fmt::print("{}\"{}\": {}", std::exchange(separator, ", "), bits, value);
  fmt::print("}}");
}

// JSON has no infinity, which is the derivative of a root at 0, or the error of one shot.
std::string jsonOf(double number) {
  return std::isfinite(number) ? fmt::to_string(number) : "null";
}

void printJson(const SimulationResult& result, const std::vector<std::string>& parameters) {
  fmt::print(R"({{"qubits": {}, "clbits": {}, "device": "{}", "seed": {}, "seconds": {:.6f})",
             result.qubits, result.clbits, result.place.isGpu() ? "gpu" : "cpu", result.seed,
             result.seconds);
  fmt::print(R"(, "method": "{}")", result.method);
  printJsonObject("counts", result.counts);
  printJsonObject("top", result.top);
  if (!result.memory.empty())
    fmt::print(R"(, "memory": ["{}"])", fmt::join(result.memory, R"(", ")"));
  if (!result.expectations.empty()) {
    std::vector<std::string> errors(result.errors.size());
    std::transform(result.errors.begin(), result.errors.end(), errors.begin(), jsonOf);
    fmt::print(R"(, "expectations": [{}], "errors": [{}])", fmt::join(result.expectations, ", "),
               fmt::join(errors, ", "));
  }
  if (!result.gradients.empty()) {
    std::vector<std::string> objects;
    for (const std::vector<double>& gradient : result.gradients) {
      std::vector<std::string> members;
      members.reserve(parameters.size());
      for (size_t p = 0; p < parameters.size(); ++p) {
        members.push_back(fmt::format(R"("{}": {})", parameters[p], jsonOf(gradient[p])));
      }
      objects.push_back(fmt::format("{{{}}}", fmt::join(members, ", ")));
    }
    fmt::print(", \"gradients\": [{}]", fmt::join(objects, ", "));
  }
  fmt::print("}}\n");
}

// The rows come with the largest first.
void printHistogram(const char* title, const std::vector<std::pair<std::string, double>>& rows) {
  constexpr double kWidth = 40;
  if (!rows.empty()) fmt::print("\n{}\n", title);
  for (const auto& [bits, value] : rows) {
    fmt::print("  {}  {:<16.10g} {}\n", bits, value,
               std::string(std::lround(kWidth * value / rows[0].second), '#'));
  }
}

void printText(const SimulationResult& result, const std::vector<std::string>& parameters) {
  constexpr size_t kMaxRows = 64;
  fmt::print("{} qubits on the {}, {}seed {}, {:.3f} s\n", result.qubits,
             result.place.isGpu() ? "GPU" : "CPU",
             result.method == "statevector" ? "" : "method " + result.method + ", ", result.seed,
             result.seconds);
  std::vector<std::pair<std::string, double>> counts(result.counts.begin(), result.counts.end());
  std::stable_sort(counts.begin(), counts.end(),
                   [](const auto& a, const auto& b) { return a.second > b.second; });
  counts.resize(std::min(counts.size(), kMaxRows));
  printHistogram("Counts", counts);
  if (result.counts.size() > kMaxRows)
    fmt::print("  and {} rarer results, which --json lists\n", result.counts.size() - kMaxRows);
  if (!result.memory.empty()) fmt::print("\nShots\n  {}\n", fmt::join(result.memory, "\n  "));
  printHistogram("Most probable states", result.top);
  if (!result.expectations.empty()) fmt::print("\nExpectation values\n");
  const std::vector<std::string> names = splitList(FLAGS_observables);
  for (size_t i = 0; i < result.expectations.size(); ++i) {
    const double error = result.errors[i];
    fmt::print("  {:< 20.12g} {}{}\n", result.expectations[i], names[i],
               error > 0 ? fmt::format(", with the standard error {:.2g}", error) : "");
  }
  for (size_t i = 0; i < result.gradients.size(); ++i) {
    fmt::print("\nDerivatives of {}\n", names[i]);
    for (size_t p = 0; p < parameters.size(); ++p)
      fmt::print("  {:< 20.12g} {}\n", result.gradients[i][p], parameters[p]);
  }
}

int simulate(const std::vector<std::string>& operands) {
  if (operands.size() != 1) fail("simulate takes one OpenQASM file, or - for standard input");
  const FilesRead read;
  SimulatorOptions options = optionsFromFlags();
  const Team team(options.ranks.get());
  const int ranks = isGiven("ranks") ? FLAGS_ranks : team.size();
  if (FLAGS_plan_only && FLAGS_json) fail("--plan_only prints text, so it cannot go with --json");
  if (!FLAGS_plan_only && ranks != team.size())
    fail("--ranks goes with --plan_only; `mpirun -n {} paddle_like simulate` runs on that many",
         ranks);
  requireSameOnAllRanks("the circuit's source", operands[0] == "-" ? "standard input" : "a file");
  // Only rank 0 has standard input.
  const auto readInput = [] {
    return printsResults() ? std::string(std::istreambuf_iterator<char>(std::cin), {}) : "";
  };
  const QubitCheck check = [&](int qubits) {
    if (!FLAGS_plan_only) Simulator(options).checkRoom(qubits);
  };
  const Reading reading = Simulator(options).reading();
  const Program program = operands[0] == "-"
                              ? parseQasm(team.broadcast(readInput()), "<stdin>", check, reading)
                              : readQasm(operands[0], check, reading);
  if (FLAGS_plan_only) {
    if (!printsResults()) return 0;
    fmt::print("{}", Simulator(options).describePlan(program, ranks));
    if (!isGiven("device") && ranks > 1)
      fmt::print("--device=gpu or cpu plans for that device on any machine\n");
    return 0;
  }
  if (!FLAGS_state.empty() && printsResults()) {
    Paths sources = read.paths();
    if (operands[0] == "-") sources.emplace_back("/dev/stdin");
    checkTargets({FLAGS_state}, sources);
  }
  if (!options.shots && !program.measures() && options.top == 0 && options.observables.empty() &&
      FLAGS_state.empty() && !FLAGS_json) {
    // Under noise, the most probable states would need the density matrix.
    if (program.noisy && options.method != SimulationMethod::kDensity) {
      options.shots = 1024;
    } else {
      options.top = 8;
    }
  }
  Progress progress;
  if (progress.isOnTerminal() && printsResults()) {
    options.progress = [&](double share) {
      progress.show("simulating", static_cast<size_t>(100 * share), 100);
    };
  }
  const SimulationResult result = Simulator(options).run(program);
  progress.clear();
  if (printsResults()) (FLAGS_json ? printJson : printText)(result, program.parameters);
  return 0;
}

}  // namespace

Command simulateCommand() {
  return {"simulate",
          "FILE.qasm [FLAGS]",
          "Runs an OpenQASM circuit, under mpirun on all ranks together.",
          {"device", "precision", "shots", "seed", "top", "observables", "gradient", "state",
           "parameters", "noise", "method", "memory", "plan_only", "ranks", "json"},
          "paddle_like simulate tools/examples/teleport.qasm --shots=10000 --seed=7",
          simulate,
          true};
}

}  // namespace paddle
