#include <fmt/format.h>

#include "paddle/function/circuit/DenseMatrix.h"
#include "paddle/function/circuit/RandomCircuit.h"
#include "paddle/math/base/Bits.h"
#include "paddle/testing/Support.h"
#include "paddle_like/simulator/Route.h"
#include "paddle_like/simulator/Shots.h"
#include "paddle_like/simulator/states/StateVector.h"

namespace paddle {
namespace {

using Method = SimulationMethod;

class Noise : public BackendTest {
 protected:
  static SimulatorOptions options(Method method, std::optional<size_t> shots = {},
                                  const std::optional<NoiseModel>& model = {}) {
    SimulatorOptions chosen;
    chosen.device = place().type;
    chosen.method = method;
    chosen.shots = shots;
    chosen.seed = testSeed();
    if (model) chosen.noise = std::make_shared<NoiseModel>(*model);
    return chosen;
  }

  static SimulationResult run(const std::string& text, const SimulatorOptions& chosen) {
    return Simulator(chosen).run(Simulator(chosen).parse(text));
  }

  static void expectShares(const SimulationResult& result,
                           const std::map<std::string, double>& shares) {
    double shots = 0;
    for (const auto& entry : result.counts) shots += static_cast<double>(entry.second);
    std::map<std::string, size_t> counts = result.counts;
    for (const auto& [bits, p] : shares) {
      EXPECT_NEAR(counts[bits], shots * p, 5 * std::sqrt(shots * p * (1 - p)) + 2) << bits;
      counts.erase(bits);
    }
    EXPECT_TRUE(counts.empty());
  }
};
INSTANTIATE_FOR(Noise, "CPU", "GPU");

Circuit noisyCircuit(int qubits, Random& random) {
  Circuit circuit(qubits);
  for (int layer = 0; layer < 6; ++layer) {
    const std::vector<int> order = random.permutation(qubits);
    circuit.addMatrix(randomUnitary(4, random), {order[0], order[1]})
        .addChannel(Channel::depolarizing(0.1, 2), {order[1], order[2]})
        .addPauliRotation("XY", {order[2], order[0]}, 1, {order[1]})
        .addChannel(Channel::thermalRelaxation(1, 1.3, 0.2, 0.1), {order[2]})
        .add("ry", {order[2]}, {1})
        .addChannel(Channel::resetError(0.05, 0.02), {order[0]});
  }
  return circuit;
}

// The sum of K rho adjoint(K), with whole matrices.
dense::Matrix densityOf(const Circuit& circuit) {
  const size_t side = bit(circuit.qubits());
  dense::Matrix rho(side * side);
  rho[0] = 1;
  for (const CircuitGate& gate : circuit.gates()) {
    const auto* channel = std::get_if<Channel>(&gate.action);
    dense::Matrix sum(rho.size());
    for (const dense::Matrix& matrix : channel != nullptr
                                           ? channel->operators()
                                           : std::vector<dense::Matrix>(1, dense::ofAction(gate))) {
      dense::Matrix half = rho;
      dense::apply(matrix, gate.targets, gate.controls, half);
      dense::Matrix whole(rho.size());
      for (size_t at = 0; at < rho.size(); ++at)
        whole[at] = std::conj(half[at % side * side + at / side]);
      dense::apply(matrix, gate.targets, gate.controls, whole);
      for (size_t at = 0; at < rho.size(); ++at) sum[at] += whole[at];
    }
    rho = sum;
  }
  return rho;
}

TEST_P(Noise, TheDensityMatrixIsExactAndTrajectoriesAverageToIt) {
  Random random(testSeed());
  const Circuit circuit = noisyCircuit(4, random);
  SimulatorOptions chosen = options(Method::kAuto);
  chosen.keepState = true;
  chosen.top = 16;
  chosen.observables = "Z0,X1 Y2 + 0.5 Y3,Y0 Y1 Z2";
  const SimulationResult exact = Simulator(chosen).run(circuit);
  EXPECT_EQ(exact.method, "density");
  EXPECT_EQ(exact.errors, std::vector<double>(3));
  TensorCheckErr(Array::of({16, 16}, densityOf(circuit)), exact.state.to(Place::cpu()),
                 {1e-13, 0, INFINITY});

  // A start of its own keeps the second program from RunShots.
  Program inTurn(circuit);
  inTurn.start = StartingState{{0}, {1, 0}};
  for (const Program& program : {Program(circuit), inTurn}) {
    SimulatorOptions sampled = options(Method::kTrajectories, program.start ? 300 : 20000);
    sampled.observables = chosen.observables;
    const SimulationResult found = Simulator(sampled).run(program);
    expectShares(found, {exact.top.begin(), exact.top.end()});
    for (size_t at = 0; at < 3; ++at) {
      EXPECT_NEAR(found.expectations[at], exact.expectations[at], 5 * found.errors[at]);
      EXPECT_LT(found.errors[at], 1.5 / std::sqrt(*sampled.shots));
    }
  }
}

TEST_P(Noise, ChannelsHaveTheirTextbookEffects) {
  const auto valuesAfter = [&](const Channel& channel) {
    SimulatorOptions chosen = options(Method::kAuto);
    chosen.observables = "X0,Z0";
    return Simulator(chosen)
        .run(Circuit(1).add("ry", {0}, {1}).addChannel(channel, {0}))
        .expectations;
  };
  const auto expect = [&](const Channel& channel, double shrinksX, double shrinksZ, double shift) {
    const std::vector<double> found = valuesAfter(channel);
    EXPECT_NEAR(found[0], shrinksX * std::sin(1), 1e-14);
    EXPECT_NEAR(found[1], shrinksZ * std::cos(1) + shift, 1e-14);
  };
  expect(Channel::depolarizing(0.2), 0.8, 0.8, 0);
  expect(Channel::pauli({{"X", 0.1}}), 1, 0.8, 0);
  expect(Channel::amplitudeDamping(0.36), 0.8, 0.64, 0.36);
  expect(Channel::phaseDamping(0.36), 0.8, 1, 0);
  expect(Channel::resetError(0.3, 0.1), 0.6, 0.6, 0.2);
  expect(Channel::thermalRelaxation(2, 3, 1, 0.25), std::exp(-1 / 3.0), std::exp(-0.5),
         -std::expm1(-0.5) / 2);
  EXPECT_REFUSED(Channel({{1, 0, 0, 0.9}}), "does not preserve the trace");
  EXPECT_REFUSED(Channel::thermalRelaxation(1, 3, 1), "T2 <= 2 T1");
}

TEST_P(Noise, AModelAttachesByNameAndQubit) {
  const Channel flip = Channel::pauli({{"X", 1}});
  NoiseModel model;
  model.add(flip, "id")
      .add(Channel::pauli({{"Z", 1}}), "id", {1})
      .add(Channel::pauli({{"IX", 1}}), "cx");
  const auto resultOf = [&](const std::string& gates) {
    const auto counts =
        run("qubit[3] q; bit[3] c;" + gates + "c = measure q;", options(Method::kAuto, 9, model))
            .counts;
    return counts.size() == 1 ? counts.begin()->first : "several";
  };
  EXPECT_EQ(resultOf("id q;"), "101");
  EXPECT_EQ(resultOf("cx q[2], q[1]; dcx q[0], q[2];"), "010");
  EXPECT_EQ(resultOf("gate mine a, b { id a; cx a, b; } mine q[0], q[2];"), "001");
  EXPECT_EQ(resultOf("x q[1]; c[1] = measure q[1]; if (c[1]) id q[0]; else id q[2];"), "011");
  model.add(flip, "measure", {0}).add(flip, "reset").addReadout(1, 0, 2);
  EXPECT_EQ(resultOf("reset q[1];"), "111");
  const Simulator simulator(options(Method::kAuto, 1, model));
  EXPECT_EQ(
      simulator.run(simulator.prepare(Circuit(3).add("cx", {0, 1}), true)).counts.begin()->first,
      "111");
  EXPECT_REFUSED(simulator.run(Circuit(1).add("h", {0})), "matches nothing", "cx, id");
  EXPECT_REFUSED(simulator.run(Program(Circuit(1))), "not read under");
  EXPECT_REFUSED(simulator.parse("qubit q; id q; delay[1us] q;"), "delay", "save_noise");
}

TEST_P(Noise, FeedForwardActsOnWhatWasRecorded) {
  NoiseModel model;
  model.addReadout(0.1, 0.3, 0).add(Channel::amplitudeDamping(0.5), "x");
  const std::string text =
      "qubit[2] q; bit[2] c; h q[0]; c[0] = measure q[0]; if (c[0]) x q[1]; c[1] = measure q[1];";
  for (const Method method : {Method::kTrajectories, Method::kDensity})
    expectShares(run(text, options(method, 20000, model)), {{"00", 0.6}, {"01", 0.2}, {"11", 0.2}});
  SimulatorOptions exact = options(Method::kAuto, {}, model);
  exact.observables = "Z1";
  exact.keepState = true;
  const SimulationResult result = run(text, exact);
  EXPECT_NEAR(result.expectations[0], 0.6, 1e-14);
  EXPECT_NEAR(result.state.toVector<complex128>()[15].real(), 0.5 * 0.7 * 0.5, 1e-14);
}

TEST_P(Noise, AnExactAverageNeedsNoHistoryForAnUnreadOrANegligibleResult) {
  SimulatorOptions exact = options(Method::kDensity, 0);
  exact.observables = "Z0";
  EXPECT_NEAR(run("qubit q; bit c; for int i in [1:60] { ry(0.1) q; c = measure q; }", exact)
                  .expectations[0],
              std::pow(std::cos(0.1), 60), 1e-13);
  EXPECT_NEAR(run("qubit q; bit c; while (!c) { ry(1) q; c = measure q; }", exact).expectations[0],
              -1, 1e-13);
}

TEST_P(Noise, QubitsThatNoResultDependsOnTakeNoMemory) {
  NoiseModel model;
  model.setRelaxation({std::vector(127, 1e-6), std::vector(127, 1e-6), {}, 1e-9});
  const std::string text =
      "qubit[127] q; bit c; h q; h q[126]; x q[126]; delay[1000dt] q; cx q[126], q[70];";
  expectShares(run(text + "c = measure q[126];", options(Method::kAuto, 5000, model)),
               {{"1", std::exp(-1)}, {"0", 1 - std::exp(-1)}});
  SimulatorOptions observed = options(Method::kAuto, {}, model);
  observed.observables = "X3";
  const Program program = Simulator(observed).parse(text);
  EXPECT_EQ(program.qubits, 1);
  EXPECT_NEAR(Simulator(observed).run(program).expectations[0], std::exp(-1), 1e-14);
  observed.observables = "X4";
  EXPECT_REFUSED(Simulator(observed).run(program), "leaves out");
}

TEST_P(Noise, MemoryListsTheCountedShotsWithoutOrder) {
  SimulatorOptions chosen = options(Method::kAuto, 400);
  chosen.memory = true;
  const SimulationResult result = run("qubit q; h q;", chosen);
  EXPECT_EQ(result.method, "statevector");
  EXPECT_EQ(std::count(result.memory.begin(), result.memory.end(), "1"), result.counts.at("1"));
  size_t changes = 0;
  for (size_t at = 1; at < 400; ++at)
    changes += result.memory.at(at) != result.memory[at - 1] ? 1 : 0;
  EXPECT_NEAR(changes, 200, 50);
}

TEST_P(Noise, WhatNeedsOneStateRefusesAChannel) {
  const Circuit circuit = Circuit(1).addChannel(Channel::depolarizing(0.1), {0});
  EXPECT_REFUSED(makeFunction("ApplyCircuit-" + GetParam(), FuncConfig().set("circuit", circuit)),
                 "channel");
  SimulatorOptions chosen = options(Method::kTrajectories);
  chosen.top = 1;
  EXPECT_REFUSED(Simulator(chosen).run(circuit), "method density");
  chosen.method = Method::kDensity;
  EXPECT_REFUSED(Simulator(chosen).run(Circuit(25)), "as a density matrix", "trajectories");
}

TEST_P(Noise, PauliErrorsAsParametersGiveWhatHistoriesInTurnGive) {
  constexpr int kQubits = 18;
  Random random(testSeed());
  Circuit circuit(kQubits);
  for (int q = 0; q < 3 * kQubits; ++q) {
    const std::vector<int> pair = {q % kQubits, (q + 5) % kQubits};
    circuit.addMatrix(randomUnitary(4, random), pair);
    if (q % 9 == 0) circuit.addChannel(Channel::depolarizing(0.2, 2), pair);
    if (q % 9 == 4) circuit.addChannel(Channel::pauli({{"Y", 0.9}, {"Z", 0.1}}), {pair[1]});
  }
  const Program program(circuit, true);
  EXPECT_FALSE(hasOnlyPauliErrors(
      Program(Circuit(circuit).addChannel(Channel::amplitudeDamping(0.1), {0}))));
  const SimulatorOptions chosen = options(Method::kTrajectories, 24);
  ASSERT_EQ(routeOf(program, chosen).order, Route::kInGroups);

  const ShotRequest request{program, {}, 24, testSeed(), true, "X0 Y5, Z17 + 2 X3"};
  std::array<SimulationResult, 2> results;
  Tally inGroups(program);
  runWithPauliErrors(request, VALUE_TYPE_COMPLEX128, place(), inGroups);
  std::move(inGroups).report(results[0]);
  Tally inTurn(program);
  StateVector state(kQubits, VALUE_TYPE_COMPLEX128, place());
  runHistories(request, state, inTurn);
  std::move(inTurn).report(results[1]);
  EXPECT_EQ(results[0].counts, results[1].counts);
  EXPECT_EQ(Simulator(chosen).run(program).counts, results[1].counts);
  for (size_t at = 0; at < 2; ++at)
    EXPECT_NEAR(results[0].expectations.at(at), results[1].expectations.at(at), 1e-13);
}

TEST_P(Noise, TheStateOfOneTrajectoryIsNormalized) {
  SimulatorOptions chosen = options(Method::kTrajectories, 1);
  chosen.top = 1;
  chosen.keepState = true;
  const Circuit circuit = Circuit(1).add("x", {0}).addChannel(Channel::amplitudeDamping(0.3), {0});
  for (uint64_t seed = 0; seed < 10; ++seed) {
    chosen.seed = seed;
    const SimulationResult result = Simulator(chosen).run(circuit);
    EXPECT_NEAR(result.top.at(0).second, 1, 1e-15);
    const std::vector<complex128> state = result.state.toVector<complex128>();
    EXPECT_NEAR(std::abs(state[0] + state[1] - 1.0), 0, 1e-15);
  }
}

TEST(Route, DrawsPauliErrorsSideBySideOrInGroupsAtAnySize) {
  for (int qubits = 1; qubits <= 34; ++qubits) {
    for (const size_t shots : {2, 1000}) {
      SimulatorOptions chosen{DEVICE_TYPE_CPU, VALUE_TYPE_COMPLEX128, shots};
      chosen.method = Method::kTrajectories;
      const Program program(Circuit(qubits).addChannel(Channel::depolarizing(0.5), {0}), true);
      EXPECT_NE(routeOf(program, chosen).order, Route::kInTurn) << qubits << " qubits";
    }
  }
}

TEST(NoiseOnGpu, ASeedGivesBothDevicesTheSameCounts) {
  PADDLE_NEEDS_GPU();
  Random random(testSeed());
  const auto expectSame = [](const Program& program, SimulatorOptions chosen) {
    const auto expected = Simulator(chosen).run(program).counts;
    chosen.device = DEVICE_TYPE_GPU;
    EXPECT_EQ(Simulator(chosen).run(program).counts, expected) << program.qubits << " qubits";
  };
  SimulatorOptions chosen{DEVICE_TYPE_CPU, VALUE_TYPE_COMPLEX128, 3000, testSeed()};
  chosen.method = Method::kTrajectories;
  for (const int qubits : {5, 14}) expectSame(Program(noisyCircuit(qubits, random)), chosen);
  // Groups of shots split among several warps, and at 20 qubits have no room for copies.
  chosen.noise = std::make_shared<NoiseModel>(
      NoiseModel().add(Channel::amplitudeDamping(0.01), "ry").addReadout(0.01, 0.02));
  for (const int qubits : {9, 10, 12, 13, 20}) {
    chosen.shots = qubits < 20 ? 20000 : 1000;
    expectSame(Simulator(chosen).parse(fmt::format(
                   "qubit[{}] q; bit[4] c; ry(0.3) q; for int i in [1:{}] cx q[i - 1], q[i];"
                   "c[0] = measure q[-1]; if (c[0]) x q[1:2]; reset q[3]; cx q[-1], q[3];"
                   "c[1:3] = measure q[1:3];",
                   qubits, qubits - 1)),
               chosen);
  }
}

}  // namespace
}  // namespace paddle
