// Carries out the records of rounds on the host, lane by lane as the kernel does. The kernel itself
// runs in the last test.
#include "paddle/function/Call.h"
#include "paddle/function/circuit/RandomCircuit.h"
#include "paddle/function/circuit/gpu/Encoder.h"
#include "paddle/function/circuit/gpu/GpuGeometry.h"
#include "paddle/function/circuit/plan/Planner.h"
#include "paddle/math/base/Bits.h"
#include "paddle/testing/Support.h"
#include "paddle/testing/bench/BenchCircuits.h"

namespace paddle {
namespace {

using Amplitudes = std::vector<complex128>;

size_t slotOf(const GpuSlots& slots, unsigned thread, unsigned inBlock) {
  unsigned address = 0;
  for (const int j : BitsOf(thread)) address ^= slots.ofThreadBit[j];
  for (const int j : BitsOf(inBlock)) address ^= slots.ofBlockBit[j];
  return address / sizeof(complex128);
}

void runRound(const GpuRound& round, const complex128* fragments, unsigned outer,
              Amplitudes& tile) {
  const auto* terms = reinterpret_cast<const GpuTerm<double>*>(&round + 1);
  Amplitudes result(tile.size());
  for (unsigned at = 0; at < tile.size(); ++at) {
    const unsigned thread = at % 256;
    const unsigned inBlock = at / 256;
    const unsigned id = outer << 8 | thread;
    const unsigned column = thread % 4 + inBlock % 2 * 4;
    complex128 z = tile[slotOf(round.slots, thread, inBlock)];
    for (const int j : BitsOf(column)) z *= countBits(id & round.signs[j]) % 2 == 0 ? 1 : -1;
    for (const GpuTerm<double>* term = terms; term != terms + round.terms; ++term) {
      if ((~id & term->mask) == 0 && (term->angle == 0 || column >= 4))
        z *= complex128(term->re, term->im);
    }
    for (unsigned row = 0; row < 8; ++row) {
      if (round.targets == 2 && row / 4 != column / 4) continue;
      const complex128* lanes =
          fragments + 32 * (row / 4 * 2 + column / 4) + 8 * (row % 4) + column % 4;
      const auto part = [&](complex128 factors) {
        return z.real() * factors.real() + z.imag() * factors.imag();
      };
      result[slotOf(round.slots, thread / 4 * 4 + row % 4, inBlock / 2 * 2 + row / 4)] +=
          complex128(part(lanes[0]), part(lanes[4]));
    }
  }
  tile = result;
}

void runLaunch(const GpuLaunch& launch, const Amplitudes& fragments, Amplitudes& state) {
  Amplitudes tile(4096);
  for (unsigned outer = 0; outer < state.size() / tile.size(); ++outer) {
    const auto transfer = [&](const GpuSlots& slots, const GpuHolding& holding, bool stores) {
      for (unsigned at = 0; at < tile.size(); ++at) {
        complex128& own = tile[slotOf(slots, at % 256, at / 256)];
        complex128& stored =
            state[spreadBits(outer, maskOf(launch.tile)) | scatterBits(at % 256, holding.thread) |
                  scatterBits(at / 256, holding.block)];
        (stores ? stored : own) = stores ? own : stored;
      }
    };
    const auto* slots = reinterpret_cast<const GpuSlots*>(launch.records.data());
    transfer(*slots, launch.load, false);
    const auto* round = reinterpret_cast<const GpuRound*>(slots + 1);
    for (size_t first = launch.firstFragment; round->targets != 0; first += kFragmentsOfRound) {
      runRound(*round, &fragments[first], outer, tile);
      round = reinterpret_cast<const GpuRound*>(
          reinterpret_cast<const GpuTerm<double>*>(round + 1) + round->terms);
    }
    transfer(round->slots, launch.store, true);
  }
}

// Every kind of gate that a round can hold, and swaps.
Circuit circuitForRounds(int qubits, int gates, Random& random) {
  Circuit circuit(qubits);
  for (int count = 0; count < gates; ++count) {
    const std::vector<int> q = random.permutation(qubits);
    const size_t kind = random.below(10);
    circuit.addMatrix(randomUnitary(2, random), {q[0]});
    if (kind < 2) circuit.add("cz", {q[0], q[1]});
    if (kind == 2) circuit.add("cx", {q[0], q[1]});
    if (kind == 3) circuit.add("ccx", {q[0], q[1], q[2]});
    if (kind == 4) circuit.add("rzz", {q[0], q[1]}, {random.uniform(0, 6)});
    if (kind == 5) circuit.add("swap", {q[0], q[1]});
    if (kind == 6) circuit.addMatrix(randomUnitary(8, random), {q[0], q[1], q[2]});
    if (kind > 6) circuit.addMatrix(randomUnitary(4, random), {q[0], q[1]});
  }
  return circuit;
}

void applyCircuit(const char* twin, const FuncConfig& config, const Array& state) {
  call(std::string("ApplyCircuit-") + twin, {}, {state}, config);
}

TEST(Rounds, EqualTheCircuit) {
  Random random(5);
  // The last has more rounds than one launch holds.
  for (const auto& [qubits, gates] : {std::pair(15, 60), {14, 100}, {13, 20}, {12, 600}}) {
    const Circuit circuit = circuitForRounds(qubits, gates, random);
    const Plan plan = planCircuit(circuit, gpuGeometry(VALUE_TYPE_COMPLEX128, qubits));
    const Array expected = random.array(VALUE_TYPE_COMPLEX128, {bit(qubits)});
    Amplitudes state = expected.toVector<complex128>();
    applyCircuit("CPU", FuncConfig().set("circuit", circuit), expected);
    Amplitudes fragments;
    size_t launches = 0;
    for (const Pass& pass : plan.passes) {
      const auto& tiled = std::get<TilePass>(pass);
      std::vector<Round> rounds = roundsOf(plan, tiled, 1000).value_or(std::vector<Round>());
      if (rounds.empty()) rounds = {{{}, {0, 1, 2}, dense::identity(3)}};
      for (const GpuLaunch& launch : encodeRounds(plan, tiled, rounds, fragments)) {
        ASSERT_LE(launch.records.size(), kRecordBytes);
        runLaunch(launch, fragments, state);
        ++launches;
      }
    }
    EXPECT_EQ(launches > plan.passes.size(), gates == 600);
    TensorCheckErr(expected, Array::of({state.size()}, state), {1e-13, 0, INFINITY});
  }
}

TEST(Rounds, FitTheirLaunchesWithThousandsOfPhases) {
  constexpr int kQubits = 30;
  Random random(1);
  Circuit circuit(kQubits);
  for (int a = 0; a < kQubits; ++a) circuit.add("h", {a});
  for (int a = 0; a < kQubits; ++a) {
    for (int b = 0; b < a; ++b) {
      for (int c = 0; c < b; ++c) {
        if (random.below(2) == 1) circuit.add("z", {a}, {}, {b, c});
      }
    }
  }
  for (int a = 0; a < kQubits; ++a) circuit.add("h", {a});
  PlanOptions options;
  options.fromZeros = true;
  const Plan plan = planCircuit(circuit, gpuGeometry(VALUE_TYPE_COMPLEX128, kQubits), options);
  Amplitudes fragments;
  size_t launches = 0;
  for (const Pass& pass : plan.passes) {
    const auto& tiled = std::get<TilePass>(pass);
    const std::optional<std::vector<Round>> rounds = roundsOf(plan, tiled, 1000);
    for (const GpuLaunch& launch : rounds && !rounds->empty()
                                       ? encodeRounds(plan, tiled, *rounds, fragments)
                                       : encodePass(plan, tiled, VALUE_TYPE_COMPLEX128, 1 << 17)) {
      EXPECT_LE(launch.bytes(), kRecordBytes);
      ++launches;
    }
  }
  EXPECT_GT(launches, plan.passes.size());
}

// Like the numbers of passes, these stand in for a GPU's timings.
TEST(Rounds, AreChosenForTheBenchmarksHeavyPasses) {
  std::string counts;
  for (const char* family : bench_circuits::kFamilies) {
    const Plan plan =
        planCircuit(bench_circuits::circuitOf(family, 30), gpuGeometry(VALUE_TYPE_COMPLEX128, 30));
    size_t rounds = 0;
    for (const Pass& pass : plan.passes) {
      if (const auto* tiled = std::get_if<TilePass>(&pass))
        rounds += fasterRounds(plan, *tiled).size();
    }
    counts += std::to_string(rounds) + " ";
  }
  EXPECT_EQ(counts, "0 59 10 103 240 97 29 0 0 ");
}

TEST(RoundsOnGpu, AgreeWithTheCpuInEveryLayout) {
  constexpr int kQubits = 22;
  Random random(1);
  for (int kind = 0; kind < 5; ++kind) {
    const Circuit circuit =
        circuitForRounds(kind == 4 ? 12 : kQubits, kind == 4 ? 600 : 150, random);
    Circuit wide(kQubits);
    for (const CircuitGate& gate : circuit.gates()) wide.add(gate);
    const Plan plan = planCircuit(wide, gpuGeometry(VALUE_TYPE_COMPLEX128, kQubits), {kind == 1});
    EXPECT_TRUE(std::any_of(plan.passes.begin(), plan.passes.end(), [&](const Pass& pass) {
      return !fasterRounds(plan, std::get<TilePass>(pass)).empty();
    })) << kind;
    if (gpuCount() == 0) continue;
    const FuncConfig config = FuncConfig().set("circuit", wide).set("fromZeros", kind == 1);
    const Array expected = random.array(VALUE_TYPE_COMPLEX128, {2, bit(kQubits)});
    const Array memory(VALUE_TYPE_DOUBLE, {4 * expected.size() + 1}, Place::gpu());
    const int64_t stride = kind == 2 ? 2 : 1;
    const Array state =
        Array::view(memory.data<double>() + (kind == 3 ? 1 : 0), VALUE_TYPE_COMPLEX128,
                    expected.shape(), {stride << kQubits, stride});
    state.copyFrom(expected);
    applyCircuit("GPU", config, state);
    applyCircuit("CPU", config, expected);
    TensorCheckErr(expected, state, {INFINITY, 0, 1e-14});
  }
  PADDLE_NEEDS_GPU();
}

}  // namespace
}  // namespace paddle
