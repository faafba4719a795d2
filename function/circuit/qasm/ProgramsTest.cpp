// What OpenQASM 3's classical side and modifiers mean, and other vendors' files.
#include <fmt/format.h>

#include "paddle/testing/Support.h"
#include "paddle_like/simulator/Simulator.h"

namespace paddle {
namespace {

SimulationResult run(const std::string& text, SimulatorOptions options = {}) {
  options.device = DEVICE_TYPE_CPU;
  options.shots = options.shots.value_or(20);
  const Simulator simulator(options);
  return simulator.run(simulator.parse(text, "f"));
}

std::string onlyResultOf(const std::string& text, const SimulatorOptions& options = {}) {
  const auto counts = run(text, options).counts;
  return counts.size() == 1 ? counts.begin()->first : "several results";
}

// With n = 5, first known to the reader, and then measured. Under the method density, a shot's
// classical steps take the host's code, and not that of RunShots.
void expectOutput(const std::string& body, const std::string& expected) {
  const std::string head = "OPENQASM 3; qubit[3] q; output int r;";
  const std::string measured = head + "x q[{0, 2}]; bit[3] m = measure q; reset q; int n = m;\n";
  SimulatorOptions density;
  density.method = SimulationMethod::kDensity;
  EXPECT_EQ(onlyResultOf(head + "int n = 5;\n" + body), expected) << body;
  EXPECT_EQ(onlyResultOf(measured + body), expected) << "measured: " << body;
  EXPECT_EQ(onlyResultOf(measured + body, density), expected) << "density: " << body;
}

TEST(Programs, ArithmeticIsTheSameInTheReaderAndInAShot) {
  const std::map<std::string, int64_t> values = {{"n * 3 - 20", -5},
                                                 {"-n / 2", -2},
                                                 {"-n % 3", -2},
                                                 {"n ** 3", 125},
                                                 {"-2 ** 2 + n", 1},
                                                 {"n << 4 | 3", 83},
                                                 {"-n >> 1", -3},
                                                 {"~n", -6},
                                                 {"n & 6 ^ 1", 5},
                                                 {"-n < 1", 1},
                                                 {"n >= 5 && n != 6 || false", 1},
                                                 {"uint[2](n)", 1},
                                                 {"int[3](n)", -3},
                                                 {"int[3](n) == 5", 1},
                                                 {"uint[3](n) + uint[3](4)", 1},
                                                 {"int(n / 2.0 * 3)", 7},
                                                 {"int(-n / 2.0)", -2},
                                                 {"floor(-n / 2.0)", -3},
                                                 {"ceiling(n / 2.0)", 3},
                                                 {"mod(n + 12, 7)", 3},
                                                 {"popcount(bit[4](n))", 2},
                                                 {"rotl(bit[3](n), 1)", 3},
                                                 {"rotr(bit[4](n), -2)", 5},
                                                 {"1000 * sqrt(n)", 2236},
                                                 {"0x1F + 0b1_0 + 0o7 + 1_000 * n", 5040},
                                                 {"n[2] + n[0] + 1", 3},
                                                 {"bit[8](n * 13)[-2]", 1},
                                                 {"bit[8](n * 13)[6:-3:0]", 5},
                                                 {"real((n + 1im) * (2 - 3im))", 13},
                                                 {"imag((n + 5im) / (1 - 2im))", 3},
                                                 {"n * 1us / 250ns", 20},
                                                 {"float[32](n / 3.0) == n / 3.0", 0},
                                                 {"bit[4](angle[4](n * pi / 4))", 10},
                                                 {"bit[4](angle[4](n * pi / 4) * 2)", 4},
                                                 {"bit[4](-angle[4](n * pi / 8))", 11},
                                                 {"bool(n) + !n", 1},
                                                 {"(\"10\" ++ bit[3](n))", 22}};
  for (const auto& [text, value] : values) expectOutput("r = " + text + ";", std::to_string(value));
}

TEST(Programs, ControlFlowIsTheSameInTheReaderAndInAShot) {
  const std::map<std::string, int> programs = {
      {"for int i in [1:n] r += i;", 15},
      {"for int i in [n:-2:0] r = 10 * r + i;", 531},
      {"for int i in [n:0] r = 1;", 0},
      {"for i in {n, 2, n + 1} { n = 0; r = 10 * r + i; }", 526},
      {"for bit b in bit[4](n) r = 2 * r + b;", 10},
      {"for int i in [0:9] { if (i == n) break; if (i == n - 3) continue; r += i; }", 8},
      {"for int i in [0:3] { if (i + n == 6) continue; if (i == 1 || i == 2) break; r += 1; } r += "
       "10;",
       11},
      {"int i = 0; while (true) { i += 1; if (i > n) break; r += i * i; }", 55},
      {"while (n > 0) { int k = 2; k *= n; r += k; n -= 1; }", 30},
      {"while (n > 0) { n -= 1; for int j in [0:9] { if (j > n) break; r += 1; } }", 15},
      {"int k = 1; if (n > 2) { int k = 7; k += 1; r = k; } else k = 3; r = 10 * r + k;", 81},
      {"switch (n) { case 1, 2 { r = 1; } case 5 { r = 2; } default { r = 3; } }", 2},
      {"switch (n + 1) { case 5 { r = 2; } default { r = 3; } }", 3},
      {"r = 1; if (n == 5) end; r = 2;", 1},
      {"if (n == 4) end; bit[2] b = \"11\"; if (n == 3) end; r = b;", 3},
      {"def f(mutable array[int, 1] a) -> int { a[0] += 1; return a[0]; } array[int, 1] a; "
       "while (f(a) < 5) { if (n == 5) break; } r = a[0];",
       1},
      {"def f(mutable array[int, 1] a) -> int { a[0] += 1; return a[0]; } array[int, 1] a = {n}; "
       "r = a[0] + f(a);",
       11},
      {"r = 1; if (n == 4) end; r = 2;", 2},
      {"def f(int a) -> int { for int i in [0:9] { if (i * i > a) return i; } return -1; } r = "
       "f(n) + f(200);",
       2},
      {"def f(int a) -> int { a += 1; return a; } r = f(n) * n;", 30},
      {"def f(int a) -> int { if (a < 2) return 1; return a * f(a - 1); } r = f(4) + n;", 29},
      {"array[int[8], 2, 3] a = {{1, 2, 3}, {4, 5, -6}}; a[0, n - 4] = 9; r = a[1][n - 6] * a[0, "
       "1];",
       -54},
      {"array[int, 6] a = {0, 1, 2, 3, 4, 5}; a[0:2] = a[1:3]; for int v in a[0:2] r = 10 * r + v "
       "* a[n];",
       615},
      {"def f(mutable array[int, #dim=1] a, int k) { a[k] = sizeof(a); } array[int, 8] a; if (n > "
       "0) f(a[1:7], n); r = a[6];",
       7},
      {"array[int, 2] a = {1, 1}; if (n < 2 && a[n] == 1 || n != 5 && 1 / (n - 5) == 0) r = 1;", 0},
      {"bit[4] b; let low = b[0:1]; if (n == 5) low = \"10\"; b[n - 2] = 1; r = b;", 10},
      {"x q[n - 4]; bit[3] b = measure q; r = b;", 2},
      {"x q[0]; for int i in [0:n - 4] cx q[i], q[i + 1]; x q[0]; bit[3] b = measure q; r = b;", 6},
      {"def flip(qubit a) -> bit { x a; return measure a; } r = flip(q[n % 3]) + flip(q[2]);", 1},
      {"rx(n * pi) q[1]; ry(pi * (n - 1) / 2) q[0]; bit[3] b = measure q; r = b;", 2},
      {"int k = 0; bit b; while (k < n) { k += 1; rx(k * pi) q[0]; b = measure q[0]; r = 2 * r + "
       "b; }",
       25}};
  for (const auto& [text, value] : programs) expectOutput(text, std::to_string(value));
}

TEST(Programs, OutputsAndInputs) {
  EXPECT_EQ(
      onlyResultOf("qubit q; bit unseen; output float x = 0.5; output array[int[4], 2] a = {-1, "
                   "2}; output bit[2] b = \"01\"; output uint u = 7;"),
      "7 01 2 -1 0.5");
  EXPECT_EQ(
      onlyResultOf("qubit q; bit m = measure q; if (m) end; output int k = 5; if (m) end; k += 1;"),
      "6");
  EXPECT_EQ(onlyResultOf("qreg q[2]; creg c[2]; if (c[0] != 1) U(pi, 0, 0) q;"), "00");
  EXPECT_EQ(onlyResultOf("qubit[3] q; bit[2] c = \"10\";"), "10");
  const std::string text =
      "qubit[3] q; input uint[2] n; input float t; bit[3] c; "
      "if (t > 0) x q[n]; c = measure q;";
  SimulatorOptions options;
  options.parameters = {{"n", 2}, {"t", 0.1}};
  EXPECT_EQ(onlyResultOf(text, options), "100");
  options.parameters["n"] = 1.5;
  EXPECT_REFUSED(run(text, options), "the input n is no uint[2]");
  options.parameters["n"] = 3;
  EXPECT_REFUSED(run(text, options), "f:1:", "out of range for \"q\"");
}

TEST(Programs, AValueOfFinalMeasurementsLeavesOneState) {
  const Program program = Simulator().parse(
      "qubit[2] q; output int n; def m(qubit a) -> bit { return measure a; } h q; n = m(q[0]) + "
      "m(q[1]);");
  EXPECT_FALSE(program.dynamic);
}

std::vector<complex128> stateOf(const std::string& gates) {
  SimulatorOptions options;
  options.keepState = true;
  return run("qubit[4] q; U(1, 2, 3) q; rx(1) q[1]; cx q[0], q[2]; ry(2) q[3];\n" + gates, options)
      .state.toVector<complex128>();
}

TEST(Programs, ModifiersAndBraketsGatesEqualPlainGates) {
  const std::map<std::string, std::string> same = {
      {"ctrl(2) @ x q[0], q[1], q[2];", "ccx q[0], q[1], q[2];"},
      {"negctrl @ ctrl @ rz(1) q[3], q[0], q[1];",
       "x q[3]; ctrl @ crz(1) q[3], q[0], q[1]; x q[3];"},
      {"ctrl @ gphase(1) q[2];", "p(1) q[2];"},
      {"pow(0.5) @ x q[0]; pow(-0.5) @ z q[1];", "sx q[0]; sdg q[1];"},
      {"pow(0.25) @ pow(2) @ z q[0];", ""},
      {"pow(1001) @ rx(0.001) q[0];", "rx(1.001) q[0];"},
      {"gate g(t) a, b { h a; ctrl @ ry(t) a, b; } inv @ ctrl @ g(2) q[3], q[0], q[1];",
       "ctrl @ cry(-2) q[3], q[0], q[1]; ch q[3], q[0];"},
      {"gate g a, b { negctrl @ h a, b; } ctrl @ pow(0.5) @ g q[0], q[1], q[2];"
       "pow(0.5) @ ctrl @ g q[0], q[1], q[2];",
       "x q[1]; ctrl @ ch q[0], q[1], q[2]; x q[1];"},
      {"gate g a { for int i in [1:3] rx(i) a; } g q[0];", "rx(6) q[0];"},
      {"let a = q[3:-2:0] ++ q[{0}]; cx a[0:1], a[-1];", "cx q[3], q[0]; cx q[1], q[0];"},
      {"@note anything ' at all\nbox[1us] { cnot q[0], q[1]; }\n#pragma other's\n",
       "cx q[0], q[1];"},
      {"xy(pi) q[0], q[1];", "iswap q[0], q[1];"},
      {"pswap(pi / 2) q[0], q[1];", "iswap q[0], q[1];"},
      {"gpi(pi / 2) q[0];", "y q[0];"},
      {"#pragma braket unitary([[1,0,0,0],[0,1,0,0],[0,0,0,-1im],[0,0,1.0im,0]]) q[2], q[0]",
       "cy q[2], q[0];"}};
  for (const auto& [written, plain] : same) {
    const std::vector<complex128> expected = stateOf(plain);
    const std::vector<complex128> found = stateOf(written);
    for (size_t at = 0; at < found.size(); ++at)
      EXPECT_LT(std::abs(found[at] - expected[at]), 1e-12) << written;
  }
}

TEST(Programs, QuantinuumsRegistersAreIntegers) {
  EXPECT_EQ(onlyResultOf(R"(OPENQASM 2.0; include "hqslib1.inc"; qreg q[2]; creg a[2]; creg b[4];
      U1q(pi, pi^2) q[1]; ZZ q[0], q[1]; order2 q[0], q[1]; measure q -> a;
      b = (a ^ 7) + a * 2; b[1] = a[1]; if (b >= 11) x q[0]; if (a[0] != 1) b = b - 12;
      measure q -> a;)"),
            "1111 11");
}

TEST(Programs, ErrorsNameTheirLine) {
  const std::string head = "qubit[2] q; bit[2] c;\n";
  const std::map<std::string, std::string> faults = {
      {"while (true) { }", "f:2:1: the loop has passed the limit of 100000 turns"},
      {"while (c != 3) { h q[0]; c = measure q; }", "f:2:1: a shot's loops have passed the limit"},
      {"for int i in [0:1000000000] { }", "more than 20000000 operations"},
      {"c = measure q; int n = 4 / c;", "f:2:26: division by zero"},
      {"c = measure q; cx q[c], q[0]; c = measure q;", "qubit 0 is repeated"},
      {"c = measure q; pow(c) @ x q[0];", "known in advance"},
      {"def f(int n) { f(n + 1); } f(0);", "nest more than"},
      {"def f(int n) -> int { } int k = f(0);", "without returning a value"},
      {"def f() { c = 1; } f();", "\"c\" cannot be changed"},
      {"const int n = 1; n += 1;", "\"n\" cannot be changed"},
      {"c = \"101\";", "bit[3] cannot become one of bit[2]"},
      {"break;", "outside a loop"},
      {"if (true) { qubit r; }", "only at the top level"},
      {"array[int, 2] a = {1, 2, 3};", "a list of 3 values"},
      {"input float t; pow(0.5) @ rx(t) q[0];", "fixed angles"},
      {"#pragma braket noise fog(0.1) q[0]", "fog is not supported"},
      {"#pragma braket noise bit_flip(1.5) q[0]", "must be from 0 to 1"},
      {"#pragma braket noise kraus([[1, 0], [0, 0.5]]) q[0]", "does not preserve the trace"}};
  for (const auto& fault : faults) EXPECT_REFUSED(run(head + fault.first), fault.second);
}

}  // namespace
}  // namespace paddle
