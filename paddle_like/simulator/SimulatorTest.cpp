#include "paddle_like/simulator/Simulator.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "paddle/function/circuit/qasm/Qasm.h"
#include "paddle/testing/Support.h"
#include "paddle_like/simulator/Shots.h"
#include "paddle_like/simulator/states/StateVector.h"

namespace paddle {
namespace {

using Counts = std::map<std::string, size_t>;

class Simulate : public BackendTest {
 protected:
  static SimulatorOptions options(size_t shots) {
    SimulatorOptions chosen;
    chosen.device = place().type;
    chosen.shots = shots;
    chosen.seed = testSeed();
    return chosen;
  }

  static Counts counts(const std::string& text, size_t shots = 10) {
    return Simulator(options(shots)).run(parseQasm(text)).counts;
  }

  static void expectDistribution(const Program& program,
                                 const std::map<std::string, double>& expected,
                                 SimulatorOptions chosen) {
    constexpr double kShots = 100000;
    chosen.shots = kShots;
    Counts found = Simulator(chosen).run(program).counts;
    for (const auto& [bits, p] : expected) {
      EXPECT_NEAR(found[bits], kShots * p, 5 * std::sqrt(kShots * p * (1 - p)) + 3) << bits;
      found.erase(bits);
    }
    EXPECT_EQ(found, Counts());
  }

  static void expectState(const Program& program, const nlohmann::json& expected,
                          SimulatorOptions chosen) {
    const double bound = chosen.precision == VALUE_TYPE_COMPLEX128 ? 1e-9 : 1e-6;
    for (int q = 0; q < program.qubits; ++q)
      chosen.observables += fmt::format("{1}X{0},Y{0},Z{0}", q, q > 0 ? "," : "");
    chosen.keepState = true;
    chosen.top = expected.at("top").size();
    const SimulationResult result = Simulator(chosen).run(program);
    for (size_t i = 0; i < result.expectations.size(); ++i) {
      EXPECT_NEAR(result.expectations[i], expected.at(std::string(1, "xyz"[i % 3])).at(i / 3),
                  bound)
          << i;
    }
    std::vector<double> ranked;
    for (const auto& [bits, p] : expected.at("top").items()) {
      const size_t index = std::stoull(bits, nullptr, 2);
      EXPECT_NEAR(std::norm(result.state.slice(0, index, index + 1)
                                .convert(VALUE_TYPE_COMPLEX128)
                                .data<complex128>()[0]),
                  p, bound)
          << bits;
      ranked.push_back(p);
    }
    std::sort(ranked.rbegin(), ranked.rend());
    for (size_t i = 0; i < ranked.size(); ++i)
      EXPECT_NEAR(result.top.at(i).second, ranked[i], bound);
  }

  // Those files of a folder that have from `least` to `most` qubits.
  static void expectCorpus(const std::string& name, int least, int most, ValueType precision) {
    const std::filesystem::path folder = sharedFolder() / name;
    std::ifstream listing(folder / "expected.json");
    if (!listing) GTEST_SKIP() << "the outside circuits are absent";
    const nlohmann::json files = nlohmann::json::parse(listing);
    SimulatorOptions chosen = options(0);
    chosen.precision = precision;
    for (const auto& entry : files.items()) {
      SCOPED_TRACE(entry.key());
      const nlohmann::json& expected = entry.value();
      if (expected.at("kind") == "error") {
        EXPECT_REFUSED(readQasm(folder / entry.key()),
                       fmt::format(".qasm:{}:", expected.at("line").get<int>()));
        continue;
      }
      const Program program = readQasm(folder / entry.key());
      EXPECT_EQ(program.qubits, expected.at("qubits"));
      EXPECT_EQ(program.clbits, expected.at("clbits"));
      EXPECT_EQ(program.dynamic, expected.at("kind") == "dynamic");
      if (program.qubits < least || program.qubits > most) continue;
      if (expected.contains("top")) expectState(program, expected, chosen);
      if (expected.contains("distribution"))
        expectDistribution(program, expected.at("distribution"), chosen);
    }
  }
};
INSTANTIATE_FOR(Simulate, "CPU", "GPU");

TEST_P(Simulate, TheCorpus) { expectCorpus("circuits", 0, 32, VALUE_TYPE_COMPLEX128); }
TEST_P(Simulate, TheTraps) { expectCorpus("circuits/traps", 0, 32, VALUE_TYPE_COMPLEX128); }

class SimulateLarge : public Simulate {};
INSTANTIATE_FOR(SimulateLarge, "GPU");

TEST_P(SimulateLarge, TheTrapOf33Qubits) {
  PADDLE_NEEDS_GPU_GIB(65);
  expectCorpus("circuits/traps", 33, 33, VALUE_TYPE_COMPLEX64);
}

TEST_P(Simulate, BranchesOnMeasurements) {
  const std::string start = "OPENQASM 3; include 'stdgates.inc'; qubit[3] q; bit[2] c; bit d;";
  expectDistribution(
      parseQasm(
          start +
          "ry(pi/3) q[0]; c[0] = measure q[0]; if (!c[0]) { x q[1]; } else if (c == 1) x q[2];"
          "c[1] = measure q[1]; d = measure q[2];"),
      {{"0 10", 0.75}, {"1 01", 0.25}}, options(0));
  EXPECT_EQ(
      counts(start +
             "x q; reset q[0]; c[0] = measure q[0]; c[1] = measure q[0]; c[1] = measure q[1];"),
      Counts({{"0 10", 10}}));
  EXPECT_EQ(counts("qreg q[2]; U(pi,0,0) q; reset q[0];"), Counts({{"10", 10}}));
  // The first measurement changes the register, so the second does not happen.
  EXPECT_EQ(counts("qreg q[2]; creg c[2]; U(pi,0,0) q; if (c == 0) measure q -> c;"),
            Counts({{"01", 10}}));
  EXPECT_EQ(counts("qreg q[1]; creg c[1]; if (c == 2) U(pi,0,0) q; measure q -> c;"),
            Counts({{"0", 10}}));
}

TEST_P(Simulate, ResetsThatLeaveOneStateShareOneRun) {
  std::string text = "qreg q[2]; U(1,0,0) q[0]; CX q[0], q[1]; reset q; U(pi,0,0) q[1];";
  for (int i = 0; i < 20; ++i) text += "U(1,2,3) q[0]; reset q[0];";
  EXPECT_EQ(counts(text, 1000), Counts({{"10", 1000}}));
  const Program program = parseQasm(text);
  StateVector state(2, VALUE_TYPE_COMPLEX128, place());
  Tally tally(program);
  int runs = 0;
  runHistories({program, {}, 1000, testSeed(), true}, state, tally, [&](double) { ++runs; });
  EXPECT_EQ(runs, 1);
}

TEST_P(Simulate, RunsACircuitBuiltInCpp) {
  Circuit circuit(2);
  circuit.add("rx", {1}, {circuit.addParameter("t")});
  SimulatorOptions chosen = options(5);
  chosen.parameters = {{"t", M_PI}};
  EXPECT_EQ(Simulator(chosen).run(circuit).counts, Counts({{"10", 5}}));
  EXPECT_EQ(Simulator(chosen).run(Program(circuit, true)).counts, Counts({{"10", 5}}));
  chosen.progress = [](double) { throw Exception("stopped"); };
  EXPECT_REFUSED(Simulator(chosen).run(circuit), "stopped");
  chosen.parameters = {{"T", 0}};
  EXPECT_REFUSED(Simulator(chosen).run(circuit), "did you mean t?");
}

TEST_P(Simulate, RefusesBeforeItAllocates) {
  EXPECT_REFUSED(Simulator(options(0)).run(Circuit(50)), "18014398509481984 bytes", "available");
  SimulatorOptions chosen = options(1);
  chosen.top = 1;
  EXPECT_REFUSED(Simulator(chosen).run(parseQasm("qreg q[1]; U(1,0,0) q; reset q;")),
                 "depends on a measurement");
}

TEST_P(Simulate, ChecksRoomForAReader) {
  const QubitCheck check = [&](int qubits) { Simulator(options(0)).checkRoom(qubits); };
  EXPECT_EQ(parseQasm("qreg q[10]; qreg r[2];", "a", check).qubits, 12);
  EXPECT_REFUSED(parseQasm("qreg q[10]; qreg r[40];", "a", check), "50 qubits in complex128 need",
                 place().toString());
  EXPECT_REFUSED(Simulator().checkRoom(50), "50 qubits in complex128 need", "the host");
}

}  // namespace
}  // namespace paddle
