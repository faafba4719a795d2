#include "paddle/function/circuit/writer/Listing.h"

#include <algorithm>
#include <set>
#include <utility>

#include "paddle/function/circuit/GateAlgebra.h"
#include "paddle/math/base/Bits.h"

namespace paddle {

namespace {

bool isJump(const Instruction& instruction) { return instruction.kind >= Instruction::kJumpUnless; }

// The memory's bits that an instruction which stays in its place reads or writes.
class Pins {
 public:
  explicit Pins(size_t bits) : pinned_(bits) {}

  bool hasAny(size_t first, size_t size) const {
    const auto start = pinned_.begin() + static_cast<ptrdiff_t>(first);
    return std::count(start, start + static_cast<ptrdiff_t>(size), true) > 0;
  }

  void add(size_t first, size_t size) {
    // Many conditions may read one long register.
    if (size > 64 && !longRuns_.emplace(first, size).second) return;
    std::fill_n(pinned_.begin() + static_cast<ptrdiff_t>(first), size, true);
  }

 private:
  std::vector<bool> pinned_;
  std::set<std::pair<size_t, size_t>> longRuns_;
};

class Arranger {
 public:
  explicit Arranger(Listing listing)
      : in_(std::move(listing)),
        guarded_(in_.instructions.size()),
        left_(in_.instructions.size()),
        deadGate_(in_.gates.size()) {
    std::vector<bool> looped(in_.instructions.size());
    size_t loopStart = in_.instructions.size();
    for (size_t at = in_.instructions.size(); at-- > 0;) {
      if (in_.instructions[at].kind == Instruction::kLoop)
        loopStart = std::min(loopStart, in_.instructions[at].target);
      looped[at] = at >= loopStart;
    }
    size_t guardedUntil = 0;
    uint64_t used = in_.start ? maskOf(in_.start->qubits) : 0;
    for (size_t at = 0; at < in_.instructions.size(); ++at) {
      const Instruction& instruction = in_.instructions[at];
      guarded_[at] = at < guardedUntil || looped[at];
      if (isJump(instruction)) guardedUntil = std::max(guardedUntil, instruction.target);
      forEachGate(instruction, [&](size_t gate) { used |= qubitsOf(in_.gates[gate]); });
      // A qubit that nothing has touched is 0 already.
      if (instruction.kind == Instruction::kReset)
        left_[at] = !looped[at] && !hasBit(used, instruction.qubit);
    }
  }

  Program run(const Reading& reading) {
    Program program;
    program.resetsFirst = std::find(left_.begin(), left_.end(), true) != left_.end();
    program.dynamic = !findFinalMeasurements(false);
    if (program.dynamic) program.midCircuit = midCircuit_;
    // Without classical bits, shots read every qubit.
    if (program.dynamic && in_.clbits > 0 && !reading.needsState && reading.observed.empty()) {
      findFinalMeasurements(true);
      in_.onlyObserved.emplace();
    }
    program.circuits.clear();
    program.instructions.clear();
    Circuit empty(in_.qubits);
    for (const std::string& name : in_.parameters) empty.addParameter(name);
    for (size_t count = in_.computedAngles.size(); count > 0; --count) empty.addParameter("");
    join(empty, program);
    program.noisy = in_.noise != nullptr || !in_.misreads.empty() ||
                    std::any_of(program.circuits.begin(), program.circuits.end(), hasChannel);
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

  // Calls `visit(first, size)` for the bits that an instruction reads or writes.
  template <class Visit>
  void forEachRun(const Instruction& instruction, const Visit& visit) const {
    const auto reads = [&](const Formula& formula) {
      for (const FormulaOp& op : formula.ops()) {
        if (op.kind == FormulaOp::kBits) visit(op.value, op.size);
        if (op.kind == FormulaOp::kLoad) visit(op.value, op.span);
      }
    };
    if (instruction.kind == Instruction::kMeasure) visit(instruction.operand, 1);
    if (instruction.kind == Instruction::kJumpUnless) reads(in_.conditions[instruction.operand]);
    if (instruction.kind == Instruction::kMisread) {
      for (const size_t place : in_.misreads[instruction.operand].bits) visit(place, 1);
    }
    if (instruction.kind == Instruction::kAssign) {
      const Assignment& assignment = in_.assignments[instruction.operand];
      visit(assignment.first, assignment.span);
      reads(assignment.offset);
      reads(assignment.value);
    }
  }

  // Goes backwards, and returns whether only gates remain. Dropping what no measurement depends on
  // makes more measurements final, such as the one in Cirq's "x, measure, x".
  bool findFinalMeasurements(bool dropDead) {
    uint64_t changed = 0;
    uint64_t live = dropDead ? 0 : ~uint64_t{0};
    Pins pins(64 * in_.memory.size());
    // Gates read these.
    for (const size_t first : in_.computedAngles) pins.add(first, 64);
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
      if (instruction.kind == Instruction::kGates) continue;
      const bool measures = instruction.kind == Instruction::kMeasure;
      if (measures) live |= qubit;
      if (instruction.kind == Instruction::kLoop) live = ~uint64_t{0};
      if (instruction.kind == Instruction::kReset) {
        left_[at] = left_[at] || (live & qubit) == 0;
      } else if (instruction.kind < Instruction::kFail) {
        bool movable = !guarded_[at] && !(measures && (changed & qubit) != 0);
        forEachRun(instruction, [&](size_t first, size_t size) {
          movable = movable && !pins.hasAny(first, size);
        });
        left_[at] = movable;
      }
      if (left_[at]) continue;
      onlyGates = false;
      forEachRun(instruction, [&](size_t first, size_t size) { pins.add(first, size); });
      if (!measures && instruction.kind != Instruction::kReset) continue;
      changed |= qubit;
      midCircuit_ = instruction;
    }
    return onlyGates;
  }

  void join(const Circuit& empty, Program& program) {
    std::vector<bool> landing(in_.instructions.size() + 1);
    std::vector<size_t> newIndex(in_.instructions.size() + 1);
    for (const Instruction& instruction : in_.instructions) {
      if (isJump(instruction)) landing[instruction.target] = true;
    }
    bool open = false;
    for (size_t at = 0; at < in_.instructions.size(); ++at) {
      const Instruction& instruction = in_.instructions[at];
      newIndex[at] = program.instructions.size();
      open = open && !landing[at];
      if (left_[at]) {
        if (instruction.kind != Instruction::kReset)
          program.finalMeasurements.push_back(instruction);
      } else if (instruction.kind != Instruction::kGates) {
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

Program arrange(Listing listing, const Reading& reading) {
  return Arranger(std::move(listing)).run(reading);
}

}  // namespace paddle
