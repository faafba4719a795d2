#include "paddle/function/circuit/Listing.h"

#include <algorithm>
#include <utility>

#include "paddle/math/Bits.h"

namespace paddle {

namespace {

uint64_t qubitsOf(const CircuitGate& gate) { return maskOf(gate.targets) | gate.controls; }

bool isJump(const Instruction& instruction) { return instruction.kind >= Instruction::kJumpUnless; }

class Arranger {
 public:
  explicit Arranger(Listing listing)
      : in_(std::move(listing)),
        guarded_(in_.instructions.size()),
        left_(in_.instructions.size()),
        deadGate_(in_.gates.size()) {
    size_t guardedUntil = 0;
    uint64_t used = in_.start ? maskOf(in_.start->qubits) : 0;
    for (size_t at = 0; at < in_.instructions.size(); ++at) {
      const Instruction& instruction = in_.instructions[at];
      guarded_[at] = at < guardedUntil;
      if (isJump(instruction)) guardedUntil = std::max(guardedUntil, instruction.target);
      forEachGate(instruction, [&](size_t gate) { used |= qubitsOf(in_.gates[gate]); });
      // A qubit that nothing has touched is 0 already.
      if (instruction.kind == Instruction::kReset) left_[at] = !hasBit(used, instruction.qubit);
    }
  }

  Program run() {
    Program program;
    program.resetsFirst = std::find(left_.begin(), left_.end(), true) != left_.end();
    program.dynamic = !findFinalMeasurements(false);
    if (program.dynamic) program.midCircuit = midCircuit_;
    // Without classical bits, shots read every qubit.
    if (program.dynamic && in_.clbits > 0) findFinalMeasurements(true);
    program.circuits.clear();
    program.instructions.clear();
    Circuit empty(in_.qubits);
    for (const std::string& name : in_.parameters) empty.addParameter(name);
    join(empty, program);
    if (!program.dynamic && program.circuits.empty()) {
      program.circuits = {empty};
      program.instructions.resize(1);
    }
    static_cast<Declarations&>(program) = std::move(in_);
    return program;
  }

 private:
  template <class Visit>
  static void forEachGate(const Instruction& instruction, const Visit& visit) {
    if (instruction.kind != Instruction::kGates) return;
    for (size_t gate = instruction.target; gate-- > instruction.operand;) visit(gate);
  }

  // Goes backwards, and returns whether only gates remain. Dropping what no measurement depends on
  // makes more measurements final, such as the one in Cirq's "x, measure, x".
  bool findFinalMeasurements(bool dropDead) {
    uint64_t changed = 0;
    uint64_t live = dropDead ? 0 : ~uint64_t{0};
    std::vector<bool> pinned(in_.clbits);
    std::vector<size_t> pinnedRun(in_.clbits + 1);
    bool onlyGates = true;
    for (size_t at = in_.instructions.size(); at-- > 0;) {
      const Instruction& instruction = in_.instructions[at];
      const uint64_t qubit = bit(instruction.qubit);
      forEachGate(instruction, [&](size_t gate) {
        const uint64_t qubits = qubitsOf(in_.gates[gate]);
        deadGate_[gate] = dropDead && (qubits & live) == 0;
        if (deadGate_[gate]) return;
        live |= qubits;
        changed |= qubits;
      });
      if (instruction.kind == Instruction::kMeasure) {
        live |= qubit;
        left_[at] = !guarded_[at] && (changed & qubit) == 0 && !pinned[instruction.operand];
        if (!left_[at]) pinned[instruction.operand] = true;
      } else if (instruction.kind == Instruction::kReset) {
        left_[at] = left_[at] || (live & qubit) == 0;
      } else if (instruction.kind == Instruction::kJumpUnless) {
        for (const Condition::Op& read : in_.conditions[instruction.operand].ops) {
          if (read.kind != Condition::Op::kBits || pinnedRun[read.first] >= read.size) continue;
          std::fill_n(pinned.begin() + static_cast<ptrdiff_t>(read.first), read.size, true);
          pinnedRun[read.first] = read.size;
        }
      }
      if (left_[at] || instruction.kind == Instruction::kGates) continue;
      onlyGates = false;
      if (isJump(instruction)) continue;
      changed |= qubit;
      midCircuit_ = instruction;
    }
    return onlyGates;
  }

  void join(const Circuit& empty, Program& program) {
    std::vector<bool> landing(in_.instructions.size() + 1);
    std::vector<size_t> newIndex(in_.instructions.size() + 1);
    bool open = false;
    for (size_t at = 0; at < in_.instructions.size(); ++at) {
      const Instruction& instruction = in_.instructions[at];
      newIndex[at] = program.instructions.size();
      open = open && !landing[at];
      if (left_[at]) {
        if (instruction.kind == Instruction::kMeasure)
          program.finalMeasurements.push_back(instruction);
      } else if (instruction.kind != Instruction::kGates) {
        if (isJump(instruction)) landing[instruction.target] = true;
        program.instructions.push_back(instruction);
        open = false;
      } else {
        for (size_t gate = instruction.operand; gate < instruction.target; ++gate) {
          if (deadGate_[gate]) continue;
          if (!std::exchange(open, true)) {
            program.instructions.push_back({Instruction::kGates, program.circuits.size()});
            program.circuits.push_back(empty);
            program.circuits.back().reserve(program.dynamic ? 0 : in_.gates.size());
          }
          program.circuits.back().add(std::move(in_.gates[gate]));
        }
      }
    }
    newIndex.back() = program.instructions.size();
    for (Instruction& instruction : program.instructions) {
      if (isJump(instruction)) instruction.target = newIndex[instruction.target];
    }
  }

  Listing in_;
  /// For each instruction: whether it runs only under a condition, and whether it is left out.
  std::vector<bool> guarded_;
  std::vector<bool> left_;
  std::vector<bool> deadGate_;
  std::optional<Instruction> midCircuit_;
};

}  // namespace

Program arrange(Listing listing) { return Arranger(std::move(listing)).run(); }

}  // namespace paddle
