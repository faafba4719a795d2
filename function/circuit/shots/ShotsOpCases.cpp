#include <fmt/format.h>

#include "paddle/function/circuit/DenseMatrix.h"
#include "paddle/function/circuit/RandomCircuit.h"
#include "paddle/function/circuit/qasm/Qasm.h"
#include "paddle/function/circuit/shots/ShotsOp.h"
#include "paddle/function/circuit/writer/ProgramBuilder.h"

namespace paddle {
namespace {

Case caseOf(const std::string& name, const Program& program, size_t shots,
            const std::string& observables, Layout layout = Layout::kRowMajor) {
  Case item{name, FuncConfig().set("program", program).set("shots", shots).set("seed", 7)};
  if (!observables.empty()) item.config.set("observables", observables).set("firstShot", 1000);
  const size_t count =
      observables.empty() ? 0 : 1 + std::count(observables.begin(), observables.end(), ',');
  item.outputs = {CaseArg::random(VALUE_TYPE_INT64, {shots, program.memory.size()}, layout),
                  CaseArg::random(VALUE_TYPE_DOUBLE, {shots, count}, layout),
                  CaseArg::random(VALUE_TYPE_INT32, {1})};
  item.tolerance = {1e-11, 0, INFINITY};
  return item;
}

Channel randomChannel(int qubits, double strength, Random& random) {
  const Channel nothing({dense::identity(qubits)});
  const Channel turn({randomUnitary(bit(qubits), random)});
  const std::vector<int> all = listBits(lowBits(qubits));
  switch (random.below(4)) {
    case 0:
      return qubits < 3 ? Channel::depolarizing(strength, qubits) : turn;
    case 1:
      return Channel::mixture({{1 - strength, nothing}, {strength, turn}});
    case 2:
      return nothing.then(Channel::thermalRelaxation(1, 0.7, strength, 0.2), {qubits - 1});
    default:
      return turn.then(Channel::amplitudeDamping(strength), {0}).then(turn, all);
  }
}

// Gates of every width and channels, with measurements, resets and conditions between them.
Program randomProgram(int qubits, int rounds, double strength, Random& random) {
  ProgramBuilder builder(qubits);
  builder.addRegister(60 + qubits);
  const auto some = [&](int most) {
    const std::vector<int> order = random.permutation(qubits);
    return ProgramBuilder::Qubits(order.begin(),
                                  order.begin() + 1 + random.below(std::min(qubits, most)));
  };
  const auto addGates = [&](int count) {
    for (; count > 0; --count) {
      ProgramBuilder::Qubits on = some(random.below(6) == 0 ? 5 : 2);
      if (on.size() > 1 && random.below(3) == 0) {
        builder.setControls({on.begin() + 1, on.end()});
        on.resize(1);
      }
      if (random.below(4) == 0) {
        builder.add(*findStandardGate("rz"), {on[0]}, {random.uniform(0, 6)});
      } else {
        builder.addMatrix(randomUnitary(size_t{1} << on.size(), random), on);
      }
      builder.setControls({});
      on.resize(std::min<size_t>(on.size(), 3));
      builder.addChannel(randomChannel(static_cast<int>(on.size()), strength, random), on);
    }
  };
  addGates(2 * qubits + 4);
  for (size_t round = 0; round < static_cast<size_t>(rounds); ++round) {
    builder.measure(some(1)[0], round, round % 2 == 1);
    builder.misread({{round}, {0.9, 0.1, 0.25, 0.75}});
    const size_t skip = builder.jumpUnless(Formula::bits(round, 1));
    addGates(2);
    builder.reset(some(1)[0]);
    builder.land(skip);
    // A qubit that has collapsed is read again, and reset.
    const int twice = some(1)[0];
    builder.measure(twice, 30 + round, false);
    builder.measure(twice, 40 + round, true);
    builder.reset(twice);
    addGates(qubits / 2);
  }
  for (int qubit = 0; qubit < qubits; ++qubit) builder.measure(qubit, 60 + qubit, qubit == 1);
  builder.misread({{60, 0}, {0.7, 0.1, 0.1, 0.1, 0, 1, 0, 0, 0.5, 0, 0.5, 0, 0.2, 0.2, 0.2, 0.4}});
  Reading reading;
  reading.needsState = true;
  return std::move(builder).finish(reading);
}

constexpr const char* kClassical = R"(OPENQASM 3;
qubit[3] q;
output int[16] total;
output bit[3] last;
array[int[8], 9] table = {3, -1, 4, -1, 5, -9, 2, 6, -5};
uint[8] tries;
while (last != 5 && tries < 6) {
  h q;
  last = measure q;
  table[last] += 1;
  total += table[last] * (tries - 2) / 2 + popcount(last);
  if (sqrt(float(tries)) > 1.5) x q[tries % 3];
  tries += 1;
}
last = measure q;
total ^= last;
)";

}  // namespace

std::vector<Case> ShotsOp::cases() {
  Random random(23);
  std::vector<Case> all;
  const auto add = [&](int qubits, size_t shots, int rounds, double strength, Layout layout) {
    all.push_back(caseOf(fmt::format("n{}_shots{}_rounds{}", qubits, shots, rounds),
                         randomProgram(qubits, rounds, strength, random), shots,
                         shots % 2 == 0 ? fmt::format("Z0 + 0.5 X{0},Y{0} - 2", qubits - 1) : "",
                         layout));
  };
  for (const int qubits : {1, 2, 3, 5, 7}) {
    add(qubits, 200, 0, 0.02, Layout::kRowMajor);
    add(qubits, 101, 3, 0.3, Layout::kStrided);
  }
  add(2, 0, 1, 0.1, Layout::kRowMajor);
  add(4, 1, 1, 0.1, Layout::kRowMajor);
  // So many that each of a GPU's blocks has more shots than threads.
  add(1, 100000, 1, 0.05, Layout::kRowMajor);
  // A whole tile on the GPU, then several, and then several on the CPU too.
  add(10, 24, 2, 0.05, Layout::kPadded);
  add(12, 6, 1, 0.05, Layout::kRowMajor);
  add(13, 4, 1, 0.1, Layout::kRowMajor);
  add(16, 2, 1, 0.1, Layout::kRowMajor);
  all.push_back(caseOf("classical", parseQasm(kClassical), 3000, ""));
  return all;
}

}  // namespace paddle
