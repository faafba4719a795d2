#include <pthread.h>

#include <atomic>
#include <numeric>
#include <thread>

#include "paddle/function/circuit/qasm/Qasm.h"
#include "paddle/function/circuit/shots/ShotsOp.h"
#include "paddle/testing/Support.h"

namespace paddle {
namespace {

class RunShots : public BackendTest {
 protected:
  struct Results {
    std::vector<int64_t> bits;
    std::vector<double> values;
    int32_t failure;
  };

  static Results run(const std::string& text, size_t shots, FuncConfig config = {}) {
    config.set("qasm", text).set("shots", shots).set("seed", testSeed());
    const auto function = makeFunction("RunShots-" + GetParam(), config);
    BufferArgs outputs;
    for (const OutputSpec& spec : function->schema()->outputSpecs(config, {}))
      outputs.addArg(Array(spec.type, spec.shape, place()));
    function->calc({}, outputs);
    return {outputs[0].array().toVector<int64_t>(), outputs[1].array().toVector<double>(),
            outputs[2].array().toVector<int32_t>()[0]};
  }
};
INSTANTIATE_FOR(RunShots, "REF", "CPU", "GPU");

constexpr const char* kDecay = R"(qubit q; bit c; ry(2) q;
#pragma braket noise amplitude_damping(0.3) q
c = measure q;)";

TEST_P(RunShots, ADecayHasItsProbabilityAndLeavesItsStates) {
  constexpr double kShots = 20000;
  const Results found = run(kDecay, kShots, FuncConfig().set("observables", "Z0"));
  const double excited = std::pow(std::sin(1), 2);
  const double ones = std::accumulate(found.bits.begin(), found.bits.end(), 0.0);
  EXPECT_NEAR(ones / kShots, 0.7 * excited, 0.018);
  const double withoutJump = (1 - 1.7 * excited) / (1 - 0.3 * excited);
  double jumps = 0;
  for (const double value : found.values) {
    jumps += value > 0.9 ? 1 : 0;
    EXPECT_NEAR(value, value > 0.9 ? 1 : withoutJump, 1e-14);
  }
  EXPECT_NEAR(jumps / kShots, 0.3 * excited, 0.015);
}

TEST_P(RunShots, AShotDoesNotDependOnTheOthers) {
  const std::vector<int64_t> all = run(kDecay, 3000).bits;
  EXPECT_EQ(run(kDecay, 50, FuncConfig().set("firstShot", 2950)).bits,
            std::vector(all.begin() + 2950, all.end()));
}

TEST_P(RunShots, AFailureNamesItsMessage) {
  const std::string text = "qubit q; bit c; h q; c = measure q; int n = 1 / int(c);";
  EXPECT_TRUE(
      mentions(parseQasm(text).messages.at(run(text, 100).failure - 1), {"division by zero"}));
}

TEST_P(RunShots, RefusesWhatOnlyASimulatorRuns) {
  EXPECT_REFUSED(run("qubit[25] q;", 1), "more than 24 qubits");
  EXPECT_REFUSED(run("qubit q; bit c = measure q; rx(float(c)) q;", 1),
                 "an angle that a shot computes");
  EXPECT_REFUSED(run("qubit q; input float t;", 1), "parameter t has no value");
  EXPECT_REFUSED(run(kDecay, 1, FuncConfig().set("observables", "Z1")), "past the program's 1");
}

// Threads that work together as a GPU's block does, with its arithmetic and its barriers.
struct Block {
  std::vector<double> values;
  std::array<std::atomic<int>, 2> counters{};
  pthread_barrier_t barrier{};
};

struct Member {
  static constexpr int kReadsAtOnce = 4;

  Block& block;
  int own;

  int rank() const { return own; }
  int size() const { return static_cast<int>(block.values.size()); }
  void sync() const { pthread_barrier_wait(&block.barrier); }
  const std::vector<double>& gather(double value) const {
    sync();
    block.values[own] = value;
    sync();
    return block.values;
  }
  double sum(double value) const {
    const std::vector<double>& all = gather(value);
    return std::accumulate(all.begin(), all.end(), 0.0);
  }
  int least(int value) const {
    const std::vector<double>& all = gather(value);
    return static_cast<int>(*std::min_element(all.begin(), all.end()));
  }
  void resetCounters() const {
    if (own == 0) block.counters[0] = block.counters[1] = 0;
    sync();
  }
  int next(int which) const {
    return block.counters[which].fetch_add(1, std::memory_order_relaxed);
  }
  void apply(const GateCall& call) const {
    applyPlainly<false>(call, own, size());
    sync();
  }
  double weigh(const GateCall& call) const { return sum(applyPlainly<true>(call, own, size())); }
  static bool goesOn() { return true; }
};

std::vector<uint64_t> walk(const Program& program, int tileBits, int copies, int threads) {
  constexpr int kShots = 20;
  const EncodedShots encoded(program, {{1, 1, 0}}, tileBits);
  std::vector<uint64_t> bits(kShots * program.memory.size());
  Workspace scratch(DEVICE_TYPE_CPU);
  scratch.run([&] {
    const ShotJob job{encoded.at(encoded.bytes().data()),
                      1,
                      0,
                      kShots,
                      copies,
                      scratch.take<uint64_t>(kShots),
                      scratch.take<int>(kShots),
                      scratch.take<int>(kShots),
                      bits.data(),
                      scratch.take<double>(kShots)};
    const WorkerMemory memory{
        scratch.take<Amplitude>(job.amplitudes()), scratch.take<Amplitude>(bit(tileBits)),
        scratch.take<Amplitude>(copies * job.amplitudes()),
        scratch.take<uint64_t>(job.memoryWords()), scratch.take<double>(job.weightCount())};
    Block block{std::vector<double>(threads)};
    pthread_barrier_init(&block.barrier, nullptr, threads);
    std::vector<std::thread> members(threads);
    for (int own = 0; own < threads; ++own) {
      members[own] = std::thread([&, own] {
        Member crew{block, own};
        EXPECT_EQ(ShotWalk(job, memory, crew).run(0, kShots), 0);
      });
    }
    for (std::thread& member : members) member.join();
    pthread_barrier_destroy(&block.barrier);
  });
  return bits;
}

TEST(ShotWalk, NeitherTilesNorThreadsNorALackOfCopiesChangeAShot) {
  for (const Case& item : ShotsOp::cases()) {
    const auto program = item.config.get<Program>("program");
    if (program.qubits > 10) continue;
    const std::vector<uint64_t> expected = walk(program, 10, 8, 1);
    EXPECT_EQ(walk(program, 8, 0, 1), expected) << item.name;
    EXPECT_EQ(walk(program, 9, 1, 8), expected) << item.name;
  }
}

}  // namespace
}  // namespace paddle
