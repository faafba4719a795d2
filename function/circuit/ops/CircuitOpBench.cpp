// Nine families of circuits. Each timed call is a new function's first, so planning counts.
#include <fmt/format.h>

#include "paddle/function/circuit/GateAlgebra.h"
#include "paddle/function/circuit/cpu/CpuGeometry.h"
#include "paddle/function/circuit/gpu/GpuGeometry.h"
#include "paddle/function/circuit/plan/Cost.h"
#include "paddle/function/circuit/plan/Planner.h"
#include "paddle/math/base/Bits.h"
#include "paddle/testing/LargeState.h"
#include "paddle/testing/bench/BenchCircuits.h"
#include "paddle/testing/bench/BenchFloor.h"
#include "paddle/testing/bench/BenchRunner.h"
#include "paddle_like/simulator/Simulator.h"

namespace paddle {
namespace {

// The same gates through the one-gate functions, which share no kernel with ApplyCircuit's passes.
void applyOneByOne(const Circuit& circuit, const Array& state, const std::string& suffix) {
  for (const CircuitGate& gate : circuit.gates()) {
    std::vector<int> controls = listBits(gate.controls);
    std::vector<int> targets = gate.targets;
    std::vector<complex128> matrix;
    if (const auto* phase = std::get_if<PhaseGate>(&gate.action)) {
      const complex128 factor = std::polar(1.0, phase->angle.number());
      matrix = {controls.empty() ? factor : 1, 0, 0, factor};
      targets = {controls.empty() ? 0 : controls.back()};
      if (!controls.empty()) controls.pop_back();
    } else {
      matrix = std::get<MatrixGate>(gate.action).entries;
    }
    BoundCall("ApplyGate" + suffix, FuncConfig().set("targets", targets).set("controls", controls),
              {Array::of({matrix.size()}, matrix).convert(state.valueType())}, state)();
  }
}

Circuit inverseOf(const Circuit& circuit) {
  Circuit inverse(circuit.qubits());
  for (auto gate = circuit.gates().rbegin(); gate != circuit.gates().rend(); ++gate)
    inverse.add(adjointOf(*gate));
  return inverse;
}

void checkSmaller(const std::string& family, ValueType type, Place place,
                  const std::string& suffix) {
  Random random(2);
  const Circuit whole = bench_circuits::circuitOf(family, 24);
  // One by one, a CPU would take minutes for them all.
  Circuit circuit(whole.qubits());
  for (const CircuitGate& gate : whole.gates()) {
    if (place.isGpu() || circuit.gates().size() < 400) circuit.add(gate);
  }
  const Array expected = random.array(type, {size_t{1} << circuit.qubits()}).to(place);
  const Array actual = expected.to(place);
  applyOneByOne(circuit, expected, suffix);
  BoundCall("ApplyCircuit" + suffix, FuncConfig().set("circuit", circuit), {}, actual)();
  requireAgreement(expected, actual, Tolerance::of(type));
}

// A smaller circuit of the family must match single gates, and this one's inverse must undo it.
Measurement timeCircuit(const std::string& family, int qubits, ValueType type, DeviceType device) {
  const std::string suffix = device == DEVICE_TYPE_GPU ? "-GPU" : "-CPU";
  checkSmaller(family, type, Place::current(device), suffix);
  const Circuit circuit = bench_circuits::circuitOf(family, qubits);
  const LargeState state(type, qubits, Place::current(device));
  const auto first = [&](const Circuit& which) {
    return BoundCall("ApplyCircuit" + suffix, FuncConfig().set("circuit", which), {},
                     state.array());
  };
  const BoundCall warm = first(circuit);
  warm();
  first(inverseOf(circuit))();
  const LargeState::Samples samples = state.sampleGroups({0, qubits / 2, qubits - 1});
  requireAgreement(samples.expected, samples.actual, Tolerance::of(type));

  const std::vector<double> times = medianSeconds(device, 3, {[&] { first(circuit)(); }, warm});
  const Geometry geometry = (device == DEVICE_TYPE_GPU ? gpuGeometry : cpuGeometry)(type, qubits);
  const Plan plan = planCircuit(circuit, geometry);
  return {times[0],
          {{"warm_ms", 1e3 * times[1]},
           {"passes", static_cast<double>(plan.passes.size())},
           {"model_ms", 1e3 * estimatedSeconds(plan, geometry)},
           roofline(device, 2 * state.array().bytes())}};
}

// From all zeros to 1,000 shots, with the state's allocation. The plan for any state must undo it.
Measurement timeSimulation(const std::string& family) {
  constexpr int kQubits = 30;
  const Circuit circuit = bench_circuits::circuitOf(family, kQubits);
  SimulatorOptions options;
  options.device = DEVICE_TYPE_GPU;
  options.shots = 1000;
  const double seconds =
      medianSeconds(DEVICE_TYPE_GPU, 3, {[&] { Simulator(options).run(circuit); }})[0];
  options.keepState = true;
  const Array state = Simulator(options).run(circuit).state;
  BoundCall("ApplyCircuit-GPU", FuncConfig().set("circuit", inverseOf(circuit)), {}, state)();
  requireAgreement(Array::of<complex128>({2}, {1, 0}), state.slice(0, 0, 2),
                   Tolerance::of(VALUE_TYPE_COMPLEX128));
  return {seconds};
}

Measurement timeSweep(size_t sets, int qubits) {
  const Circuit circuit =
      bench_circuits::variationalWith(qubits, [](Circuit& c) { return c.addParameter("theta"); });
  Random random(1);
  const Array parameters =
      random.array(VALUE_TYPE_DOUBLE, {sets, circuit.parameters().size()}, 0, 2 * M_PI);
  const Array start = random.array(VALUE_TYPE_COMPLEX64, {sets, size_t{1} << qubits});
  const Array states = start.to(Place::gpu());
  const FuncConfig config = FuncConfig().set("circuit", circuit);
  const BoundCall call("ApplyCircuit-GPU", config, {parameters.to(Place::gpu())}, states);
  call();
  BoundCall("ApplyCircuit-CPU", config, {parameters}, start)();
  requireAgreement(start.slice(0, sets - 4, sets), states.slice(0, sets - 4, sets),
                   Tolerance::of(VALUE_TYPE_COMPLEX64));
  return {medianSeconds(DEVICE_TYPE_GPU, 21, {call})[0]};
}

Measurement timeReader(const std::string& type, const FuncConfig& config, ValueType resultType,
                       size_t size) {
  const LargeState state(VALUE_TYPE_COMPLEX64, 30, Place::gpu());
  const Array expected(resultType, {size});
  const Array actual(resultType, {size}, Place::gpu());
  const double seconds = medianSeconds(
      DEVICE_TYPE_GPU, 7, {BoundCall(type + "-GPU", config, {state.array()}, actual)})[0];
  BoundCall(type + "-CPU", config, {state.array().to(Place::cpu())}, expected)();
  requireAgreement(expected, actual, {INFINITY, 0, Tolerance::of(resultType).norm});
  return {seconds, {roofline(DEVICE_TYPE_GPU, state.array().bytes())}};
}

[[maybe_unused]] const bool kRegistered = [] {
  for (size_t i = 0; i < bench_circuits::kFamilies.size(); ++i) {
    const std::string family = bench_circuits::kFamilies[i];
    const auto add = [&](const char* prefix, int qubits, ValueType type, DeviceType device) {
      addBenchmark(fmt::format("{}/{}/{}", prefix, family, qubits),
                   [=] { return timeCircuit(family, qubits, type, device); });
    };
    add("circuit", 30, VALUE_TYPE_COMPLEX64, DEVICE_TYPE_GPU);
    add("circuit_c128", 30, VALUE_TYPE_COMPLEX128, DEVICE_TYPE_GPU);
    add("circuit_c128", 24, VALUE_TYPE_COMPLEX128, DEVICE_TYPE_GPU);
    add("cpu/circuit", i < 5 ? 26 : 24, VALUE_TYPE_COMPLEX64, DEVICE_TYPE_CPU);
    addBenchmark(fmt::format("simulate_c128/{}/30", family),
                 [=] { return timeSimulation(family); });
  }
  addBenchmark("sweep/1024x12", [] { return timeSweep(1024, 12); });
  addBenchmark("sweep/64x20", [] { return timeSweep(64, 20); });
  addBenchmark("sample/1000000x30", [] {
    return timeReader("Sample", FuncConfig().set("shots", 1000000).set("seed", 0), VALUE_TYPE_INT64,
                      1000000);
  });
  addBenchmark("probabilities/30", [] {
    return timeReader("Probabilities", FuncConfig().set("qubits", {3, 29}), VALUE_TYPE_DOUBLE, 4);
  });
  addBenchmark("expectation/ising/30", [] {
    const std::string sums = "1," + bench_circuits::isingRing(30);
    return timeReader("Expectation", FuncConfig().set("observables", sums), VALUE_TYPE_DOUBLE, 2);
  });
  return true;
}();

}  // namespace
}  // namespace paddle
