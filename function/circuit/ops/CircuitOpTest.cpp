// Values worked out by hand, refusals, and plans of other geometries.
#include "paddle/function/Call.h"
#include "paddle/function/ProgressScope.h"
#include "paddle/function/circuit/RandomCircuit.h"
#include "paddle/function/circuit/cpu/CircuitCpu.h"
#include "paddle/function/circuit/gpu/GpuGeometry.h"
#include "paddle/function/circuit/plan/Planner.h"
#include "paddle/testing/Support.h"

namespace paddle {
namespace {

using State = std::vector<complex128>;

constexpr complex128 kI(0, 1);

class WholeCircuit : public BackendTest {
 protected:
  static void expectGives(const Circuit& circuit, const State& before, const State& after) {
    const Array state = placed({before.size()}, before);
    call("ApplyCircuit", FuncConfig().set("circuit", circuit), {}, state);
    TensorCheckErr(Array::of({after.size()}, after), state);
  }
};
INSTANTIATE_FOR(WholeCircuit, "REF", "CPU", "GPU");

TEST_P(WholeCircuit, GatesHaveQiskitsMatrices) {
  const State four = {1, 2, 3, 4};
  expectGives(Circuit(2).add("h", {0}).add("cx", {0, 1}), {1, 0, 0, 0},
              {M_SQRT1_2, 0, 0, M_SQRT1_2});
  expectGives(Circuit(1).add("rz", {0}, {M_PI}), {1, 2}, {-kI, 2.0 * kI});
  expectGives(Circuit(1).add("rx", {0}, {M_PI}), {1, 2}, {-2.0 * kI, -kI});
  expectGives(Circuit(1).add("sx", {0}), {2, 0}, {{1, 1}, {1, -1}});
  expectGives(Circuit(2).add("crz", {1, 0}, {M_PI}), four, {1, 2, -3.0 * kI, 4.0 * kI});
  expectGives(Circuit(2).add("cu", {1, 0}, {M_PI, M_PI_2, 0, M_PI_2}), four, {1, 2, -4.0 * kI, -3});
  expectGives(Circuit(2).add("rzz", {0, 1}, {M_PI}), four, {-kI, 2.0 * kI, 3.0 * kI, -4.0 * kI});
  expectGives(Circuit(2).add("rxx", {0, 1}, {M_PI}), four, {-4.0 * kI, -3.0 * kI, -2.0 * kI, -kI});
  expectGives(Circuit(2).add("ryy", {0, 1}, {M_PI}), four, {4.0 * kI, -3.0 * kI, -2.0 * kI, kI});
  expectGives(Circuit(2).add("iswap", {0, 1}), four, {1, 3.0 * kI, 2.0 * kI, 4});
  expectGives(Circuit(2).add("fswap", {0, 1}), four, {1, 3, 2, -4});
  const State eight = {0, 1, 2, 3, 4, 5, 6, 7};
  expectGives(Circuit(3).add("rccx", {0, 1, 2}), eight, {0, 1, 2, -7.0 * kI, 4, -5, 6, 3.0 * kI});
  expectGives(Circuit(3).add("swap", {0, 2}).add("x", {0}), eight, {4, 0, 6, 2, 5, 1, 7, 3});
  expectGives(Circuit(4).add("rc3x", {0, 1, 2, 3}),
              {0, 0, 0, 1, 0, 0, 0, 2, 0, 0, 0, 3, 0, 0, 0, 4},
              {0, 0, 0, kI, 0, 0, 0, 4, 0, 0, 0, -3.0 * kI, 0, 0, 0, -2});
}

TEST_P(WholeCircuit, BindsASetOfParametersToEachState) {
  const auto function =
      makeFunction("ApplyCircuit-" + GetParam(),
                   FuncConfig().set("qasm",
                                    "OPENQASM 3; include 'stdgates.inc'; input float a; input "
                                    "float b; qubit q; ry(2 * a) q; p(b) q;"));
  const Array states = placed<complex128>({2, 2}, {1, 0, 1, 0});
  function->calc(argsOf({Array::of<double>({2, 2}, {M_PI_2, M_PI_2, 0, 1})}), argsOf({states}));
  TensorCheckErr(Array::of<complex128>({2, 2}, {0, kI, 1, 0}), states);
  function->calc(argsOf({placed<double>({2}, {M_PI_2, 0})}), argsOf({states}));
  TensorCheckErr(Array::of<complex128>({2, 2}, {-kI, 0, 0, 1}), states);
  EXPECT_REFUSED(function->calc({}, argsOf({states})), "2 parameters");
  EXPECT_REFUSED(function->calc(argsOf({placed<double>({1, 2}, {0, 0})}), argsOf({states})),
                 "(2) or (2, 2)");
}

TEST_P(WholeCircuit, FollowsANewConfigurationButNotAChangedCopy) {
  Circuit circuit = Circuit(1).add("x", {0});
  const auto function =
      makeFunction("ApplyCircuit-" + GetParam(), FuncConfig().set("circuit", circuit));
  const Array state = placed<complex128>({2}, {1, 2});
  circuit.add("z", {0});
  function->calc({}, argsOf({state}));
  TensorCheckErr(Array::of<complex128>({2}, {2, 1}), state);
  function->init(FuncConfig().set("circuit", circuit));
  function->calc({}, argsOf({state}));
  TensorCheckErr(Array::of<complex128>({2}, {1, -2}), state);
  EXPECT_REFUSED(function->calc({}, argsOf({placed<complex128>({1}, {1})})), "has 0 qubits",
                 "circuit has 1");
  EXPECT_REFUSED(function->init({}), "circuit and qasm");
  EXPECT_REFUSED(function->init(FuncConfig().set("circuit", circuit).set("like", Circuit(2))),
                 "has 1 qubits", "like has one of 2");
  function->calc({}, argsOf({state}));
  TensorCheckErr(Array::of<complex128>({2}, {-2, -1}), state);
  EXPECT_REFUSED(function->init(FuncConfig().set("qasm", "qreg q[1]; U(1,0,0) q; reset q;")),
                 "Simulator");
}

TEST_P(WholeCircuit, APauliRotationIsACosineAndASine) {
  // X on qubit 0, Y on 2 and Z on 1 take the index 2 to 7, with the factor -i.
  State before(8);
  State after(8);
  before[2] = 1;
  after[2] = std::cos(0.2);
  after[7] = -std::sin(0.2);
  expectGives(Circuit(3).addPauliRotation("XYZ", {0, 2, 1}, 0.4), before, after);
  expectGives(Circuit(2).addPauliRotation("I", {0}, M_PI, {1}), {1, 2, 3, 4},
              {1, 2, -3.0 * kI, -4.0 * kI});
  EXPECT_REFUSED(Circuit(2).addPauliRotation("XW", {0, 1}, 1), "I, X, Y and Z", "XW");
  EXPECT_REFUSED(Circuit(2).addPauliRotation("X", {0, 1}, 1), "2 qubits");
}

TEST_P(WholeCircuit, FromZerosIgnoresWhatTheStateHeld) {
  const Array states = placed({2, 4}, State(8, NAN));
  call("ApplyCircuit",
       FuncConfig().set("circuit", Circuit(2).add("x", {1}).add("s", {1})).set("fromZeros", true),
       {}, states);
  TensorCheckErr(Array::of<complex128>({2, 4}, {0, 0, kI, 0, 0, 0, kI, 0}), states);
}

// (3 X + 4 Z) / 5 squares to 1, so its exponential is a cosine and a sine.
TEST_P(WholeCircuit, AnEvolutionIsTheExponential) {
  for (const double time : {0.0, 1e-12, -0.3, 20.0}) {
    const CircuitGate gate{{1}, 1, EvolutionGate{{{3, 1, 0}, {4, 0, 1}}, time}};
    const complex128 sine = -kI * std::sin(5 * time);
    expectGives(Circuit(2).add(gate), {1, 1, 2, 0},
                {1, std::cos(5 * time) + 0.8 * sine, 2, 0.6 * sine});
  }
}

TEST_P(WholeCircuit, AnAbandonedCallLeavesTheStateAsItWasOrNaN) {
  if (GetParam() == "REF") GTEST_SKIP() << "the reference reports no progress";
  Random random(testSeed());
  const std::vector<complex128> wide = randomUnitary(32, random);
  const auto config =
      FuncConfig().set("circuit", Circuit(5).addMatrix(wide, {0, 1, 2, 3, 4}).add("h", {0}));
  const Array state = placed({32}, State(32, 1));
  for (const double stop : {0.0, 0.5}) {
    const ProgressScope scope([&](double share) {
      if (share >= stop) throw Exception("stopped");
    });
    EXPECT_REFUSED(call("ApplyCircuit", config, {}, state), "stopped");
    for (const complex128 amplitude : state.toVector<complex128>())
      EXPECT_TRUE(stop == 0 ? amplitude == 1.0 : std::isnan(amplitude.real()));
  }
}

TEST(ApplyCircuit, PinnedParametersMayChangeOnceTheCallReturns) {
  PADDLE_NEEDS_GPU();
  Circuit turn(1);
  turn.add("ry", {0}, {turn.addParameter("theta")});
  Random random(testSeed());
  const auto slow = makeFunction(
      "ApplyCircuit-GPU", FuncConfig().set("circuit", randomCircuit(24, 2000, 0, false, random)));
  const auto function = makeFunction("ApplyCircuit-GPU", FuncConfig().set("circuit", turn));
  const Array large(VALUE_TYPE_COMPLEX64, {size_t{1} << 24}, Place::gpu());
  const Array state = Array::of<complex128>({2}, {1, 0}).to(Place::gpu());
  const Array theta = Array::pinned(VALUE_TYPE_DOUBLE, {1});
  for (int round = 0; round < 2; ++round) {
    slow->calc({}, argsOf({large}));
    *theta.data<double>() = M_PI_2;
    function->calc(argsOf({theta}), argsOf({state}));
    *theta.data<double>() = 0;
    Stream().synchronize();
  }
  TensorCheckErr(Array::of<complex128>({2}, {0, 1}), state);
}

TEST(Circuit, RefusesBadGates) {
  EXPECT_REFUSED(Circuit(2).add("cnot", {0, 1}), "unknown gate");
  EXPECT_REFUSED(Circuit(2).add("rx", {0}), "1 angles");
  EXPECT_REFUSED(Circuit(2).add("x", {2}), "qubit 2 is out of range");
  EXPECT_REFUSED(Circuit(2).add("x", {1}, {}, {1}), "qubit 1 is repeated");
  EXPECT_REFUSED(Circuit(2).add("rx", {1}, {Angle::parameter(0)}), "parameter 0");
  EXPECT_REFUSED(Circuit(2).addMatrix({1, 0, 0, 1}, {0, 1}), "4^targets");
}

void expectPlanAgrees(const Circuit& circuit, const Geometry& geometry, ValueType type,
                      Random& random, const PlanOptions& options = {},
                      const Circuit* like = nullptr) {
  const Array expected = random.array(type, {size_t{1} << circuit.qubits()});
  if (options.fromZeros) {
    makeFunction("ApplyCircuit-REF",
                 FuncConfig().set("circuit", Circuit(circuit.qubits())).set("fromZeros", true))
        ->calc({}, argsOf({expected}));
  }
  const Array actual = expected.to(Place::cpu());
  const Array parameters = random.array(VALUE_TYPE_DOUBLE, {circuit.parameters().size()});
  makeFunction("ApplyCircuit-REF", FuncConfig().set("circuit", circuit))
      ->calc(argsOf({parameters}), argsOf({expected}));
  Workspace workspace(DEVICE_TYPE_CPU);
  runPlanOnCpu(like != nullptr ? planAlong(circuit, outlineOf(*like, geometry, options))
                               : planCircuit(circuit, geometry, options),
               {statesOf(actual, "output"), &parameters}, workspace);
  TensorCheckErr(expected, actual);
}

TEST(Plan, TheGpusRunsOnTheCpu) {
  Random random(testSeed());
  for (const ValueType type : {VALUE_TYPE_COMPLEX64, VALUE_TYPE_COMPLEX128}) {
    for (const int qubits : {1, 2, 4, 6, 9, 13, 14, 17}) {
      SCOPED_TRACE(qubits);
      expectPlanAgrees(randomCircuit(qubits, 150, 2, qubits % 2 == 0, random),
                       gpuGeometry(type, qubits), type, random);
    }
  }
}

// Small tiles give small states the many passes and moved wires of large ones.
TEST(Plan, AnyGeometryGivesTheSameState) {
  Random random(testSeed());
  for (int round = 0; round < 200; ++round) {
    SCOPED_TRACE(round);
    const auto below = [&](int count) { return static_cast<int>(random.below(count)); };
    const int low = below(3);
    const int block = 2 + below(2);
    const Geometry geometry{block + low + below(2), block, low, round % 2 == 0};
    expectPlanAgrees(randomCircuit(7 + below(4), 150, below(2), round % 5 == 0, random), geometry,
                     VALUE_TYPE_COMPLEX128, random);
  }
}

Geometry smallGeometry(Random& random) {
  const auto below = [&](int count) { return static_cast<int>(random.below(count)); };
  const int low = below(3);
  const int block = 2 + below(3);
  return {block + low + below(2), block, low, below(2) == 0, {}, below(2) == 0};
}

TEST(Plan, EachAlternativeGivesTheSameState) {
  Random random(testSeed());
  for (int round = 0; round < 600; ++round) {
    SCOPED_TRACE(round);
    const auto below = [&](int count) { return static_cast<int>(random.below(count)); };
    const Geometry geometry = smallGeometry(random);
    const PlanOptions options{below(3) == 0, below(2) == 0, Effort{2, 2, true}, below(2) == 0};
    const int qubits = 7 + below(5);
    expectPlanAgrees(round % 4 == 0
                         ? randomCircuit(qubits, 60, below(2), true, random)
                         : randomStructuredCircuit(qubits, 2 + below(20), below(2), random),
                     geometry, VALUE_TYPE_COMPLEX128, random, options);
  }
}

TEST(Plan, AnyOutlineGivesTheSameState) {
  Random random(testSeed());
  for (int round = 0; round < 600; ++round) {
    SCOPED_TRACE(round);
    const auto below = [&](int count) { return static_cast<int>(random.below(count)); };
    Geometry geometry = smallGeometry(random);
    const int qubits = 7 + below(4);
    if (geometry.direct) geometry.permutationBits = 6;
    const auto draw = [&] {
      const int kind = below(5);
      return kind == 0   ? randomCircuit(qubits, below(60), below(2), true, random)
             : kind == 1 ? randomFlips(qubits, 150, 0, 2 + below(3), random)
                         : randomStructuredCircuit(qubits, 2 + below(20), below(2), random);
    };
    const Circuit like = draw();
    expectPlanAgrees(round % 3 == 0 ? draw() : withRandomPaulis(like, below(20), random), geometry,
                     VALUE_TYPE_COMPLEX128, random,
                     {below(3) == 0, {}, Effort{2, 2, true}, below(2) == 0}, &like);
  }
}

TEST(Plan, PermutationsAmongOtherGatesGiveTheSameState) {
  Random random(testSeed());
  for (int round = 0; round < 40; ++round) {
    SCOPED_TRACE(round);
    constexpr int kQubits = 10;
    Circuit circuit(kQubits);
    for (int part = 0; part < 6; ++part) {
      const Circuit own = part % 2 == 0 ? randomStructuredCircuit(kQubits, 4, 0, random)
                                        : randomFlips(kQubits, 120, 0, 2, random);
      for (const CircuitGate& gate : own.gates()) circuit.add(gate);
    }
    const Geometry geometry{4, 2, 1, true, {}, true, 6};
    const PlanOptions options{round % 3 == 0, true};
    const std::vector<Pass> passes = planCircuit(circuit, geometry, options).passes;
    EXPECT_TRUE(std::any_of(passes.begin(), passes.end(), [](const Pass& pass) {
      return std::holds_alternative<PermutationPass>(pass);
    }));
    expectPlanAgrees(circuit, geometry, VALUE_TYPE_COMPLEX128, random, options);
  }
}

// Scaled shears must cost no accuracy, and no range beyond what docs/limits.md says.
TEST(Plan, ScaledShearsAreAsAccurateAsPlainOnesAtEitherEndOfTheRange) {
  constexpr int kQubits = 12;
  Random random(testSeed());
  const Circuit circuit = randomLayers(kQubits, 150, random);
  const Array start = random.array(VALUE_TYPE_COMPLEX64, {size_t{1} << kQubits});
  const Array exact = start.convert(VALUE_TYPE_COMPLEX128);
  call("ApplyCircuit-REF", {}, {exact}, FuncConfig().set("circuit", circuit));
  const auto errorOf = [&](bool scalesShears, float size) {
    Geometry geometry = gpuGeometry(VALUE_TYPE_COMPLEX64, kQubits);
    geometry.scalesShears = scalesShears;
    const Array state = start.to(Place::cpu());
    for (size_t at = 0; at < state.size(); ++at) state.data<complex64>()[at] *= size;
    Workspace workspace(DEVICE_TYPE_CPU);
    runPlanOnCpu(planCircuit(circuit, geometry), {statesOf(state, "output"), nullptr}, workspace);
    double squares = 0;
    for (size_t at = 0; at < state.size(); ++at)
      squares +=
          std::norm(complex128(state.data<complex64>()[at] / size) - exact.data<complex128>()[at]);
    return std::sqrt(squares);
  };
  // The CPU spells a scaled shear out, with two more roundings than a GPU has.
  for (const float size : {0x1p-110F, 1.0F, 0x1p64F})
    EXPECT_LT(errorOf(true, size), 2 * errorOf(false, 1)) << size;
}

}  // namespace
}  // namespace paddle
