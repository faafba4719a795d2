#include "paddle_like/simulator/CompiledCircuit.h"

#include "paddle/function/circuit/qasm/Qasm.h"
#include "paddle/testing/Support.h"

namespace paddle {
namespace {

// The arrays are on the host or on the GPU, and so is the work.
class Compiled : public ::testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() != "HostOnCpu") PADDLE_NEEDS_GPU();
  }

  static Place home() { return GetParam().rfind("Host", 0) == 0 ? Place::cpu() : Place::gpu(); }
  static CompiledCircuit bell(const std::string& more = "") {
    const bool onGpu = GetParam().find("OnGpu") != std::string::npos;
    return CompiledCircuit(
        parseQasm("OPENQASM 3; include 'stdgates.inc'; input float a; input float b; "
                  "qubit[2] q; bit c; ry(a) q[0]; cx q[0], q[1]; p(b) q[1];" +
                      more,
                  "bell"),
        "Z1, X0 X1", {onGpu ? DEVICE_TYPE_GPU : DEVICE_TYPE_CPU});
  }
  template <class T>
  static Array at(const TensorShape& shape, const std::vector<T>& values) {
    return Array::of(shape, values).to(home());
  }
};
INSTANTIATE_FOR(Compiled, "HostOnCpu", "HostOnGpu", "DeviceOnCpu", "DeviceOnGpu");

TEST_P(Compiled, GivesEachResultBesideTheta) {
  CompiledCircuit circuit = bell("c = measure q[0];");
  const Array theta = at<double>({2}, {1, 2});
  const double c = cos(0.5);
  const double s = sin(0.5);
  const complex128 p = std::polar(1.0, 2.0);
  EXPECT_EQ(circuit.parameters(), std::vector<std::string>({"a", "b"}));
  EXPECT_EQ(circuit.state(theta).place(), home());
  TensorCheckErr(Array::of<complex128>({4}, {c, 0, 0, s * p}), circuit.state(theta));
  TensorCheckErr(Array::of<double>({2}, {cos(1), sin(1) * cos(2)}), circuit.expectation(theta));
  TensorCheckErr(Array::of<double>({2, 2}, {-sin(1), 0, cos(1) * cos(2), -sin(1) * sin(2)}),
                 circuit.valueAndGradient(theta).gradients);
  TensorCheckErr(Array::of<double>({2}, {-3 * sin(1) + cos(1) * cos(2), -sin(1) * sin(2)}),
                 circuit.backward(theta, at<double>({2}, {3, 1})).theta);
  TensorCheckErr(Array::of<complex128>({4, 4}, {c, -s, 0, 0, /**/ 0, 0, s, c, /**/ 0, 0, c * p,
                                                -s * p, /**/ s * p, c * p, 0, 0}),
                 circuit.unitary(theta));
}

TEST_P(Compiled, BroadcastsAndTakesEitherWidth) {
  CompiledCircuit circuit = bell();
  const CircuitInputs inputs(at<float>({2, 1, 2}, {0, 0, M_PI, 0}),
                             at<complex64>({2, 4}, {1, 0, 0, 0, /**/ 0, 0, 1, 0}));
  const Array values(VALUE_TYPE_FLOAT, {2, 2, 2}, home());
  circuit.expectation(inputs, values);
  TensorCheckErr(Array::of<float>({2, 2, 2}, {1, 0, -1, 0, -1, 0, 1, 0}), values);
  const Array samples(VALUE_TYPE_INT32, {2, 2, 2}, home());
  circuit.sample(inputs, 2, 7, samples);
  TensorCheckEqual(Array::of<int>({2, 2, 2}, {0, 0, 2, 2, 3, 3, 1, 1}), samples);
}

TEST_P(Compiled, NamesWhatIsWrong) {
  CompiledCircuit circuit = bell();
  EXPECT_REFUSED(circuit.state(), "parameter a has no value");
  EXPECT_REFUSED(circuit.expectation({1.0}), "parameter b has no value");
  EXPECT_REFUSED(circuit.expectation({1, 2, 3}), "only 2 parameters");
  EXPECT_REFUSED(circuit.valueAndGradient({1, NAN}), "parameter b is nan");
  EXPECT_REFUSED(circuit.state({at<double>({2}, {1, 2}), at<complex64>({2}, {1, 0})}), "initial",
                 "(..., 4)");
  EXPECT_REFUSED(bell("c = measure q[1]; h q[1];"), "qubit 1 has a measurement in mid-circuit");
  EXPECT_REFUSED(CompiledCircuit(Circuit(1)).expectation(), "no observables");
}

}  // namespace
}  // namespace paddle
