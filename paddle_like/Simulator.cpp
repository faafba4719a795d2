#include "paddle_like/Simulator.h"

#include <algorithm>
#include <chrono>
#include <random>
#include <set>

#include "paddle/function/Suggest.h"
#include "paddle/function/circuit/Plan.h"
#include "paddle/function/measure/Observables.h"
#include "paddle/math/Bits.h"
#include "paddle/math/Fail.h"
#include "paddle/math/Machine.h"
#include "paddle_like/Shots.h"

namespace paddle {
namespace {

constexpr size_t kDefaultShots = 1024;
constexpr size_t kMaxShots = 1000000000;
// Amplitudes times gates. A CPU finishes less than this in the time that a GPU takes to start.
constexpr double kWorkForGpu = 4e9;

// The state, and with `samples` the tree of partial sums.
double bytesNeeded(const Program& program, ValueType type, bool samples) {
  return std::ldexp(sizeOfValuType(type) + (samples ? 0.25 : 0), program.qubits);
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
      const double angle = gate.angle.evaluate([&](int index) { return values[index]; });
      if (!std::isfinite(angle))
        fail("with these parameters an angle is {}, not a finite number", angle);
    }
  }
  return values;
}

void checkOptions(const Program& program, const SimulatorOptions& options) {
  if (!isComplexType(options.precision))
    fail("the precision must be complex64 or complex128, not {}", valueTypeName(options.precision));
  if (options.shots > kMaxShots) fail("{} shots pass the limit of {}", *options.shots, kMaxShots);
  if (program.dynamic && (options.top > 0 || options.keepState || !options.observables.empty())) {
    fail(
        "top, observables and state need one state, but this circuit's depends on a measurement or "
        "a reset");
  }
  if (options.observables.empty()) return;
  const uint64_t named = Observables(options.observables).qubits();
  if (named > lowBits(program.qubits)) {
    fail("the observables name qubit {}, but the circuit has {} qubits", listBits(named).back(),
         program.qubits);
  }
}

}  // namespace

DeviceType Simulator::chooseDevice(const Program& program) const {
  if (options_.device != DEVICE_TYPE_UNSPECIFIED) return options_.device;
  // Setting the state up and reading it cost about as much as this many gates.
  size_t gates = 50;
  for (const Circuit& circuit : program.circuits) gates += circuit.gates().size();
  const bool gains = program.qubits >= 16 && std::ldexp(gates, program.qubits) >= kWorkForGpu;
  return gains && gpuCount() > 0 &&
                 bytesNeeded(program, options_.precision, true) <=
                     static_cast<double>(gpuFreeBytes())
             ? DEVICE_TYPE_GPU
             : DEVICE_TYPE_CPU;
}

SimulationResult Simulator::run(const Program& program) const {
  checkOptions(program, options_);
  const std::vector<double> parameters = parameterValues(program, options_.parameters);
  const size_t shots = options_.shots.value_or(program.measures() ? kDefaultShots : 0);
  const Place place = Place::current(chooseDevice(program));
  const double needed =
      bytesNeeded(program, options_.precision, shots > 0) + 8 * static_cast<double>(shots);
  const size_t available = place.isGpu() ? gpuFreeBytes() : hostFreeBytes();
  if (needed > static_cast<double>(available)) {
    fail("{} qubits in {} need {:.0f} bytes, but {} has {} available", program.qubits,
         valueTypeName(options_.precision), needed, place.toString(), available);
  }

  const auto start = std::chrono::steady_clock::now();
  SimulationResult result{program.qubits, program.clbits, place,
                          options_.seed.value_or(std::random_device()())};
  if (program.dynamic && shots == 0) return result;
  StateVector state(program, parameters, options_.precision, place);
  result.counts = runShots(program, state, shots, result.seed, options_.progress);
  if (options_.top > 0) {
    for (const auto& [index, probability] : state.mostProbable(options_.top)) {
      result.top.emplace_back(bitString(index, program.qubits), probability);
    }
  }
  if (!options_.observables.empty()) result.expectations = state.expectations(options_.observables);
  if (options_.keepState) result.state = state.array();
  if (place.isGpu()) Stream().synchronize();
  result.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return result;
}

std::string Simulator::describePlan(const Program& program) const {
  checkOptions(program, options_);
  const bool onGpu = chooseDevice(program) == DEVICE_TYPE_GPU;
  const Geometry geometry = (onGpu ? gpuGeometry : cpuGeometry)(options_.precision, program.qubits);
  std::string text = fmt::format("state: {} qubits in {} on the {}, {:.0f} bytes\n", program.qubits,
                                 valueTypeName(options_.precision), onGpu ? "GPU" : "CPU",
                                 bytesNeeded(program, options_.precision, false));
  for (const Circuit& circuit : program.circuits)
    text += planCircuit(circuit, geometry).toString() + "\n";
  return text;
}

}  // namespace paddle
