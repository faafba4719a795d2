#include "paddle/function/circuit/qasm/Expansion.h"

#include "paddle/math/Fail.h"

namespace paddle::qasm {

void Expansion::count(const Token& word, const GateDefinition* gate, size_t repeats) {
  constexpr double kMaxWork = 2e7;
  work_ += static_cast<double>(repeats) * (gate != nullptr ? gate->work : 1);
  if (work_ > kMaxWork)
    word.refuse(fmt::format("the file expands to more than {:.0f} operations", kMaxWork));
}

void Expansion::add(Call call, size_t repeats) {
  if (call.gate->standard != nullptr && repeats == 1) return expand(call);
  held_.push_back(std::move(call));
}

void Expansion::finish() {
  for (; !held_.empty(); held_.pop_front()) expand(held_.front());
}

void Expansion::expand(const Call& call) {
  std::vector<CircuitGate>& gates = out_.gates;
  const size_t first = gates.size();
  const auto visit = [&](const GateDefinition& gate, const std::vector<int>& qubits,
                         const std::vector<Angle>& angles) {
    // An angle can grow at each level of a definition, which `count` cannot foresee.
    constexpr size_t kMaxAngleOps = 100000000;
    for (const Angle& angle : angles) angleOps_ += angle.ops().size();
    if (angleOps_ > kMaxAngleOps)
      fail("the file's angles expand to more than {} operations", kMaxAngleOps);
    if (gate.standard != nullptr) gate.standard->expand(qubits, angles, 0, gates);
  };
  call.word.locate([&] { call.gate->expand(call.qubits, *call.angles, visit); });
  out_.instructions[call.instruction] = {Instruction::kGates, first, 0, gates.size()};
}

}  // namespace paddle::qasm
