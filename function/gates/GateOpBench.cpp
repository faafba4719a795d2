// Each gate beside its floor: the time to read and write once the amplitudes that it changes.
#include <fmt/format.h>

#include <algorithm>

#include "paddle/function/circuit/RandomCircuit.h"
#include "paddle/testing/LargeState.h"
#include "paddle/testing/bench/BenchFloor.h"
#include "paddle/testing/bench/BenchRunner.h"

namespace paddle {
namespace {

using Qubits = std::vector<int64_t>;

struct Gate {
  std::string type;
  std::vector<AnyArray> numbers;
  /// The benchmark reports the slowest choice.
  std::vector<Qubits> targetChoices;
  Qubits controls;
  double changedShare = 1;
};

Array hadamard() {
  const auto h = static_cast<float>(std::sqrt(0.5));
  return Array::of<complex64>({2, 2}, {h, h, h, -h});
}

FuncConfig configOf(const Qubits& targets, const Qubits& controls) {
  return FuncConfig().set("targets", targets).set("controls", controls);
}

// Timed in the same rounds: a copy as the GPU's floor, or a plain scaling loop as the CPU's peer.
Measurement timeGate(const Gate& gate, ValueType type, int qubits, DeviceType device) {
  const LargeState state(type, qubits, Place::current(device));
  const Array& amplitudes = state.array();
  const bool onGpu = device == DEVICE_TYPE_GPU;
  const Array copy(type, {onGpu ? amplitudes.size() : 0}, amplitudes.place());
  const auto pass = [&] { onGpu ? copy.copyFrom(amplitudes, Stream()) : scaleInPlace(amplitudes); };
  Measurement slowest{0, {{"ratio", 0}}};
  for (const Qubits& targets : gate.targetChoices) {
    const BoundCall call(gate.type + (onGpu ? "-GPU" : "-CPU"), configOf(targets, gate.controls),
                         gate.numbers, amplitudes);
    state.reset();
    call();
    const auto samples = state.sampleGate(gate.type, gate.numbers, targets, gate.controls);
    requireAgreement(samples.expected, samples.actual, Tolerance::of(type, 16));
    const std::vector<double> times = medianSeconds(device, onGpu ? 7 : 15, {call, pass});
    const double beside = times[1] * gate.changedShare;
    slowest.counters["ratio"] = std::max(slowest.counters["ratio"], times[0] / beside);
    if (times[0] < slowest.seconds) continue;
    slowest.seconds = times[0];
    slowest.counters[onGpu ? "floor_ms" : "peer_ms"] = 1e3 * beside;
    const double moved =
        onGpu ? 0 : 2 * gate.changedShare * static_cast<double>(amplitudes.bytes());
    slowest.counters.insert(roofline(device, static_cast<size_t>(moved), call.ops(), type));
    slowest.counters["first_target"] = static_cast<double>(targets[0]);
  }
  return slowest;
}

// The lowest, the highest and scattered qubits.
std::vector<Qubits> wideChoices(int width, int qubits) {
  std::vector<Qubits> choices(3);
  for (int j = 0; j < width; ++j) {
    choices[0].push_back(j);
    choices[1].push_back(qubits - 1 - j);
    choices[2].push_back(1 + 4 * j);
  }
  return choices;
}

Gate denseGate(ValueType type, int width, int qubits) {
  // Unitary, so that repeated calls keep the norm.
  Random random(width);
  const size_t side = size_t{1} << width;
  Gate gate{"ApplyGate", {Array::of({side, side}, randomUnitary(side, random)).convert(type)}};
  const Qubits positions = {0, 1, 3, 5, 15, qubits - 1};
  for (const int64_t first : positions) {
    if (width == 1) gate.targetChoices.push_back({first});
    for (const int64_t second : positions) {
      if (width == 2 && first < second) gate.targetChoices.push_back({first, second});
    }
  }
  if (width > 2) gate.targetChoices = wideChoices(width, qubits);
  return gate;
}

void addGate(const std::string& name, int qubits, DeviceType device, ValueType type,
             const std::function<Gate()>& make) {
  addBenchmark(fmt::format("{}gate/{}/{}", device == DEVICE_TYPE_CPU ? "cpu/" : "", name, qubits),
               [=] { return timeGate(make(), type, qubits, device); });
}

void addDevice(DeviceType device, int qubits) {
  const auto add = [&](const std::string& name, const std::function<Gate()>& make) {
    addGate(name, qubits, device, VALUE_TYPE_COMPLEX64, make);
  };
  add("h", [=] {
    Gate gate = denseGate(VALUE_TYPE_COMPLEX64, 1, qubits);
    gate.numbers = {hadamard()};
    if (device == DEVICE_TYPE_CPU) {
      gate.targetChoices.clear();
      for (int target = 0; target < qubits; ++target) gate.targetChoices.push_back({target});
    }
    return gate;
  });
  for (int width = 2; width <= 6; ++width) {
    add(fmt::format("dense{}", width),
        [=] { return denseGate(VALUE_TYPE_COMPLEX64, width, qubits); });
  }
  const complex64 phase(0.6F, 0.8F);
  const complex64 turn(0, -0.8F);
  add("cx", [] { return Gate{"ApplyX", {}, {{11}}, {10}, 0.5}; });
  add("z", [] { return Gate{"ApplyZ", {}, {{10}, {11}}, {}, 0.5}; });
  add("swap", [] { return Gate{"ApplySwap", {}, {{10, 11}}, {}, 0.5}; });
  add("czpow", [=] {
    return Gate{"ApplyZPow", {Array::of<complex64>({1}, {phase})}, {{11}}, {10}, 0.25};
  });
  add("fsim", [=] {
    const Array numbers = Array::of<complex64>({5}, {0.6F, turn, turn, 0.6F, phase});
    return Gate{"ApplyFsim", {numbers}, {{10, 11}}, {}, 0.75};
  });
  for (int width = 1; width <= 6; ++width) {
    addGate(fmt::format("dense{}_c128", width), qubits - 1, device, VALUE_TYPE_COMPLEX128,
            [=] { return denseGate(VALUE_TYPE_COMPLEX128, width, qubits - 1); });
  }
}

Measurement timeTinyGate() {
  constexpr int kCalls = 1000;
  const Array state = Array::of<complex64>({2}, {0.6F, 0.8F});
  const BoundCall call("ApplyGate-CPU", configOf({0}, {}), {hadamard()}, state);
  const auto manyCalls = [&] {
    for (int i = 0; i < kCalls; ++i) call();
  };
  const double seconds = medianSeconds(DEVICE_TYPE_CPU, 101, {manyCalls})[0];
  state.copyFrom(Array::of<complex64>({2}, {1, 0}));
  call();
  requireAgreement(hadamard().slice(0, 0, 1).reshape({2}), state, Tolerance::exact());
  return {seconds / kCalls,
          {roofline(DEVICE_TYPE_CPU, 2 * state.bytes(), call.ops(), state.valueType())}};
}

[[maybe_unused]] const bool kRegistered = [] {
  addDevice(DEVICE_TYPE_GPU, 30);
  addDevice(DEVICE_TYPE_CPU, 26);
  addBenchmark("cpu/tiny/gate/1", timeTinyGate);
  return true;
}();

}  // namespace
}  // namespace paddle
