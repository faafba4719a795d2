#include "paddle/function/circuit/qasm/Expansion.h"

#include <algorithm>

#include "paddle/math/Fail.h"

namespace paddle::qasm {

void Expansion::count(const Token& word, const GateDefinition* gate, size_t repeats) {
  constexpr double kMaxWork = 2e7;
  const auto times = static_cast<double>(repeats);
  work_ += times * (gate != nullptr ? gate->work : 1);
  if (work_ > kMaxWork)
    word.refuse(fmt::format("the file expands to more than {:.0f} operations", kMaxWork));
  word.locate([&] { keep(times * (gate != nullptr ? std::max(gate->parts, 1.0) : 1), 0); });
}

void Expansion::add(Call call, size_t repeats) {
  if (call.gate->standard != nullptr && repeats == 1) return expand(call);
  if (held_.empty() || held_.back().angles != call.angles) {
    for (const Angle& angle : *call.angles)
      call.word.locate([&] { keep(0, std::max<size_t>(angle.ops().size(), 1)); });
  }
  held_.push_back(std::move(call));
}

void Expansion::finish() {
  for (; !held_.empty(); held_.pop_front()) expand(held_.front());
}

void Expansion::keep(double operations, size_t angleOps) {
  // Measured from reading a file to the end of its run.
  constexpr double kBytesEach = 430;
  constexpr double kBytesEachAngleOp = 4 * sizeof(AngleOp);
  bytes_ += operations * kBytesEach + static_cast<double>(angleOps) * kBytesEachAngleOp;
  if (bytes_ > static_cast<double>(freeBytes_)) {
    fail(
        "the operations so far need about {:.0f} bytes with their angles, but the host has {} "
        "available",
        bytes_, freeBytes_);
  }
}

void Expansion::expand(const Call& call) {
  std::vector<CircuitGate>& gates = out_.gates;
  const size_t first = gates.size();
  // What parameters add to a gate shows only now.
  const auto write = [&](const GateDefinition& gate, const auto& qubits, const auto& angles) {
    const size_t before = gates.size();
    gate.standard->expand(qubits, angles, 0, gates);
    size_t angleOps = 0;
    for (size_t at = before; at < gates.size(); ++at) angleOps += gates[at].angle.ops().size();
    keep(std::max(static_cast<double>(gates.size() - before) - gate.parts, 0.0), angleOps);
  };
  // Each level of a definition copies its angles, which its work counted only as they are written.
  const auto pass = [&](const Angle& angle) {
    constexpr size_t kLong = 32;
    if (angle.ops().size() > kLong) keep(0, angle.ops().size());
  };
  call.word.locate([&] { call.gate->expand(call.qubits, *call.angles, write, pass); });
  out_.instructions[call.instruction] = {Instruction::kGates, first, 0, gates.size()};
}

}  // namespace paddle::qasm
