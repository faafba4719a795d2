// Noise and feed-forward, from a program in memory to counts.
#include <fmt/format.h>

#include "paddle/testing/bench/BenchCircuits.h"
#include "paddle/testing/bench/BenchRunner.h"
#include "paddle_like/simulator/Simulator.h"

namespace paddle {
namespace {

// Ten layers, each with two measurements, a correction and a reset.
std::string dynamicCircuit(int qubits) {
  Random random(1);
  std::string text = fmt::format("qubit[{}] q; bit[20] c;", qubits);
  for (int layer = 0; layer < 10; ++layer) {
    for (int q = 0; q < qubits; ++q) text += fmt::format("ry({}) q[{}];", random.uniform(0, 6), q);
    for (int q = layer % 2; q + 1 < qubits; q += 2)
      text += fmt::format("cz q[{}], q[{}];", q, q + 1);
    const std::vector<int> order = random.permutation(qubits);
    text += fmt::format(
        "c[{0}] = measure q[{1}]; if (c[{0}]) x q[{2}]; c[{3}] = measure q[{4}]; reset q[{4}];",
        2 * layer, order[0], (order[0] + 1) % qubits, 2 * layer + 1, order[1]);
  }
  return text;
}

NoiseModel modelOf(const std::string& kind) {
  if (kind == "depolarising")
    return NoiseModel()
        .add(Channel::depolarizing(1e-3), "u3")
        .add(Channel::depolarizing(1e-2, 2), "cz");
  const Channel each = Channel::amplitudeDamping(5e-3);
  return NoiseModel()
      .add(Channel::amplitudeDamping(1e-3), "u3")
      .add(Channel::pauli({{"II", 1}}).then(each, {0}).then(each, {1}), "cz");
}

// On the GPU, a few shots must give the counts that the CPU gives.
Measurement timeShots(const std::string& kind, int qubits, size_t shots, DeviceType device) {
  SimulatorOptions options{device, VALUE_TYPE_COMPLEX128, shots, 1};
  if (kind != "dynamic") options.noise = std::make_shared<NoiseModel>(modelOf(kind));
  const Circuit grid = bench_circuits::circuitOf("grid", qubits);
  const std::string text = dynamicCircuit(qubits);
  const auto countsOf = [&](const SimulatorOptions& chosen) {
    const Simulator simulator(chosen);
    return simulator.run(chosen.noise ? simulator.prepare(grid, true) : simulator.parse(text))
        .counts;
  };
  const double seconds = medianSeconds(device, 3, {[&] { countsOf(options); }})[0];
  if (device == DEVICE_TYPE_GPU) {
    options.shots = 32;
    const auto found = countsOf(options);
    options.device = DEVICE_TYPE_CPU;
    if (found != countsOf(options)) throw Exception("wrong result: the CPU has other counts");
  }
  return {seconds};
}

[[maybe_unused]] const bool kRegistered = [] {
  const auto add = [](const std::string& kind, int qubits, size_t shots) {
    const std::string name =
        fmt::format("{}{}/{}x{}", kind == "dynamic" ? "" : "noise/", kind, qubits, shots);
    addBenchmark(name, [=] { return timeShots(kind, qubits, shots, DEVICE_TYPE_GPU); });
    addBenchmark("cpu/" + name, [=] { return timeShots(kind, qubits, shots, DEVICE_TYPE_CPU); });
  };
  for (const char* kind : {"depolarising", "damping"}) {
    add(kind, 10, 1000);
    add(kind, 15, 1000);
    add(kind, 20, 100);
  }
  for (const int qubits : {8, 14, 18}) add("dynamic", qubits, 1000);
  return true;
}();

}  // namespace
}  // namespace paddle
