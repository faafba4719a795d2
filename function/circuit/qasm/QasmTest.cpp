#include <fmt/format.h>

#include "paddle/function/circuit/qasm/Qasm.h"
#include "paddle/testing/Support.h"

namespace paddle {
namespace {

Program version2(const std::string& body) {
  return parseQasm("OPENQASM 2.0; include \"qelib1.inc\"; qreg q[2]; creg c[2];\n" + body, "f");
}

Program version3(const std::string& body) {
  return parseQasm("OPENQASM 3.0; include \"stdgates.inc\"; qubit[2] q; bit[2] c;\n" + body, "f");
}

double angleOf(const Program& program) {
  return std::get<PhaseGate>(program.circuits.at(0).gates().at(0).action).angle.number();
}
size_t gatesOf(const Program& program) { return program.circuits.at(0).gates().size(); }

TEST(Qasm, ExpressionsFollowEachVersion) {
  const std::map<std::string, double> values = {{"-2^2", -4},
                                                {"2^3^2", 512},
                                                {"2^-1", 0.5},
                                                {"2*-3", -6},
                                                {"1/2", 0.5},
                                                {"1-2-3", -4},
                                                {".5+1.e1+1E2", 110.5},
                                                {"pi*-0.25", -M_PI_4},
                                                {"sqrt(4)*ln(exp(1))", 2},
                                                {"36893488147419103232", 0x1p65}};
  for (const auto& [text, value] : values)
    EXPECT_DOUBLE_EQ(angleOf(version2("u1(" + text + ") q[0];")), value) << text;
  EXPECT_EQ(angleOf(version3("p(6/2 + 2**3 + 1./2) q[0];")), 11.5);
  EXPECT_REFUSED(angleOf(version3("p(1/2*pi) q[0];")), "1/2 has a remainder", "1.0/2");
  EXPECT_EQ(angleOf(version3("p(π/2) q[0]; /* note */")), M_PI_2);
  EXPECT_EQ(angleOf(version3("p(abs(-3) * sign(-0.5)) q[0];")), -3);
}

TEST(Qasm, ConditionsFollowVersion3) {
  // The values of c, from 0 to 3, for which each holds.
  const std::map<std::string, std::string> holdsFor = {{"c", "123"},
                                                       {"!c[0]", "02"},
                                                       {"2 == c", "2"},
                                                       {"c != 4", "0123"},
                                                       {"c < 2", "01"},
                                                       {"c <= 2", "012"},
                                                       {"c > 2", "3"},
                                                       {"c >= 1", "123"},
                                                       {"c[0] == c[1]", "03"},
                                                       {"c[0] ^ c[1]", "12"},
                                                       {"(c & 2) == 2", "23"},
                                                       {"(c | 1) == 1", "01"},
                                                       {"~c == 1", "2"},
                                                       {"c[1] == false", "01"},
                                                       {"!c || c[0] && c[1]", "03"},
                                                       {"!(c > 0 && c < 3)", "03"},
                                                       {"(c & ~1) == 2", "23"},
                                                       {"c == ~0", "3"},
                                                       {"bool(c) == true", "123"},
                                                       {"~uint[3](c) == 5", "2"},
                                                       {"c >> 1", "23"},
                                                       {"c << 1 == 2", "13"},
                                                       {"(c ^ 2)[1]", "01"},
                                                       {"c + 1 == 0", "3"},
                                                       {"c - 1 == 3", "0"},
                                                       {"c == 1 + 1", "2"}};
  for (const auto& [text, expected] : holdsFor) {
    const Formula condition = version3("c = measure q; if (" + text + ") x q;").conditions.at(0);
    std::string found;
    for (uint64_t c = 0; c < 4; ++c) {
      if (condition.holds({c})) found += std::to_string(c);
    }
    EXPECT_EQ(found, expected) << text;
  }
}

TEST(Qasm, AcceptsWhatExportersAndEditorsWrite) {
  EXPECT_EQ(
      gatesOf(version2(
          "h() q;; cx q[0], q[1],; barrier; qreg none[0]; x none; gate e a { barrier a; } e q;")),
      3U);
  EXPECT_EQ(gatesOf(version2("gphase(1); opaque delay(t) a; delay(3) q; u0(2) q;")), 1U);
  EXPECT_EQ(gatesOf(version2("opaque delay_1406(t) a; delay_1406(20) q;")), 0U);
  EXPECT_EQ(gatesOf(version3("gate cu1(t) a, b { x a; x b; } cu1(1) q[0], q[1];")), 2U);
  EXPECT_EQ(gatesOf(version3("gate global_phase(p) { } global_phase(0.3) ;")), 0U);
  EXPECT_EQ(gatesOf(version3("input float exp; p(exp(conj(exp))) q[0];")), 1U);
  EXPECT_EQ(gatesOf(version2("gate swap a, b { x a; x a; x b; } swap q[0], q[1];")), 3U);
  EXPECT_EQ(gatesOf(parseQasm("\xEF\xBB\xBF// größe\r\nqreg\tq[1];\r\nU(1,2,3) q; // end")), 1U);
  EXPECT_EQ(parseQasm("OPENQASM 3; bit _b; U(1,0,0) $4; delay[10dt] $0; _b = measure $4;").qubits,
            5);
}

TEST(Qasm, KeepsTheOrderOfCallsThatAreExpandedLater) {
  const Program program = parseQasm(
      "qreg q[2]; qreg r[3]; gate g a { U(1,0,0) a; }"
      "g r[2]; U(1,0,0) r[0]; U(1,0,0) q; U(1,0,0) r[1];");
  std::vector<int> targets;
  for (const CircuitGate& gate : program.circuits.at(0).gates())
    targets.push_back(gate.targets.at(0));
  EXPECT_EQ(targets, (std::vector{4, 2, 0, 1, 3}));
}

TEST(Qasm, MovesFinalMeasurementsToTheEnd) {
  EXPECT_FALSE(
      version2("reset q; h q[0]; measure q[0] -> c[0]; h q[1]; measure q[1] -> c[1];").dynamic);
  const Program inverted = version2("x q[0]; measure q[0] -> c[0]; x q[0];");
  EXPECT_TRUE(inverted.dynamic);
  EXPECT_EQ(inverted.instructions.size(), 1U);
  EXPECT_EQ(version2("measure q[0] -> c[0]; if (c[0] == 1) x q[1]; measure q[1] -> c[1];")
                .finalMeasurements.size(),
            1U);
}

TEST(Qasm, GivesThePlaceAndCauseOfAnError) {
  const std::map<std::string, std::string> faults = {
      {"h r;", "f:2:3: the register \"r\" is not defined"},
      {"// é\r\n h q[2];", "f:3:6: the index 2 is out of range"},
      {"h q", "f:2:4: expected ';', but found the end"},
      {"cx q, q[1];", "f:2:1: qubit 1 is repeated"},
      {"cxx q;", "did you mean c"},
      {"rx q;", "takes 1 parameters"},
      {"qreg r[3]; cx q, r;", "different sizes, 2 and 3"},
      {"measure q -> c[0];", "two registers"},
      {"rx(007) q;", "start with 0"},
      {"rx(2**2) q;", "a power is written ^"},
      {"rx(1/0) q;", "division by zero"},
      {"rx(ln(0)) q;", "not a finite number"},
      {"gate g(t) a { rx(sqrt(t)) a; } g(-1) q;", "f:2:32: the expression gives"},
      {"gate g a { g a; }", "\"g\" is not defined"},
      {"gate h a { }", "already a standard gate"},
      {"qreg Q[1];", "lower-case"},
      {"/* */", "no /* */ comments"},
      {"include \"qelib1.inc\";", "twice"},
      {"include \"absent.inc\";", "f:2:9: cannot read absent.inc"},
      {"if (c == 1) barrier q;", "only a gate"},
      {"u0(0.5) q;", "whole number"},
      {"opaque magic a; magic q;", "opaque"}};
  for (const auto& fault : faults) EXPECT_REFUSED(version2(fault.first), fault.second);
  for (const std::string word : {"extern", "cal", "defcal", "defcalgrammar"})
    EXPECT_REFUSED(version3(word + " x"), "f:2:1: \"" + word + "\" is not supported");
  EXPECT_REFUSED(version2("c = 3;"), "an assignment needs OpenQASM 3");
}

TEST(Qasm, RefusesPastItsLimits) {
  EXPECT_REFUSED(version2("qreg big[99999999999999999999999];"), "limit of 62 qubits");
  EXPECT_REFUSED(version2("creg big[100000];"), "limit of 100000");
  EXPECT_REFUSED(version2("rx(" + std::string(100000, '(')), "nests more than 256");
  EXPECT_REFUSED(version3("if " + std::string(100000, '(')), "nests more than 256");
  std::string doubling = "gate g0 a { }";
  for (int i = 1; i < 100; ++i)
    doubling += fmt::format("gate g{0} a {{ g{1} a; g{1} a; }}", i, i - 1);
  EXPECT_REFUSED(version2(doubling + "g99 q;"), "more than 20000000 operations");
  std::string passing = "input float w; gate g0(x) a { }";
  for (int i = 1; i < 20; ++i)
    passing += fmt::format("gate g{0}(x) a {{ g{1}(x) a; g{1}(x) a; }}", i, i - 1);
  passing += "g19(w";
  for (int i = 0; i < 500; ++i) passing += "+w";
  EXPECT_REFUSED(version3(passing + ") q[0];"), "angles expand to more than 100000000");
}

class QasmFiles : public FolderTest {};

TEST_F(QasmFiles, IncludesLieBesideTheirFileAndMayNotLoop) {
  write("gates.inc", "gate g a { U(1,0,0) a; }\noops;");
  EXPECT_REFUSED(readQasm(write("a.qasm", "include \"gates.inc\";")), "gates.inc:2:1");
  EXPECT_REFUSED(readQasm(write("a.qasm", "include \"a.qasm\";")), "include itself");
}

}  // namespace
}  // namespace paddle
