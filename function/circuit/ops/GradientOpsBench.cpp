// The energy of an Ising ring after six trainable layers, and all its derivatives, in complex128.
#include <fmt/format.h>

#include "paddle/math/Random.h"
#include "paddle/testing/bench/BenchCircuits.h"
#include "paddle/testing/bench/BenchRunner.h"

namespace paddle {
namespace {

// The first, a middle and the last derivative must match the parameter-shift rule.
Measurement timeGradient(int qubits, DeviceType device) {
  const std::string suffix = device == DEVICE_TYPE_GPU ? "-GPU" : "-CPU";
  const Place place = Place::current(device);
  const Circuit circuit = bench_circuits::trainable(qubits, 6);
  const size_t count = circuit.parameters().size();
  const FuncConfig config =
      FuncConfig().set("circuit", circuit).set("observables", bench_circuits::isingRing(qubits));
  const Array theta = Random(1).array(VALUE_TYPE_DOUBLE, {count}, 0, 6);
  const Array value(VALUE_TYPE_DOUBLE, {1}, place);
  const Array gradient(VALUE_TYPE_DOUBLE, {1, count}, place);
  const BoundCall energy("CircuitExpectation" + suffix, config, {theta}, value);
  const BoundCall both("CircuitGradient" + suffix, config, {theta}, {value, gradient});
  const std::vector<double> times = medianSeconds(device, qubits > 20 ? 3 : 21, {both, energy});

  const auto shifted = [&](size_t by, double shift) {
    theta.data<double>()[by] += shift;
    energy();
    theta.data<double>()[by] -= shift;
    return value.toVector<double>()[0];
  };
  for (const size_t by : {size_t{0}, count / 2, count - 1}) {
    const double expected = (shifted(by, M_PI_2) - shifted(by, -M_PI_2)) / 2;
    requireAgreement(Array::of<double>({1, 1}, {expected}), gradient.slice(1, by, by + 1),
                     {1e-11, 0, INFINITY});
  }
  return {times[0], {{"energy_ms", 1e3 * times[1]}}};
}

[[maybe_unused]] const bool kRegistered = [] {
  for (const int qubits : {12, 16, 20, 24, 28}) {
    addBenchmark(fmt::format("gradient/{}", qubits),
                 [=] { return timeGradient(qubits, DEVICE_TYPE_GPU); });
  }
  for (const int qubits : {4, 16, 20}) {
    addBenchmark(fmt::format("cpu/gradient/{}", qubits),
                 [=] { return timeGradient(qubits, DEVICE_TYPE_CPU); });
  }
  return true;
}();

}  // namespace
}  // namespace paddle
