#include <fmt/format.h>

#include "paddle/function/circuit/GateAlgebra.h"
#include "paddle/testing/Support.h"
#include "paddle_like/simulator/Shots.h"
#include "paddle_like/simulator/states/StateVector.h"
#include "paddle_like/simulator/stretches/DrawnCircuits.h"

namespace paddle {
namespace {

constexpr const char* kObservables = "X0 Y1, Z4 + 2 X3";
constexpr const char* kLayers =
    "for int i in [0:39] { ry(i + 1) q[i % 5]; cx q[i % 5], q[(i + 1) % 5]; }";

// No two are equally probable, so rounding cannot change their order.
Channel pairErrors() {
  return Channel::pauli({{"XI", 0.006}, {"IZ", 0.005}, {"YX", 0.004}, {"ZY", 0.003}});
}

// Its mixtures are too far from Pauli strings for slots, and too near for a result to show it.
Program withoutSlots(Program program) {
  for (Circuit& circuit : program.circuits) {
    Circuit tilted = withoutGates(circuit, circuit.qubits());
    for (CircuitGate gate : circuit.gates()) {
      auto* channel = std::get_if<Channel>(&gate.action);
      if (channel != nullptr && !channel->probabilities().empty())
        *channel = channel->then(Channel({{1, 0, 0, std::polar(1.0, 1e-14)}}), {0});
      tilted.add(std::move(gate));
    }
    circuit = tilted;
  }
  return program;
}

class Sharing : public BackendTest {
 protected:
  struct Outcome {
    SimulationResult result;
    size_t plans = 0;
  };

  static SimulatorOptions options() {
    SimulatorOptions chosen{place().type};
    chosen.observables = kObservables;
    return chosen;
  }

  static SimulatorOptions optionsWith(const NoiseModel& model) {
    SimulatorOptions chosen = options();
    chosen.noise = std::make_shared<NoiseModel>(model);
    return chosen;
  }

  static Outcome runInTurn(const Program& program, const std::vector<double>& named, size_t shots) {
    Outcome outcome;
    Tally tally(program);
    StateVector state(program.qubits, VALUE_TYPE_COMPLEX128, place());
    outcome.plans = plansDuring([&] {
      runHistories({program, named, shots, testSeed(), true, kObservables}, state, tally);
    });
    std::move(tally).report(outcome.result);
    return outcome;
  }

  static void expectSharing(const std::string& body, SimulatorOptions chosen) {
    const Program program = Simulator(chosen).parse("qubit[5] q; bit[5] c;" + body);
    std::vector<double> named;
    named.reserve(program.parameters.size());
    for (const std::string& name : program.parameters) named.push_back(chosen.parameters.at(name));
    const Outcome shared = runInTurn(program, named, 400);
    const Outcome alone = runInTurn(withoutSlots(program), named, 400);
    EXPECT_LT(2 * shared.plans, alone.plans);
    EXPECT_EQ(shared.result.counts, alone.result.counts);

    chosen.method = SimulationMethod::kDensity;
    chosen.shots = 0;
    const std::vector<double> exact = Simulator(chosen).run(program).expectations;
    for (size_t at = 0; at < 2; ++at) {
      EXPECT_NEAR(shared.result.expectations.at(at), alone.result.expectations.at(at), 1e-11);
      EXPECT_NEAR(shared.result.expectations[at], exact.at(at), 5 * shared.result.errors.at(at));
    }
  }
};
INSTANTIATE_FOR(Sharing, "CPU", "GPU");

TEST_P(Sharing, PauliErrorsSharePlansAcrossBranches) {
  NoiseModel model;
  model.add(pairErrors(), "cx")
      .add(Channel::pauli({{"Y", 0.9}, {"X", 0.1}}), "x")
      .add(Channel::amplitudeDamping(0.002), "h");
  expectSharing(fmt::format("{0} c[0] = measure q[0]; if (c[0]) x q[1];"
                            "while (c[0]) {{ h q[0]; cx q[0], q[2]; c[0] = measure q[0]; }}"
                            "{0} h q[3]; c[1:4] = measure q[1:4];",
                            kLayers),
                optionsWith(model));
}

TEST_P(Sharing, PauliErrorsSharePlansBesideComputedAngles) {
  SimulatorOptions chosen = optionsWith(NoiseModel().add(pairErrors(), "cx"));
  chosen.parameters["theta"] = 0.7;
  expectSharing(fmt::format("input float theta; {0} c[0] = measure q[0]; rx(theta) q[2];"
                            "crx(theta + float(c[0])) q[1], q[3]; {0} rz(2 * float(c[0])) q[0];",
                            kLayers),
                chosen);
}

// The damping cuts the stretch for nearly every history, and many take its second operator.
TEST_P(Sharing, PauliErrorsSharePlansBesideKrausOperators) {
  NoiseModel model;
  model.add(pairErrors(), "cx").add(Channel::amplitudeDamping(0.8), "h");
  expectSharing(fmt::format("{0} h q[3]; {0}", kLayers), optionsWith(model));
}

// Each history has more errors than there can be slots.
TEST_P(Sharing, AnyNumberOfPauliErrorsTakeTwoPlansForAStretch) {
  SimulatorOptions chosen = optionsWith(NoiseModel().add(Channel::depolarizing(0.9, 2), "cx"));
  const Program program = Simulator(chosen).parse(
      fmt::format("qubit[5] q; bit[5] c; {0} c[0] = measure q[0]; if (c[0]) x q[1]; {0}", kLayers));
  const Outcome shared = runInTurn(program, {}, 100);
  const Outcome alone = runInTurn(withoutSlots(program), {}, 100);
  EXPECT_LE(shared.plans, 2 * program.circuits.size());
  EXPECT_GE(alone.plans, 200U);
  EXPECT_EQ(shared.result.counts, alone.result.counts);
  for (size_t at = 0; at < 2; ++at)
    EXPECT_NEAR(shared.result.expectations.at(at), alone.result.expectations.at(at), 1e-12);
}

TEST_P(Sharing, OneShotsStateHasThePhaseOfItsErrors) {
  const Channel errors = Channel::pauli({{"YZ", 0.3}, {"XY", 0.25}, {"ZX", 0.2}, {"IY", 0.15}});
  SimulatorOptions chosen = optionsWith(NoiseModel().add(errors, "cx").add(errors, "cp"));
  chosen.method = SimulationMethod::kTrajectories;
  chosen.shots = 1;
  chosen.keepState = true;
  const Program program = Simulator(chosen).parse(
      "qubit[5] q; h q; for int i in [0:9] { cp(i) q[i % 5], q[(i + 2) % 5]; rz(0.7) q[i % 5];"
      "cx q[i % 5], q[(i + 1) % 5]; }");
  for (uint64_t round = 0; round < 8; ++round) {
    chosen.seed = testSeed() + round;
    const auto stateOf = [&](const Program& own) {
      return Simulator(chosen).run(own).state.toVector<complex128>();
    };
    const std::vector<complex128> expected = stateOf(withoutSlots(program));
    const std::vector<complex128> actual = stateOf(program);
    ASSERT_EQ(actual.size(), 32U);
    for (size_t at = 0; at < 32; ++at) EXPECT_LT(std::abs(actual[at] - expected.at(at)), 1e-11);
  }
}

TEST_P(Sharing, ALargeStateHasOneOutlineForAllItsPauliErrors) {
  const int qubits = place().isGpu() ? 26 : 21;
  Circuit circuit(qubits);
  circuit.add("h", {0});
  for (int qubit = 1; qubit < qubits; ++qubit) {
    circuit.add("h", {qubit}).add("cz", {qubit - 1, qubit}).add("h", {qubit});
    circuit.addChannel(Channel::pauli({{"XI", 0.2}, {"YZ", 0.1}}), {qubit - 1, qubit});
  }
  SimulatorOptions chosen = options();
  chosen.method = SimulationMethod::kTrajectories;
  chosen.shots = 6;
  chosen.seed = testSeed();
  chosen.observables = "Z0 Z1, Z7 Z20, X0";
  SimulationResult result;
  EXPECT_LE(plansDuring([&] { result = Simulator(chosen).run(circuit); }), 2U);
  const SimulationResult alone = Simulator(chosen).run(withoutSlots(Program(circuit)));
  for (size_t at = 0; at < 3; ++at)
    EXPECT_NEAR(result.expectations.at(at), alone.expectations.at(at), 1e-12);
}

TEST_P(Sharing, TheTurnsOfALoopShareThePlansOfItsPauliErrors) {
  const SimulatorOptions chosen =
      optionsWith(NoiseModel().add(Channel::depolarizing(0.2, 2), "cx"));
  const Program program = Simulator(chosen).parse(
      "qubit[5] q; bit c; int n = 0; h q[2:4]; cx q[2], q[3]; c = measure q[0];"
      "while (n < 20 + int(c)) { ry(1) q[0]; cx q[0], q[1]; n += 1; } c = measure q[1];");
  ASSERT_TRUE(std::any_of(program.instructions.begin(), program.instructions.end(),
                          [](const Instruction& step) { return step.kind == Instruction::kLoop; }));
  EXPECT_LE(runInTurn(program, {}, 100).plans, 8U);
}

TEST_P(Sharing, OnePlanServesEveryValueOfAComputedAngle) {
  const Program program = Simulator(options()).parse(
      "qubit[5] q; bit[4] c; h q[1:4]; c = measure q[1:4]; sx q[1]; ry(float(uint[4](c))) q[0];");
  const Outcome outcome = runInTurn(program, {}, 1000);
  ASSERT_EQ(outcome.result.counts.size(), 16U);
  EXPECT_EQ(outcome.plans, program.circuits.size());
  double sum = 0;
  for (const auto& [bits, count] : outcome.result.counts) {
    const int value = std::stoi(bits, nullptr, 2);
    sum += static_cast<double>(count) * std::sin(value) * (value % 2 == 0 ? -1 : 1);
  }
  EXPECT_NEAR(outcome.result.expectations.at(0), sum / 1000, 1e-13);
}

TEST_P(Sharing, AComputedAngleMustBeFinite) {
  const Program program = Simulator(options()).parse(
      "input float theta; qubit[5] q; bit c; c = measure q[0]; ry(theta / float(c)) q;");
  Tally tally(program);
  StateVector state(5, VALUE_TYPE_COMPLEX128, place());
  EXPECT_REFUSED(runHistories({program, {1}, 1, testSeed(), true}, state, tally), "finite");
}

TEST(DrawnCircuits, AreTheSameForTheSameDraws) {
  Circuit noisy(1);
  noisy.add("h", {0}).addChannel(Channel::pauli({{"X", 0.25}}), {0}).add("h", {0});
  DrawnCircuits drawn;
  const Circuit clean = drawn.of(noisy, {0, 3});
  const Circuit flipped = drawn.of(noisy, {0, 3, {{1, 1, 0.25}}});
  EXPECT_EQ(clean.gates().size(), 2U);
  EXPECT_EQ(std::get<MatrixGate>(flipped.gates().at(1).action).entries,
            (std::vector<complex128>{0, 1, 1, 0}));
  EXPECT_EQ(drawn.of(noisy, {0, 3}).identity(), clean.identity());
  EXPECT_EQ(drawn.of(noisy, {0, 3, {{1, 1, 0.25}}}).identity(), flipped.identity());
  EXPECT_EQ(drawn.of(noisy, {1, 3}).gates().size(), 1U);
}

TEST(DrawnCircuits, HaveOnlyTheParametersOfTheirPiece) {
  BoundCircuit noisy{Circuit(1), {1, 2, 3}};
  for (const char* name : {"a", "b", "c"}) {
    const Angle angle = noisy.circuit.addParameter(name);
    noisy.circuit.add({{0}, 0, RotationGate{2 * angle}});
  }
  const Circuit drawn = drawnCircuit(noisy.circuit, {1, 2});
  EXPECT_EQ(drawn.parameters().size(), 1U);
  EXPECT_EQ(angleOf(drawn.gates().at(0))->evaluate(valuesIn(noisy, {1, 2})), 4);
}

TEST(DrawnCircuits, KeepAStretchWithoutErrorsHoweverLongItIs) {
  Circuit noisy(1);
  for (size_t gate = 0; gate <= kMostKeptGates; ++gate) noisy.add("h", {0});
  DrawnCircuits drawn;
  const Circuit clean = drawn.of(noisy, Piece::wholeOf(noisy));
  const Circuit part = drawn.of(noisy, {0, kMostKeptGates});
  drawn.of(noisy, {0, 1});
  EXPECT_NE(drawn.of(noisy, {0, kMostKeptGates}).identity(), part.identity());
  EXPECT_EQ(drawn.of(noisy, Piece::wholeOf(noisy)).identity(), clean.identity());
}

// Each operator leaves a quarter of the weight, which complex64 could not lose 400 times.
TEST_P(Sharing, RoundedWeightsKeepATrajectoryInRange) {
  Circuit circuit(1);
  const Channel spread(std::vector<Channel::Matrix>{{std::sqrt(0.5), 0, 0, 0},
                                                    {0, 0, 0, std::sqrt(0.5)},
                                                    {0, std::sqrt(0.5), 0, 0},
                                                    {0, 0, std::sqrt(0.5), 0}});
  for (int turn = 0; turn < 400; ++turn) circuit.add("h", {0}).addChannel(spread, {0});
  SimulatorOptions chosen{place().type, VALUE_TYPE_COMPLEX64, 1, testSeed()};
  chosen.method = SimulationMethod::kTrajectories;
  chosen.top = 1;
  EXPECT_NEAR(Simulator(chosen).run(circuit).top.at(0).second, 1, 1e-6);
}

}  // namespace
}  // namespace paddle
