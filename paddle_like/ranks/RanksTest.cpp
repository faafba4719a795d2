// Threads stand in for MPI's ranks here. tools/tests/test_mpi.py starts real ones.
#include <fmt/format.h>
#include <omp.h>

#include <condition_variable>
#include <deque>
#include <future>

#include "paddle/function/circuit/RandomCircuit.h"
#include "paddle/function/circuit/qasm/Qasm.h"
#include "paddle/testing/Support.h"
#include "paddle_like/simulator/Simulator.h"

namespace paddle {
namespace {

// Messages in the order of their sending, by kind, sender and receiver.
class Post {
 public:
  using Route = std::array<int, 3>;

  void send(const Route& route, const void* data, size_t bytes) {
    Array message = Array::view(static_cast<const uint8_t*>(data), {bytes}).to(Place::cpu());
    const std::lock_guard<std::mutex> lock(mutex_);
    boxes_[route].push_back(std::move(message));
    traded += route[0] == 0 ? bytes : 0;
    arrival_.notify_all();
  }

  void receive(const Route& route, void* data, size_t bytes) {
    std::unique_lock<std::mutex> lock(mutex_);
    CHECK(arrival_.wait_for(lock, std::chrono::minutes(5), [&] { return !boxes_[route].empty(); }))
        << "a rank hangs";
    Array::view(static_cast<uint8_t*>(data), {bytes}).copyFrom(boxes_[route].front());
    boxes_[route].pop_front();
  }

  size_t traded = 0;

 private:
  std::mutex mutex_;
  std::condition_variable arrival_;
  std::map<Route, std::deque<Array>> boxes_;
};

class ThreadRanks final : public Ranks {
 public:
  explicit ThreadRanks(Post& post) : post_(post) {}

  void merge(void* data, size_t bytes) override {
    for (int peer = 0; peer < size; ++peer) post_.send({1, rank, peer}, data, bytes);
    std::vector<uint8_t> other(bytes);
    for (int peer = 0; peer < size; ++peer) {
      post_.receive({1, peer, rank}, other.data(), bytes);
      for (size_t i = 0; i < bytes; ++i) static_cast<uint8_t*>(data)[i] |= other[i];
    }
  }

  std::function<void()> trade(int peer, const void* sent, size_t sentBytes, void* received,
                              size_t receivedBytes) override {
    EXPECT_TRUE(takesGpuMemory || !Place::of(sent).isGpu());
    post_.send({0, rank, peer}, sent, sentBytes);
    const auto contents = [=] {
      return Array::view(static_cast<const uint8_t*>(sent), {sentBytes}).toVector<uint8_t>();
    };
    return [=, before = contents()] {
      EXPECT_TRUE(contents() == before) << "a buffer was used again while it was being sent";
      post_.receive({0, peer, rank}, received, receivedBytes);
    };
  }

 private:
  Post& post_;
};

class Split : public BackendTest {
 protected:
  using Change = std::function<void(int rank, Program&, SimulatorOptions&)>;

  static SimulatorOptions options() {
    SimulatorOptions chosen;
    chosen.device = place().type;
    chosen.seed = testSeed();
    return chosen;
  }

  std::vector<std::future<SimulationResult>> start(int size, const Program& program,
                                                   const SimulatorOptions& chosen,
                                                   const Change& change = {}) {
    std::vector<std::future<SimulationResult>> results;
    for (int rank = 0; rank < size; ++rank) {
      Program ownProgram = program;
      SimulatorOptions own = chosen;
      own.ranks = std::make_shared<ThreadRanks>(post_);
      own.ranks->rank = own.ranks->localRank = rank;
      own.ranks->size = own.ranks->localSize = size;
      own.ranks->takesGpuMemory = size != 2;
      if (change) change(rank, ownProgram, own);
      results.push_back(std::async(std::launch::async, [=] {
        omp_set_num_threads(1);
        return Simulator(own).run(ownProgram);
      }));
    }
    return results;
  }

  size_t plansOn(int size, const Program& program, const SimulatorOptions& chosen) {
    return plansDuring([&] {
      for (auto& future : start(size, program, chosen)) future.get();
    });
  }

  void expectSame(int size, const Program& program, const SimulatorOptions& chosen) {
    SCOPED_TRACE(fmt::format("{} ranks", size));
    const SimulationResult expected = Simulator(chosen).run(program);
    const double bound = chosen.precision == VALUE_TYPE_COMPLEX64 ? 1e-4 : 1e-11;
    size_t first = 0;
    for (auto& future : start(size, program, chosen)) {
      const SimulationResult result = future.get();
      EXPECT_EQ(result.counts, expected.counts);
      ASSERT_EQ(result.top.size(), expected.top.size());
      for (size_t i = 0; i < result.top.size(); ++i) {
        EXPECT_EQ(result.top[i].first, expected.top[i].first);
        EXPECT_NEAR(result.top[i].second / expected.top[i].second, 1, bound);
      }
      ASSERT_EQ(result.expectations.size(), expected.expectations.size());
      for (size_t i = 0; i < result.expectations.size(); ++i)
        EXPECT_NEAR(result.expectations[i], expected.expectations[i],
                    bound * expected.expectations[0])
            << i;
      if (result.state.size() == 0) continue;
      const Array piece = expected.state.slice(0, first, first + result.state.size());
      TensorCheckErr(piece, result.state,
                     {bound * std::sqrt(expected.expectations[0]), 0, INFINITY});
      first += piece.size();
    }
    EXPECT_EQ(first, expected.state.size());
  }

  Post post_;
};
INSTANTIATE_FOR(Split, "CPU", "GPU");

// The first is the norm. Of the others, some flip every qubit.
std::string randomObservables(int qubits, Random& random) {
  std::string text = "1";
  for (int term = 0; term < 12; ++term) {
    text += fmt::format("{} {}", term % 2 == 0 ? ',' : '-', random.uniform(0, 1));
    for (int qubit = 0; qubit < qubits; ++qubit) {
      if (term < 2 || random.below(3) == 0)
        text += fmt::format(" {}{}", "XYZ"[random.below(term < 2 ? 2 : 3)], qubit);
    }
  }
  return text;
}

TEST_P(Split, RandomCircuitsGiveTheSameResults) {
  Random random(testSeed());
  for (int round = 0; round < 16; ++round) {
    const int qubits = 7 + round / 3;
    Circuit circuit(qubits);
    for (int qubit = 0; qubit < qubits; ++qubit)
      circuit.add("u", {qubit}, {random.uniform(1, 2), random.uniform(0, 6), 0});
    const Circuit rest = round % 2 == 0 ? randomCircuit(qubits, 80, 2, true, random)
                                        : randomStructuredCircuit(qubits, 20, 2, random);
    SimulatorOptions chosen = options();
    for (const std::string& name : rest.parameters()) {
      circuit.addParameter(name);
      chosen.parameters[name] = random.uniform(0.1, 1);
    }
    for (const CircuitGate& gate : rest.gates()) circuit.add(gate);
    chosen.precision = round % 5 == 4 ? VALUE_TYPE_COMPLEX64 : VALUE_TYPE_COMPLEX128;
    chosen.shots = round % 5 == 4 ? 0 : 300;
    chosen.top = 5;
    chosen.keepState = true;
    chosen.observables = randomObservables(qubits, random);
    expectSame(2 << round % 3, Program(circuit), chosen);
  }
}

TEST_P(Split, EveryOrderOfTheQubitsIsRestored) {
  Random random(testSeed());
  SimulatorOptions chosen = options();
  chosen.keepState = true;
  chosen.observables = "1";
  for (int round = 0; round < 12; ++round) {
    Circuit circuit(9);
    for (const int qubit : random.permutation(9)) {
      circuit.add("ry", {qubit}, {random.uniform(0, 3)});
      circuit.add("swap", {qubit, (qubit + 1 + static_cast<int>(random.below(8))) % 9});
    }
    expectSame(8, Program(circuit), chosen);
  }
}

// A computed angle keeps the histories from running side by side.
std::string textThatBranches(const std::vector<int>& measured) {
  std::string text = "qubit[8] q; bit m; bit[8] c; ry(1) q;";
  for (const int qubit : measured)
    text += fmt::format(
        "cx q[{0}], q[3]; m = measure q[{0}]; if (m) h q; reset q[{0}]; rx(0.3 + float(m)) q[{0}];",
        qubit);
  return text + "reset q[7]; c = measure q;";
}

TEST_P(Split, MeasurementsAndResetsOfAnyQubitTakeTheSameBranches) {
  for (const int size : {2, 4}) {
    for (const std::string& text : {textThatBranches({7, 0}), textThatBranches({6})}) {
      const Program program = parseQasm(text);
      EXPECT_NE(Simulator(options()).describePlan(program, size).find("exchanges"),
                std::string::npos);
      expectSame(size, program, options());
    }
  }
}

TEST_P(Split, AnyNumberOfRanksDivideManyHistories) {
  SimulatorOptions chosen = options();
  chosen.method = SimulationMethod::kTrajectories;
  chosen.shots = 100;
  chosen.observables = "1,Z3";
  const Program program = Simulator(chosen).parse(textThatBranches({7, 0, 6, 1, 7}));
  for (const int size : {2, 3}) {
    EXPECT_NE(Simulator(chosen).describePlan(program, size).find("divided among"),
              std::string::npos);
    expectSame(size, program, chosen);
  }
}

// It is too large to run side by side. The last three qubits stay global, since they only control.
Program noisyChain(const Channel& onGlobal) {
  Circuit circuit(18);
  for (int gate = 0; gate < 60; ++gate) {
    const std::vector<int> pair = {gate % 6, (gate + 1) % 6};
    circuit.add("ry", {pair[0]}, {gate + 1.0}).add("cx", pair).add("cz", {pair[0], 15 + gate % 3});
    circuit.addChannel(Channel::depolarizing(0.02, 2), pair);
  }
  return Program(circuit.addChannel(onGlobal, {17}), true);
}

TEST_P(Split, PauliErrorsSharePlans) {
  SimulatorOptions chosen = options();
  chosen.method = SimulationMethod::kTrajectories;
  chosen.shots = 30;
  chosen.observables = "1,X0 Y3";
  const Program program = noisyChain(Channel::pauli({{"Z", 0.3}}));
  ASSERT_NE(Simulator(chosen).describePlan(program, 8).find("in turn\n"), std::string::npos);
  // About 25 histories differ. Each rank has a plan and an outline.
  EXPECT_LE(plansOn(8, program, chosen), 8 * 2U);
  expectSame(8, program, chosen);
  EXPECT_EQ(post_.traded, 0);
}

TEST_P(Split, AHistorySendsNothingForTheErrorsOfAnother) {
  SimulatorOptions chosen = options();
  chosen.method = SimulationMethod::kTrajectories;
  chosen.shots = 30;
  const Program program = noisyChain(Channel::pauli({{"X", 0.3}}));
  expectSame(8, program, chosen);
  size_t flipped = 0;
  for (const auto& [bits, count] : Simulator(chosen).run(program).counts)
    flipped += bits[0] == '1' ? count : 0;
  // A history with that error moves its qubit in and out, for half of the state each time.
  EXPECT_GT(post_.traded, 0);
  EXPECT_LE(post_.traded, (flipped << 18) * sizeof(complex128));
}

// Each qubit is mixed once, and then only read, mostly while it is global.
TEST_P(Split, APauliErrorAddsNoExchange) {
  SimulatorOptions chosen = options();
  chosen.method = SimulationMethod::kTrajectories;
  chosen.shots = 1;
  chosen.observables = "1";
  const auto tradedWith = [&](double rate, bool isChain) {
    Circuit circuit(18);
    for (int qubit = 17; qubit >= 0; --qubit) {
      if (!isChain || qubit == 17) circuit.add("ry", {qubit}, {qubit + 1.0});
      for (int other = qubit + 1; other < (isChain ? std::min(qubit + 2, 18) : 18); ++other) {
        if (isChain) circuit.add("cx", {other, qubit});
        circuit.add("cp", {other, qubit}, {0.1 * other});
        circuit.addChannel(Channel::depolarizing(rate, 2), {other, qubit});
      }
    }
    const size_t before = post_.traded;
    for (auto& future : start(4, Program(circuit, true), chosen)) future.get();
    return post_.traded - before;
  };
  for (const bool isChain : {false, true}) {
    const size_t clean = tradedWith(1e-12, isChain);
    EXPECT_GT(clean, 0U);
    EXPECT_EQ(tradedWith(0.5, isChain), clean);
  }
}

TEST_P(Split, PauliErrorsSharePlansBesideAComputedRotationOfAGlobalQubit) {
  SimulatorOptions chosen = options();
  chosen.method = SimulationMethod::kTrajectories;
  chosen.shots = 15;
  chosen.observables = "1,X0 Z1";
  chosen.noise = std::make_shared<NoiseModel>(NoiseModel().add(Channel::depolarizing(0.1), "ry"));
  const Program program = Simulator(chosen).parse(
      "qubit[8] q; bit m; bit[8] c; x q[0]; m = measure q[0]; rx(0.3 + float(m)) q;"
      "for int i in [0:29] { ry(i + 1) q[i % 2]; cx q[0], q[1]; } c = measure q;");
  ASSERT_NE(Simulator(chosen).describePlan(program, 4).find("in turn\n"), std::string::npos);
  // Each history has the plan of one collapse on each rank, and would have two more of its own.
  EXPECT_LT(plansOn(4, program, chosen), 4 * 2 * 15U);
  expectSame(4, program, chosen);
}

// Each of the 16 histories has so many shots that every rank runs it.
TEST_P(Split, RanksThatDivideShotsShareThePlansOfCommonErrors) {
  SimulatorOptions chosen = options();
  chosen.method = SimulationMethod::kTrajectories;
  chosen.shots = 4000;
  chosen.observables = "1,Z3";
  chosen.noise = std::make_shared<NoiseModel>(NoiseModel().add(Channel::pauli({{"Y", 0.5}}), "ry"));
  const Program program = Simulator(chosen).parse(
      "qubit[4] q; bit m; bit[4] c; x q[0]; m = measure q[0]; rx(float(m)) q; ry(1) q;"
      "c = measure q;");
  ASSERT_NE(Simulator(chosen).describePlan(program, 3).find("divided among"), std::string::npos);
  EXPECT_LE(plansOn(3, program, chosen), 3 * 6U);
  expectSame(3, program, chosen);
}

TEST_P(Split, DiagonalsAndControlsOnGlobalQubitsMoveNoData) {
  Circuit circuit(8);
  for (int qubit = 0; qubit < 6; ++qubit)
    circuit.add("h", {qubit}).add("cx", {7, qubit}).add("rzz", {6, qubit}, {1});
  circuit.add("z", {7}).add("ccz", {0, 6, 7}).add("swap", {0, 7});
  SimulatorOptions chosen = options();
  chosen.observables = "1,Z0 X1 Z6";
  expectSame(4, Program(circuit), chosen);
  EXPECT_EQ(post_.traded, 0);
}

TEST_P(Split, ThePlanCountsTheBytesThatAreSent) {
  Random random(testSeed());
  const Program program(randomCircuit(10, 100, 0, false, random), true);
  const std::string plan = Simulator(options()).describePlan(program, 4);
  size_t planned = 0;
  for (size_t at = 0; (at = plan.find("exchanges, ", at + 1)) != std::string::npos;)
    planned += std::stoul(plan.substr(at + 11));
  expectSame(4, program, options());
  EXPECT_GT(planned, 0);
  EXPECT_EQ(post_.traded, 4 * planned);
}

TEST_P(Split, AFailureOnOneRankEndsThemAll) {
  Circuit circuit(9);
  for (int qubit = 0; qubit < 18; ++qubit)
    circuit.add("h", {qubit % 9}).add("cx", {qubit % 9, (qubit + 1) % 9});
  const auto expectFailure = [&](int size, const std::string& words, const Change& change) {
    for (auto& future : start(size, Program(circuit, true), options(), change))
      EXPECT_REFUSED(future.get(), words);
  };
  expectFailure(3, "a power of two, but is 3", {});
  expectFailure(4, "rank 2: ApplyCircuit-" + GetParam() + ": stopped",
                [](int rank, Program&, SimulatorOptions& own) {
                  if (rank == 2)
                    own.progress = [](double share) {
                      share < 0.3 ? void() : throw Exception("stopped");
                    };
                });
  expectFailure(4, "rank 1 has another circuit", [](int rank, Program& program, SimulatorOptions&) {
    if (rank == 1) program.circuits[0].add("x", {0});
  });
  expectFailure(2, "rank 1 has another circuit", [](int rank, Program& program, SimulatorOptions&) {
    program.circuits[0].add("ry", {0}, {1 + 1e-9 * rank});
  });
  expectFailure(2, "rank 1 has another circuit", [](int rank, Program& program, SimulatorOptions&) {
    program =
        parseQasm(fmt::format("qreg q[8]; creg c[1]; U(1,0,0) q; measure q[0] -> c[0]; if (c == "
                              "{}) U(1,0,0) q[0]; measure q[0] -> c[0];",
                              rank));
  });
  expectFailure(2, "rank 0: cannot write",
                [](int, Program&, SimulatorOptions& own) { own.stateFile = "/no/folder/a.npy"; });
  expectFailure(2, "50 qubits in complex128 need",
                [](int, Program& program, SimulatorOptions&) { program = Program(Circuit(50)); });
}

}  // namespace
}  // namespace paddle
