#include "paddle_like/simulator/SharedJob.h"

#include <algorithm>
#include <cmath>

#include "paddle/function/circuit/Match.h"
#include "paddle/function/measure/SampleTree.h"
#include "paddle/math/base/Fail.h"

namespace paddle {
namespace {

// Pairs of a bit string and a number.
template <class Pairs>
void sharePairs(const Team& team, Pairs& pairs) {
  using Number = typename Pairs::value_type::second_type;
  std::string strings;
  std::vector<Number> numbers;
  for (const auto& [bits, number] : pairs) {
    strings += bits + ',';
    numbers.push_back(number);
  }
  strings = team.broadcast(strings);
  pairs.clear();
  size_t start = 0;
  for (const Number number : team.broadcast(numbers)) {
    const size_t end = strings.find(',', start);
    pairs.insert(pairs.end(), {strings.substr(start, end - start), number});
    start = end + 1;
  }
}

}  // namespace

void requireSameJob(const Team& team, const Program& program, const SimulatorOptions& options) {
  uint64_t key = 0;
  const auto mix = [&](const auto&... values) {
    ((key = mixKey(key, std::hash<std::decay_t<decltype(values)>>()(values))), ...);
  };
  mix(program.qubits, program.clbits, program.dynamic, options.precision, options.shots,
      options.top, options.observables, options.keepState, options.stateFile.empty(),
      options.method, program.noisy);
  for (const auto& [name, value] : options.parameters) mix(name, value);
  for (const auto* list : {&program.instructions, &program.finalMeasurements}) {
    for (const Instruction& step : *list)
      mix(step.kind, step.operand, step.qubit, step.target, step.inverted);
  }
  for (const ClassicalRegister& bits : program.registers) mix(bits.first, bits.size);
  const auto mixFormula = [&](const Formula& formula) {
    // A real constant may differ in its last bits, like an angle.
    for (const FormulaOp& op : formula.ops())
      mix(op.kind, op.size, op.size == 64 && op.value >> 52 != 0 ? 0 : op.value);
  };
  for (const Formula& condition : program.conditions) mixFormula(condition);
  for (const Assignment& assignment : program.assignments) {
    mix(assignment.first);
    mixFormula(assignment.offset);
    mixFormula(assignment.value);
  }
  // Two processors may differ in the last bits of a sine, so numbers are not hashed. They are added
  // with random weights, and the sums must agree to within rounding.
  long double sum = 0;
  long double squares = 0;
  uint64_t count = 0;
  const auto add = [&](long double number) {
    sum += number * (1 + 0x1p-64L * mixKey(0, ++count));
    squares += number * number;
  };
  const auto addAngle = [&](const Angle& angle) {
    add(angle.number());
    for (const AngleOp& op : angle.ops()) {
      mix(op.kind, op.parameter);
      add(op.number);
    }
  };
  for (const Circuit& circuit : program.circuits) {
    for (const CircuitGate& gate : circuit.gates()) {
      mix(gate.action.index(), gate.controls);
      for (const int target : gate.targets) mix(target);
      match(
          gate.action,
          [&](const MatrixGate& matrix) {
            for (const complex128 entry : matrix.entries) {
              mix(entry == 0.0);
              add(entry.real());
              add(entry.imag());
            }
          },
          [&](const PhaseGate& phase) { addAngle(phase.angle); },
          [&](const RotationGate& rotation) { addAngle(rotation.angle); },
          [&](const EvolutionGate& evolution) {
            addAngle(evolution.time);
            for (const PauliTerm& term : evolution.hamiltonian) {
              mix(term.flips, term.signs);
              add(term.weight);
            }
          },
          [&](const PauliRotationGate& rotation) {
            mix(rotation.flips, rotation.signs);
            addAngle(rotation.angle);
          },
          [&](const Channel& channel) { add(channel.sure()); });
    }
  }
  for (const Misread& misread : program.misreads) {
    for (const double probability : misread.probabilities) add(probability);
  }
  const std::vector<uint64_t> keys = team.gather(key);
  const std::vector<double> sums = team.gather(static_cast<double>(sum));
  const double slack =
      1e-15 * std::abs(sums[0]) + 1e-13 * team.gather(static_cast<double>(std::sqrt(squares)))[0];
  for (int rank = 1; rank < team.size(); ++rank) {
    if (keys[rank] != keys[0] || std::abs(sums[rank] - sums[0]) > slack)
      fail("rank {} has another circuit or other options than rank 0", rank);
  }
}

void shareResult(const Team& team, SimulationResult& result) {
  result.qubits = team.gather(result.qubits)[0];
  result.clbits = team.gather(result.clbits)[0];
  result.place = team.gather(result.place)[0];
  result.seed = team.gather(result.seed)[0];
  result.seconds = team.gather(result.seconds)[0];
  result.expectations = team.broadcast(result.expectations);
  result.errors = team.broadcast(result.errors);
  sharePairs(team, result.counts);
  sharePairs(team, result.top);
}

}  // namespace paddle
