// Derivatives worked out by hand and by differences, and refusals.
#include <omp.h>

#include "paddle/function/circuit/AngleEvaluation.h"
#include "paddle/function/circuit/RandomCircuit.h"
#include "paddle/function/circuit/gpu/GpuGeometry.h"
#include "paddle/function/circuit/plan/Backward.h"
#include "paddle/testing/Support.h"
#include "paddle/testing/bench/BenchCircuits.h"

namespace paddle {
namespace {

class Gradients : public BackendTest {
 protected:
  static std::vector<Array> run(const std::string& type, const FuncConfig& config,
                                const std::vector<AnyArray>& inputs) {
    const auto function = makeFunction(type + "-" + GetParam(), config);
    std::vector<Array> outputs;
    for (const OutputSpec& spec : function->schema()->outputSpecs(config, argsOf(inputs)))
      outputs.emplace_back(spec.type, spec.shape, place());
    function->calc(argsOf(inputs), argsOf({outputs.begin(), outputs.end()}));
    return outputs;
  }

  static FuncConfig keys(const Circuit& circuit, const ObservableList& observables) {
    return FuncConfig().set("circuit", circuit).set("observables", observables);
  }
};
INSTANTIATE_FOR(Gradients, "REF", "CPU", "GPU");

TEST_P(Gradients, OfOneQubitAreSinesAndCosines) {
  const double a = 0.3;
  const double b = 1.1;
  const auto both =
      run("CircuitGradient",
          FuncConfig()
              .set("qasm",
                   "OPENQASM 3; include 'stdgates.inc'; input float a; input float b; "
                   "qubit q; ry(2 * a) q; rz(a + b) q;")
              .set("observables", "Z0, X0"),
          {placed<double>({2}, {a, b})});
  TensorCheckErr(Array::of<double>({2}, {cos(2 * a), sin(2 * a) * cos(a + b)}), both[0]);
  const double byB = -sin(2 * a) * sin(a + b);
  TensorCheckErr(
      Array::of<double>({2, 2}, {-2 * sin(2 * a), 0, 2 * cos(2 * a) * cos(a + b) + byB, byB}),
      both[1]);
}

TEST_P(Gradients, GoBackFromAStateWithItsGlobalPhase) {
  Circuit circuit(1);
  circuit.add("rz", {0}, {circuit.addParameter("a")});
  // The function is Re <g|state> = 2 cos(a / 2) + 15 sin(a / 2).
  const auto found = run("CircuitBackward", FuncConfig().set("circuit", circuit),
                         {placed<double>({1}, {1}), placed<complex128>({2}, {1, {0, 3}}),
                          placed<complex128>({2}, {2, 5})});
  TensorCheckErr(Array::of<double>({1}, {-sin(0.5) + 7.5 * cos(0.5)}), found[0]);
  TensorCheckErr(Array::of<complex128>({2}, {std::polar(1.0, 0.5), std::polar(3.0, M_PI_2 - 0.5)}),
                 found[1]);
}

TEST_P(Gradients, OfEveryKindOfGateMatchDifferencesOfTheValues) {
  constexpr double kStep = 1e-5;
  Random random(testSeed());
  Circuit circuit = randomCircuit(4, 0, 2, false, random);
  const Angle x = Angle::parameter(0);
  const Angle y = Angle::parameter(1);
  circuit.add("h", {0}).add("u", {1}, {x, y, x * y}).add("cu", {1, 2}, {y, x, -x, y / 3});
  circuit.add("rxx", {0, 3}, {x}).addPauliRotation("XYZ", {3, 1, 0}, y, {2});
  circuit.add({{0, 2}, 2, EvolutionGate{{{0.4, 1, 0}, {0.7, 2, 3}}, x - y}})
      .add("cry", {3, 0}, {x});
  const FuncConfig config = keys(circuit, "X0 Z1 + 0.5 Y2 - Z0 X3");
  const std::vector<double> values =
      run("CircuitExpectation", config,
          {placed<double>({4, 2}, {1 + kStep, 2, 1 - kStep, 2, 1, 2 + kStep, 1, 2 - kStep})})[0]
          .toVector<double>();
  const std::vector<double> gradient =
      run("CircuitGradient", config, {placed<double>({2}, {1, 2})})[1].toVector<double>();
  for (const size_t by : {0, 1}) {
    EXPECT_GT(std::abs(gradient[by]), 1e-3);
    EXPECT_NEAR(gradient[by], (values[2 * by] - values[2 * by + 1]) / (2 * kStep), 1e-8);
  }
}

TEST_P(Gradients, TakeAMatrixByColumnsAndKeepItsTranspositionApart) {
  Circuit circuit(1);
  circuit.add("rx", {0}, {circuit.addParameter("a")});
  const SparseArray y(VALUE_TYPE_COMPLEX64, 2, 2, SPARSE_CSC, Array::of<int>({3}, {0, 1, 2}),
                      Array::of<int>({2}, {1, 0}), Array::of<complex64>({2}, {{0, 1}, {0, -1}}));
  const auto both = run("CircuitGradient", keys(circuit, ObservableList().add(y, "2")),
                        {placed<double>({1}, {1})});
  TensorCheckErr(Array::of<double>({1}, {2 - sin(1)}), both[0]);
  TensorCheckErr(Array::of<double>({1, 1}, {-cos(1)}), both[1]);
}

TEST_P(Gradients, RefuseWhatDoesNotFit) {
  Circuit circuit(2);
  circuit.add("ry", {0}, {circuit.addParameter("a")});
  const Array one = placed<double>({1}, {1});
  const FuncConfig config = keys(circuit, "Z0");
  EXPECT_REFUSED(run("CircuitGradient", config, {placed<double>({2}, {1, 2})}), "parameters",
                 "must be 1");
  EXPECT_REFUSED(run("CircuitGradient", keys(circuit, "Z2"), {one}), "qubit 2", "2 qubits");
  EXPECT_REFUSED(run("CircuitGradient", config, {one, placed<complex64>({2}, {1, 0})}), "initial",
                 "must be 4");
  EXPECT_REFUSED(run("CircuitBackward", config, {one, placed<complex64>({1}, {1})}), "cotangent",
                 "float64");
  EXPECT_REFUSED(run("CircuitBackward", config,
                     {placed<double>({2, 1}, {1, 2}), placed<double>({3, 1}, {1, 2, 3})}),
                 "cotangent", "extent 3");
  EXPECT_REFUSED(run("CircuitGradient", FuncConfig(config).set("precision", "half"), {one}),
                 "half");
  if (GetParam() == "REF") return;
  circuit.addMatrix({1, 0, 0, 0}, {0});
  EXPECT_REFUSED(run("CircuitGradient", keys(circuit, "Z0"), {one}), "qubits [0] is not unitary");
}

TEST(ObservableList, RefusesAMatrixThatIsNotHermitian) {
  const SparseArray lower(VALUE_TYPE_DOUBLE, 2, 2, SPARSE_CSR, Array::of<int>({3}, {0, 0, 1}),
                          Array::of<int>({1}, {0}), Array::of<double>({1}, {1}));
  EXPECT_REFUSED(ObservableList().add(lower), "Hermitian", "(0, 1)");
}

TEST(AngleDerivative, MatchesDifferencesForEveryOperation) {
  constexpr double kStep = 1e-6;
  for (int kind = AngleOp::kNegate; kind <= AngleOp::kPower; ++kind) {
    const Angle angle = Angle::apply(static_cast<AngleOp::Kind>(kind), 0.7 * Angle::parameter(0),
                                     Angle::parameter(0) * Angle::parameter(1));
    const std::vector<AngleOp>& ops = angle.ops();
    for (const int by : {0, 1}) {
      std::vector<double> at = {0.6, 1.3};
      const double slope = angleDerivative(ops.data(), ops.data() + ops.size(), at.data(), by);
      at[by] += kStep;
      const double above = angle.evaluate(at);
      at[by] -= 2 * kStep;
      EXPECT_NEAR(slope, (above - angle.evaluate(at)) / (2 * kStep), 1e-8) << kind << " " << by;
    }
  }
  const Angle square = Angle::apply(AngleOp::kPower, Angle::parameter(0), 2);
  for (const double x : {-3.0, 0.0})
    EXPECT_EQ(angleDerivative(square.ops().data(), square.ops().data() + 3, &x, 0), 2 * x);
}

TEST(CpuGradients, HaveTheSameBitsOnAnyNumberOfThreads) {
  const Circuit circuit = bench_circuits::trainable(18, 1);
  const Array theta = Random(testSeed()).array(VALUE_TYPE_DOUBLE, {circuit.parameters().size()});
  const auto gradientOn = [&](int threads) {
    const int before = omp_get_max_threads();
    omp_set_num_threads(threads);
    Array gradient(VALUE_TYPE_DOUBLE, {1, theta.size()});
    makeFunction(
        "CircuitGradient-CPU",
        FuncConfig().set("circuit", circuit).set("observables", bench_circuits::isingRing(18)))
        ->calc(argsOf({theta}), argsOf({Array(VALUE_TYPE_DOUBLE, {1}), gradient}));
    omp_set_num_threads(before);
    return gradient;
  };
  TensorCheckEqual(gradientOn(1), gradientOn(3));
}

// This stands in for a timing where there is no GPU.
TEST(BackwardPlan, TakesFewPassesForHundredsOfParameters) {
  const BackwardPlan plan = planBackward(withoutGlobalPhases(bench_circuits::trainable(28, 6)),
                                         gpuBackwardGeometry(VALUE_TYPE_COMPLEX128, 28));
  ASSERT_EQ(plan.parts.size(), 1U);
  EXPECT_EQ(plan.angles.size(), 336U);
  EXPECT_EQ(plan.parts[0].plan.passes.size(), 7U);
}

}  // namespace
}  // namespace paddle
