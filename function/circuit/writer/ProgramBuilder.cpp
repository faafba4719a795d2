#include "paddle/function/circuit/writer/ProgramBuilder.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <climits>
#include <utility>

#include "paddle/function/circuit/DenseMatrix.h"
#include "paddle/function/circuit/GateAlgebra.h"
#include "paddle/function/gates/GateOp.h"
#include "paddle/math/base/Arithmetic.h"
#include "paddle/math/base/Bits.h"
#include "paddle/math/base/Fail.h"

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

ProgramBuilder::ProgramBuilder(size_t qubits, std::shared_ptr<const NoiseModel> noise)
    : declared_(qubits) {
  out_.noise = std::move(noise);
}

Angle ProgramBuilder::addParameter(const std::string& name) {
  if (!out_.computedAngles.empty())
    fail("the input {} must be declared before any gate whose angle is computed", name);
  out_.parameters.push_back(name);
  return Angle::parameter(static_cast<int>(out_.parameters.size() - 1));
}

void ProgramBuilder::checkQubit(size_t qubit) const {
  if (qubit >= std::min<size_t>(declared_, INT_MAX))
    fail("qubit {} is out of range for a circuit of {} qubits", qubit, declared_);
}

std::vector<int> ProgramBuilder::wiresOf(const Qubits& qubits) {
  const auto overflows = [&] {
    return wires_.size() + qubits.size() > Circuit::kMaxQubits &&
           wires_.size() + std::count_if(qubits.begin(), qubits.end(), [&](size_t qubit) {
             return wires_.count(qubit) == 0;
           }) > Circuit::kMaxQubits;
  };
  if (overflows()) {
    if (controlQubits_.size() + qubits.size() > Circuit::kMaxQubits)
      fail("gates act on more than {} qubits, which is the limit", Circuit::kMaxQubits);
    tables_.push_back({out_.gates.size(), controlQubits_});
    wires_.clear();
    for (const size_t control : controlQubits_) wires_.emplace(control, wires_.size());
    controls_ = lowBits(static_cast<int>(controlQubits_.size()));
  }
  std::vector<int> wires;
  wires.reserve(qubits.size());
  uint64_t taken = controls_;
  for (const size_t qubit : qubits) {
    checkQubit(qubit);
    const auto [entry, isNew] = wires_.try_emplace(qubit, wires_.size());
    if (isNew) tables_.back().qubits.push_back(qubit);
    if (hasBit(taken, entry->second)) fail("qubit {} is repeated in a gate", qubit);
    taken |= bit(entry->second);
    wires.push_back(entry->second);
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
  controlQubits_.clear();
  controls_ = maskOf(wiresOf(controls));
  controlQubits_ = controls;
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
  const std::vector<int> wires = wiresOf(qubits);
  gate.expand(wires, angles, controls_, out_.gates);
}

void ProgramBuilder::add(CircuitGate gate) {
  Qubits qubits(gate.targets.begin(), gate.targets.end());
  for (const int control : BitsOf(gate.controls)) qubits.push_back(control);
  const std::vector<int> wires = wiresOf(qubits);
  std::copy_n(wires.begin(), gate.targets.size(), gate.targets.begin());
  gate.controls = (maskOf(wires) & ~maskOf(gate.targets)) | controls_;
  requireRoom(1);
  out_.gates.push_back(std::move(gate));
}

void ProgramBuilder::addMatrix(std::vector<complex128> matrix, const Qubits& targets) {
  if (!std::all_of(matrix.begin(), matrix.end(), isFinite))
    fail("a gate's matrix has an entry that is not finite");
  if (std::ldexp(1, 2 * static_cast<int>(targets.size())) != static_cast<double>(matrix.size()))
    fail("a gate on {} qubits has a matrix of {} numbers", targets.size(), matrix.size());
  if (isIdentity(matrix, bit(static_cast<int>(targets.size())))) return;
  requireRoom(1);
  std::vector<int> wires = wiresOf(targets);
  out_.gates.push_back(withControlsExtracted(std::move(matrix), std::move(wires), controls_));
}

void ProgramBuilder::addPauliRotation(const std::string& letters, const Qubits& qubits,
                                      const Angle& angle) {
  requireRoom(1);
  const std::vector<int> wires = wiresOf(qubits);
  out_.gates.push_back(pauliRotation(letters, wires, angle, controls_));
}

void ProgramBuilder::addEvolution(std::vector<PauliTerm> hamiltonian, const Qubits& targets,
                                  const Angle& time) {
  requireRoom(1);
  out_.gates.push_back({wiresOf(targets), controls_, EvolutionGate{std::move(hamiltonian), time}});
}

void ProgramBuilder::raiseFrom(size_t mark, double power) {
  if (mark < closed_ || mark > out_.gates.size()) fail("only gates have an inverse or a power");
  if (mark < tables_.back().firstGate)
    fail("gates act on more than {} qubits, which is the limit", Circuit::kMaxQubits);
  if (!std::isfinite(power)) fail("a gate's power is {}, not a finite number", power);
  std::vector<CircuitGate> once(out_.gates.begin() + static_cast<ptrdiff_t>(mark),
                                out_.gates.end());
  out_.gates.resize(mark);
  if (once.empty()) return;
  uint64_t touched = 0;
  bool numeric = true;
  for (const CircuitGate& gate : once) {
    touched |= qubitsOf(gate) & ~controls_;
    numeric = numeric && !std::holds_alternative<EvolutionGate>(gate.action) && !hasParameter(gate);
  }
  const bool whole = power == std::trunc(power);
  constexpr double kMaxRepeats = 16;
  if (numeric && countBits(touched) <= kMaxGateTargets &&
      (!whole || std::abs(power) > kMaxRepeats)) {
    const std::vector<int> wires = listBits(touched);
    const dense::Matrix matrix =
        dense::power(dense::ofGates(once.data(), once.data() + once.size(), wires), power);
    out_.gates.push_back(wires.empty() ? CircuitGate{{}, controls_, PhaseGate{std::arg(matrix[0])}}
                                       : CircuitGate{wires, controls_, MatrixGate{matrix}});
    return;
  }
  if (!whole) {
    fail("the power {} is not whole, so its gate needs fixed angles and at most {} qubits", power,
         kMaxGateTargets);
  }
  requireRoom(std::abs(power) * static_cast<double>(once.size()));
  if (power < 0) {
    std::reverse(once.begin(), once.end());
    for (CircuitGate& gate : once) gate = adjointOf(std::move(gate));
  }
  for (auto turns = static_cast<size_t>(std::abs(power)); turns > 0; --turns)
    out_.gates.insert(out_.gates.end(), once.begin(), once.end());
}

size_t ProgramBuilder::hold() { return append({}); }

void ProgramBuilder::fill(size_t held, const std::function<void()>& addGates) {
  closeGates();
  addGates();
  out_.instructions.at(held) = {Instruction::kGates, closed_, 0, out_.gates.size()};
  closed_ = out_.gates.size();
}

bool ProgramBuilder::areFresh(const Qubits& qubits) const {
  const auto hasOne = [&](const WireTable& table) {
    return std::find_first_of(qubits.begin(), qubits.end(), table.qubits.begin(),
                              table.qubits.end()) != qubits.end();
  };
  const auto readsOne = [&](const Instruction& step) {
    return (step.kind == Instruction::kMeasure || step.kind == Instruction::kReset) &&
           std::count(qubits.begin(), qubits.end(), step.qubit) > 0;
  };
  return openJumps_ == 0 && std::none_of(tables_.begin(), tables_.end(), hasOne) &&
         std::none_of(out_.instructions.begin(), out_.instructions.end(), readsOne);
}

bool ProgramBuilder::startWith(std::vector<complex128> amplitudes, const Qubits& qubits) {
  if (out_.start || !areFresh(qubits)) return false;
  wiresOf(qubits);
  if (amplitudes.size() != bit(static_cast<int>(qubits.size())))
    fail("{} qubits cannot start with {} amplitudes", qubits.size(), amplitudes.size());
  out_.start = StartingState{{qubits.begin(), qubits.end()}, std::move(amplitudes)};
  return true;
}

void ProgramBuilder::closeGates() {
  if (closed_ == out_.gates.size()) return;
  out_.instructions.push_back({Instruction::kGates, closed_, 0, out_.gates.size()});
  closed_ = out_.gates.size();
}

size_t ProgramBuilder::append(const Instruction& instruction) {
  if (controls_ != 0) fail("only gates can have controls");
  closeGates();
  requireRoom(static_cast<double>(out_.instructions.size()));
  out_.instructions.push_back(instruction);
  return out_.instructions.size() - 1;
}

Program ProgramBuilder::finish(const Reading& reading) && {
  closeGates();
  if (out_.noise && !matched_) {
    fail(
        "the noise model matches nothing in the circuit, so the result would have no noise; its "
        "errors are for [{}]",
        fmt::join(out_.noise->operations(), ", "));
  }
  keepNeededQubits(out_, tables_, declared_, reading);
  return arrange(std::move(out_), reading);
}

}  // namespace paddle
