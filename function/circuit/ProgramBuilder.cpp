#include "paddle/function/circuit/ProgramBuilder.h"

#include <algorithm>
#include <climits>
#include <utility>

#include "paddle/function/circuit/GateAlgebra.h"
#include "paddle/math/Arithmetic.h"
#include "paddle/math/Bits.h"
#include "paddle/math/Fail.h"

namespace paddle {
namespace {

// Apart from where the row and the column both have a bit of `unless`.
bool isIdentity(const std::vector<complex128>& matrix, size_t side, uint64_t unless = 0) {
  for (size_t at = 0; at < matrix.size(); ++at) {
    const size_t row = at / side;
    const size_t column = at % side;
    if ((row & column & unless) == 0 && matrix[at] != (row == column ? 1.0 : 0.0)) return false;
  }
  return true;
}

CircuitGate withControlsExtracted(std::vector<complex128> matrix, std::vector<int> targets,
                                  uint64_t controls) {
  for (auto target = static_cast<int>(targets.size()); target-- > 0;) {
    const size_t side = bit(static_cast<int>(targets.size()));
    if (side == 2 || !isIdentity(matrix, side, bit(target))) continue;
    std::vector<complex128> rest;
    for (size_t at = 0; at < matrix.size(); ++at) {
      if (hasBit(at / side & at, target)) rest.push_back(matrix[at]);
    }
    matrix = std::move(rest);
    controls |= bit(targets[target]);
    targets.erase(targets.begin() + target);
  }
  return {std::move(targets), controls, MatrixGate{std::move(matrix)}};
}

}  // namespace

Angle ProgramBuilder::addParameter(const std::string& name) {
  out_.parameters.push_back(name);
  return Angle::parameter(static_cast<int>(out_.parameters.size() - 1));
}

size_t ProgramBuilder::addRegister(size_t size) {
  out_.registers.push_back({"", out_.clbits, size});
  return std::exchange(out_.clbits, out_.clbits + size);
}

void ProgramBuilder::checkQubit(size_t qubit) const {
  if (qubit >= std::min<size_t>(declared_, INT_MAX))
    fail("qubit {} is out of range for a circuit of {} qubits", qubit, declared_);
}

int ProgramBuilder::wireOf(size_t qubit) {
  checkQubit(qubit);
  const int wire = wires_.try_emplace(qubit, wires_.size()).first->second;
  if (wire >= Circuit::kMaxQubits)
    fail("gates act on more than {} qubits, which is the limit", Circuit::kMaxQubits);
  return wire;
}

std::vector<int> ProgramBuilder::wiresOf(const Qubits& qubits) {
  std::vector<int> wires;
  wires.reserve(qubits.size());
  uint64_t taken = controls_;
  for (const size_t qubit : qubits) {
    wires.push_back(wireOf(qubit));
    if (hasBit(taken, wires.back())) fail("qubit {} is repeated in a gate", qubit);
    taken |= bit(wires.back());
  }
  return wires;
}

void ProgramBuilder::requireRoom(double gates) const {
  constexpr double kMaxGates = 2e7;
  if (static_cast<double>(out_.gates.size()) + gates > kMaxGates)
    fail("the circuit expands to more than {:.0f} operations", kMaxGates);
}

void ProgramBuilder::setControls(const Qubits& controls) {
  controls_ = 0;
  controls_ = maskOf(wiresOf(controls));
}

void ProgramBuilder::add(const StandardGate& gate, const Qubits& qubits,
                         const std::vector<Angle>& angles) {
  gate.checkCounts(qubits.size(), angles.size());
  for (const Angle& angle : angles) {
    if (!std::isfinite(angle.number()))
      fail("an angle of {} is {}, not a finite number", gate.name, angle.number());
  }
  if (std::string_view(gate.name) == "id") return;  // so that its qubit stays idle
  requireRoom(1);
  gate.expand(wiresOf(qubits), angles, controls_, out_.gates);
}

void ProgramBuilder::addMatrix(std::vector<complex128> matrix, const Qubits& targets) {
  if (!std::all_of(matrix.begin(), matrix.end(), isFinite))
    fail("a gate's matrix has an entry that is not finite");
  if (std::ldexp(1, 2 * static_cast<int>(targets.size())) != static_cast<double>(matrix.size()))
    fail("a gate on {} qubits has a matrix of {} numbers", targets.size(), matrix.size());
  if (isIdentity(matrix, bit(static_cast<int>(targets.size())))) return;
  requireRoom(1);
  out_.gates.push_back(withControlsExtracted(std::move(matrix), wiresOf(targets), controls_));
}

void ProgramBuilder::addPauliRotation(const std::string& letters, const Qubits& qubits,
                                      const Angle& angle) {
  requireRoom(1);
  out_.gates.push_back(pauliRotation(letters, wiresOf(qubits), angle, controls_));
}

void ProgramBuilder::addEvolution(std::vector<PauliTerm> hamiltonian, const Qubits& targets,
                                  const Angle& time) {
  requireRoom(1);
  out_.gates.push_back({wiresOf(targets), controls_, EvolutionGate{std::move(hamiltonian), time}});
}

void ProgramBuilder::raiseFrom(size_t mark, int64_t power) {
  if (mark < closed_ || mark > out_.gates.size()) fail("only gates have an inverse or a power");
  std::vector<CircuitGate> once(out_.gates.begin() + static_cast<ptrdiff_t>(mark),
                                out_.gates.end());
  out_.gates.resize(mark);
  requireRoom(std::abs(static_cast<double>(power)) * static_cast<double>(once.size()));
  if (power < 0) {
    std::reverse(once.begin(), once.end());
    for (CircuitGate& gate : once) gate = adjointOf(std::move(gate));
  }
  for (int64_t turn = 0; !once.empty() && turn < std::abs(power); ++turn)
    out_.gates.insert(out_.gates.end(), once.begin(), once.end());
}

bool ProgramBuilder::areFresh(const Qubits& qubits) const {
  const auto isUsed = [&](size_t qubit) { return wires_.count(qubit) > 0; };
  const auto readsOne = [&](const Instruction& step) {
    return (step.kind == Instruction::kMeasure || step.kind == Instruction::kReset) &&
           std::count(qubits.begin(), qubits.end(), step.qubit) > 0;
  };
  return openJumps_ == 0 && std::none_of(qubits.begin(), qubits.end(), isUsed) &&
         std::none_of(out_.instructions.begin(), out_.instructions.end(), readsOne);
}

bool ProgramBuilder::startWith(std::vector<complex128> amplitudes, const Qubits& qubits) {
  if (out_.start || !areFresh(qubits)) return false;
  std::vector<int> wires = wiresOf(qubits);
  if (amplitudes.size() != bit(static_cast<int>(qubits.size())))
    fail("{} qubits cannot start with {} amplitudes", qubits.size(), amplitudes.size());
  out_.start = StartingState{std::move(wires), std::move(amplitudes)};
  return true;
}

void ProgramBuilder::closeGates() {
  if (closed_ == out_.gates.size()) return;
  out_.instructions.push_back({Instruction::kGates, closed_, 0, out_.gates.size()});
  closed_ = out_.gates.size();
}

void ProgramBuilder::append(const Instruction& instruction) {
  if (controls_ != 0) fail("only gates can have controls");
  closeGates();
  requireRoom(static_cast<double>(out_.instructions.size()));
  out_.instructions.push_back(instruction);
}

void ProgramBuilder::measure(size_t qubit, size_t clbit, bool inverted) {
  checkQubit(qubit);
  if (clbit >= out_.clbits) fail("there is no classical bit {}", clbit);
  append({Instruction::kMeasure, clbit, static_cast<int>(qubit), 0, inverted});
}

void ProgramBuilder::reset(size_t qubit) {
  checkQubit(qubit);
  append({Instruction::kReset, 0, static_cast<int>(qubit)});
}

size_t ProgramBuilder::jump() {
  append({Instruction::kJump});
  ++openJumps_;
  return out_.instructions.size() - 1;
}

size_t ProgramBuilder::jumpUnless(Condition condition) {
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

Program ProgramBuilder::finish(size_t kept) && {
  closeGates();
  kept = std::min(kept, declared_);
  if (kept > Circuit::kMaxQubits)
    fail("the result needs {} qubits, but the limit is {}", kept, Circuit::kMaxQubits);
  for (size_t qubit = 0; qubit < kept; ++qubit) wireOf(qubit);
  // One idle qubit, which stays 0, is measured and reset in the place of all the others.
  std::optional<int> idle;
  for (Instruction& step : out_.instructions) {
    if (step.kind != Instruction::kMeasure && step.kind != Instruction::kReset) continue;
    if (!idle && wires_.count(step.qubit) == 0) idle = step.qubit;
    if (wires_.count(step.qubit) == 0) step.qubit = *idle;
  }
  if (idle) wireOf(*idle);

  std::vector<size_t> labels;
  labels.reserve(wires_.size());
  for (const auto& entry : wires_) labels.push_back(entry.first);
  std::sort(labels.begin(), labels.end());
  std::vector<int> places(labels.size());
  for (size_t at = 0; at < labels.size(); ++at) places[wires_[labels[at]]] = static_cast<int>(at);
  for (CircuitGate& gate : out_.gates) {
    for (int& target : gate.targets) target = places[target];
    uint64_t controls = 0;
    for (const int wire : BitsOf(gate.controls)) controls |= bit(places[wire]);
    gate.controls = controls;
  }
  for (Instruction& step : out_.instructions) {
    if (step.kind == Instruction::kMeasure || step.kind == Instruction::kReset)
      step.qubit = places[wires_[step.qubit]];
  }
  if (out_.start) {
    for (int& qubit : out_.start->qubits) qubit = places[qubit];
  }
  out_.qubits = static_cast<int>(labels.size());
  if (labels.size() < declared_) out_.labels = QubitLabels{declared_, std::move(labels)};
  return arrange(std::move(out_));
}

}  // namespace paddle
