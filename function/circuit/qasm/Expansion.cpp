#include "paddle/function/circuit/qasm/Expansion.h"

#include <fmt/format.h>

#include <algorithm>

namespace paddle::qasm {

void Expansion::count(const Token& word, const GateDefinition* gate, size_t repeats) {
  constexpr double kMaxWork = 2e7;
  // Measured from reading a file to the end of its run.
  constexpr double kBytesEach = 430;
  const auto times = static_cast<double>(repeats);
  work_ += times * (gate != nullptr ? gate->work : 1);
  kept_ += times * (gate != nullptr ? std::max(gate->leaves, 1.0) : 1);
  if (work_ > kMaxWork)
    word.refuse(fmt::format("the file expands to more than {:.0f} operations", kMaxWork));
  if (kept_ * kBytesEach > static_cast<double>(freeBytes_)) {
    word.refuse(fmt::format(
        "the {:.0f} operations so far need about {:.0f} bytes, but the host has {} available",
        kept_, kept_ * kBytesEach, freeBytes_));
  }
}

void Expansion::add(Call call, size_t repeats) {
  if (call.gate->standard != nullptr && repeats == 1) return expand(call);
  held_.push_back(std::move(call));
}

void Expansion::finish() {
  for (; !held_.empty(); held_.pop_front()) expand(held_.front());
}

void Expansion::expand(const Call& call) {
  const size_t first = out_.gates.size();
  call.word.locate([&] { call.gate->expand(call.qubits, call.angles, out_.gates); });
  out_.instructions[call.instruction] = {Instruction::kGates, first, 0, out_.gates.size()};
}

}  // namespace paddle::qasm
