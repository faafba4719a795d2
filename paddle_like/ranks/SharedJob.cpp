#include "paddle_like/ranks/SharedJob.h"

#include <algorithm>
#include <cmath>

#include "paddle/function/measure/SampleTree.h"
#include "paddle/math/Fail.h"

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
      options.top, options.observables, options.keepState, options.stateFile.empty());
  for (const auto& [name, value] : options.parameters) mix(name, value);
  for (const auto* list : {&program.instructions, &program.finalMeasurements}) {
    for (const Instruction& step : *list)
      mix(step.kind, step.operand, step.qubit, step.target, step.inverted);
  }
  for (const ClassicalRegister& bits : program.registers) mix(bits.first, bits.size);
  for (const Condition& condition : program.conditions) {
    for (const Condition::Op& op : condition.ops) mix(op.kind, op.first, op.size, op.number);
  }
  for (const Circuit& circuit : program.circuits) {
    for (const CircuitGate& gate : circuit.gates()) {
      mix(gate.kind, gate.controls, static_cast<float>(gate.angle.number()));
      for (const AngleOp& op : gate.angle.ops())
        mix(op.kind, op.parameter, static_cast<float>(op.number));
      for (const int target : gate.targets) mix(target);
      // Two processors may differ in the last bits of a sine.
      for (const complex128 entry : gate.matrix)
        mix(entry == 0.0, std::round(1024 * entry.real()), std::round(1024 * entry.imag()));
    }
  }
  const std::vector<uint64_t> keys = team.gather(key);
  const auto other =
      std::find_if(keys.begin(), keys.end(), [&](uint64_t own) { return own != keys[0]; });
  if (other != keys.end())
    fail("rank {} has another circuit or other options than rank 0", other - keys.begin());
}

void shareResult(const Team& team, SimulationResult& result) {
  result.qubits = team.gather(result.qubits)[0];
  result.clbits = team.gather(result.clbits)[0];
  result.place = team.gather(result.place)[0];
  result.seed = team.gather(result.seed)[0];
  result.seconds = team.gather(result.seconds)[0];
  result.expectations = team.broadcast(result.expectations);
  sharePairs(team, result.counts);
  sharePairs(team, result.top);
}

}  // namespace paddle
