// The definition of RunShots: each shot alone, gate by gate, with every operator's probability.
#include <numeric>

#include "paddle/function/circuit/ops/ReferenceGates.h"
#include "paddle/function/circuit/shots/ShotsOp.h"

namespace paddle {
namespace {

double normOf(const Amplitudes& state) {
  return std::accumulate(state.begin(), state.end(), 0.0,
                         [](double sum, complex128 z) { return sum + std::norm(z); });
}

struct Shot {
  const Program& program;
  uint64_t stream;
  Amplitudes state;
  BitWords memory;
  uint64_t draws = 0;

  int pick(const std::vector<double>& weights) {
    return pickFrom(weights.data(), static_cast<int>(weights.size()), drawFrom(stream, draws++));
  }

  int applyOneOf(const std::vector<Channel::Matrix>& operators, const std::vector<int>& qubits) {
    std::vector<Amplitudes> results;
    std::vector<double> weights;
    for (const Channel::Matrix& matrix : operators) {
      applyReferenceGate({qubits, 0, MatrixGate{matrix}}, {}, program.qubits,
                         results.emplace_back(state));
      weights.push_back(normOf(results.back()));
    }
    const int outcome = pick(weights);
    state = results[outcome];
    for (complex128& amplitude : state) amplitude /= std::sqrt(weights[outcome]);
    return outcome;
  }

  void apply(const Circuit& circuit) {
    for (const CircuitGate& gate : circuit.gates()) {
      if (const auto* channel = std::get_if<Channel>(&gate.action)) {
        applyOneOf(channel->operators(), gate.targets);
      } else {
        applyReferenceGate(gate, {}, program.qubits, state);
      }
    }
  }

  int32_t run() {
    int turns = 0;
    for (size_t next = 0; next < program.instructions.size();) {
      const Instruction& now = program.instructions[next++];
      switch (now.kind) {
        case Instruction::kGates:
          apply(program.circuits[now.operand]);
          break;
        case Instruction::kMeasure:
          writeBits(memory.data(), now.operand, 1,
                    applyOneOf({{1, 0, 0, 0}, {0, 0, 0, 1}}, {now.qubit}) ^ (now.inverted ? 1 : 0));
          break;
        case Instruction::kReset:
          applyOneOf({{1, 0, 0, 0}, {0, 1, 0, 0}}, {now.qubit});
          break;
        case Instruction::kAssign:
          carryOut(program.assignments[now.operand], memory);
          break;
        case Instruction::kMisread: {
          const Misread& misread = program.misreads[now.operand];
          record(misread, pick(rowOf(misread, memory)), memory);
          break;
        }
        case Instruction::kJumpUnless:
          if (!program.conditions[now.operand].holds(memory)) next = now.target;
          break;
        case Instruction::kJump:
          next = now.target;
          break;
        case Instruction::kLoop:
          next = now.target;
          if (++turns <= Instruction::kMaxTurns) break;
          [[fallthrough]];
        case Instruction::kFail:
          return static_cast<int32_t>(now.operand) + 1;
      }
    }
    return 0;
  }
};

}  // namespace

void ShotsOp::reference(const ShotsProblem& problem) {
  const ShotProgram& own = *problem.own;
  const Program& program = own.program;
  const CircuitGate everywhere{listBits(lowBits(program.qubits))};
  BitWords bits(problem.bits->size());
  std::vector<double> values(problem.values->size());
  int32_t failure = 0;
  for (size_t number = 0; number < static_cast<size_t>(problem.shots); ++number) {
    Shot shot{program, streamOf(problem.seed, problem.firstShot + number),
              Amplitudes(bit(program.qubits)), program.memory};
    shot.state[0] = 1;
    failure = shot.run();
    if (failure != 0) break;
    for (const PauliTerm& term : own.terms) {
      const Amplitudes product = timesHamiltonian(everywhere, {term}, shot.state);
      complex128 sum = 0;
      for (size_t at = 0; at < product.size(); ++at) sum += std::conj(shot.state[at]) * product[at];
      values[number * own.observables() + term.observable] += sum.real() / normOf(shot.state);
    }
    std::vector<double> weights;
    for (const complex128 amplitude : shot.state) weights.push_back(std::norm(amplitude));
    const int index = shot.pick(weights);
    readOut(program, index, shot.stream, shot.draws, shot.memory);
    std::copy(shot.memory.begin(), shot.memory.end(), bits.data() + number * shot.memory.size());
  }
  ShotJob results{};
  results.bits = bits.data();
  results.values = values.data();
  problem.deliver(results, &failure);
}

}  // namespace paddle
