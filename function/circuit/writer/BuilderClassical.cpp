// ProgramBuilder's memory, measurements and jumps.
#include <utility>

#include "paddle/function/circuit/FormulaEvaluation.h"
#include "paddle/function/circuit/writer/ProgramBuilder.h"
#include "paddle/math/base/Fail.h"

namespace paddle {

size_t ProgramBuilder::addVariable(size_t size) {
  constexpr size_t kMaxMemoryBits = size_t{1} << 26;
  if (size > kMaxMemoryBits - memoryBits_)
    fail("the classical variables need more than {} bits, which is the limit", kMaxMemoryBits);
  out_.memory.resize(wordsFor(memoryBits_ + size));
  return std::exchange(memoryBits_, memoryBits_ + size);
}

size_t ProgramBuilder::addRegister(size_t size) {
  show({"", addVariable(size), size});
  return out_.registers.back().first;
}

void ProgramBuilder::show(const ClassicalRegister& bits, bool isOutput) {
  checkBits(bits.first, bits.size);
  out_.registers.push_back(bits);
  out_.clbits += bits.size;
  out_.hasOutputs = out_.hasOutputs || isOutput;
}

void ProgramBuilder::checkBits(size_t first, size_t size) const {
  if (!liesWithin(first, size, memoryBits_)) fail("there is no classical bit {}", first + size - 1);
}

void ProgramBuilder::checkReads(const Formula& formula) const {
  for (const FormulaOp& op : formula.ops()) {
    if (op.kind == FormulaOp::kBits) checkBits(op.value, op.size);
    if (op.kind == FormulaOp::kLoad) checkBits(op.value, op.span);
  }
}

void ProgramBuilder::preset(size_t first, const BitWords& value, size_t size) {
  checkBits(first, size);
  copyBits(value, 0, size, out_.memory, first);
}

void ProgramBuilder::assign(Assignment assignment) {
  checkBits(assignment.first, assignment.span);
  checkReads(assignment.offset);
  checkReads(assignment.value);
  append({Instruction::kAssign, out_.assignments.size()});
  out_.assignments.push_back(std::move(assignment));
}

Angle ProgramBuilder::computeAngle(const Formula& real) {
  const size_t first = addVariable(64);
  assign({first, 64, Formula(), real});
  out_.computedAngles.push_back(first);
  return Angle::parameter(
      static_cast<int>(out_.parameters.size() + out_.computedAngles.size() - 1));
}

void ProgramBuilder::measure(size_t qubit, std::optional<size_t> clbit, bool inverted,
                             const std::string& name) {
  checkQubit(qubit);
  const size_t place = clbit ? *clbit : addVariable(1);
  checkBits(place, 1);
  addErrors(name, {qubit});
  append({Instruction::kMeasure, place, static_cast<int>(qubit), 0, inverted});
  const auto readout = out_.noise ? out_.noise->readoutOf(qubit) : std::nullopt;
  if (!readout) return;
  matched_ = true;
  // Inverting both the true and the recorded bit reverses the table.
  misread({{place},
           inverted ? std::vector(readout->rbegin(), readout->rend())
                    : std::vector(readout->begin(), readout->end())});
}

void ProgramBuilder::reset(size_t qubit) {
  checkQubit(qubit);
  append({Instruction::kReset, 0, static_cast<int>(qubit)});
}

size_t ProgramBuilder::jump() {
  ++openJumps_;
  return append({Instruction::kJump});
}

size_t ProgramBuilder::jumpUnless(Formula condition) {
  checkReads(condition);
  const size_t at = jump();
  out_.instructions[at] = {Instruction::kJumpUnless, out_.conditions.size()};
  out_.conditions.push_back(std::move(condition));
  return at;
}

void ProgramBuilder::land(size_t jump) {
  closeGates();
  out_.instructions.at(jump).target = out_.instructions.size();
  --openJumps_;
}

size_t ProgramBuilder::startLoop() {
  closeGates();
  ++openJumps_;
  return out_.instructions.size();
}

void ProgramBuilder::endLoop(size_t start, const std::string& place) {
  if (start > out_.instructions.size()) fail("a loop ends before it starts");
  append({Instruction::kLoop, out_.messages.size(), 0, start});
  out_.messages.push_back(fmt::format("{}: a shot's loops have passed the limit of {} turns", place,
                                      Instruction::kMaxTurns));
  --openJumps_;
}

void ProgramBuilder::require(const Formula& condition, std::string message) {
  if (condition.isConstant() && condition.holds()) return;
  const size_t skip = jumpUnless(condition.then({FormulaOp::kNot, 1}));
  append({Instruction::kFail, out_.messages.size()});
  out_.messages.push_back(std::move(message));
  land(skip);
}

}  // namespace paddle
