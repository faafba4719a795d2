#include "paddle/function/circuit/Circuit.h"

#include <algorithm>
#include <cmath>

#include "paddle/function/Suggest.h"
#include "paddle/function/circuit/GateAlgebra.h"
#include "paddle/function/circuit/Match.h"
#include "paddle/function/circuit/StandardGates.h"
#include "paddle/function/gates/GateOp.h"
#include "paddle/math/base/Bits.h"
#include "paddle/math/base/Fail.h"

namespace paddle {

Circuit::Circuit(int qubits) : data_(std::make_shared<Data>(Data{qubits})) {
  if (qubits < 0 || qubits > kMaxQubits) {
    fail("a circuit has 0 to {} qubits, not {}", kMaxQubits, qubits);
  }
}

Circuit::Data& Circuit::own() {
  if (data_.use_count() > 1) data_ = std::make_shared<Data>(*data_);
  return *data_;
}

Angle Circuit::addParameter(const std::string& name) {
  auto& names = own().parameters;
  if (names.use_count() > 1) names = std::make_shared<std::vector<std::string>>(*names);
  names->push_back(name);
  return Angle::parameter(static_cast<int>(parameters().size() - 1));
}

uint64_t Circuit::checkedMask(const std::vector<int>& qubits, uint64_t taken) const {
  uint64_t mask = 0;
  for (const int qubit : qubits) {
    if (qubit < 0 || qubit >= this->qubits()) {
      fail("qubit {} is out of range for a circuit of {} qubits", qubit, this->qubits());
    }
    if (hasBit(mask | taken, qubit)) fail("qubit {} is repeated in a gate", qubit);
    mask |= bit(qubit);
  }
  return mask;
}

void Circuit::checkAngle(const Angle& angle) const {
  if (!std::isfinite(angle.number())) fail("an angle is {}, not a finite number", angle.number());
  for (const AngleOp& op : angle.ops()) {
    if (op.kind == AngleOp::kParameter &&
        static_cast<size_t>(op.parameter) >= parameters().size()) {
      fail("an angle uses parameter {}, but the circuit has {}", op.parameter, parameters().size());
    }
  }
}

Circuit& Circuit::add(const std::string& name, const std::vector<int>& qubits,
                      const std::vector<Angle>& angles, const std::vector<int>& controls) {
  const StandardGate* gate = findStandardGate(name);
  if (gate == nullptr) fail("unknown gate {:?}{}", name, suggest(name, standardGateNames()));
  gate->checkCounts(qubits.size(), angles.size());
  const uint64_t controlMask = checkedMask(controls, checkedMask(qubits, 0));
  for (const Angle& angle : angles) checkAngle(angle);
  std::vector<CircuitGate> parts;
  gate->expand(qubits, angles, controlMask, parts);
  for (CircuitGate& part : parts) own().gates.push_back(std::move(part));
  if (controls.empty()) own().named.push_back({gate->name, qubits, gates().size()});
  return *this;
}

Circuit& Circuit::addMatrix(std::vector<complex128> matrix, const std::vector<int>& targets,
                            const std::vector<int>& controls) {
  return add({targets, checkedMask(controls, 0), MatrixGate{std::move(matrix)}});
}

Circuit& Circuit::addPauliRotation(const std::string& letters, const std::vector<int>& qubits,
                                   const Angle& angle, const std::vector<int>& controls) {
  const uint64_t controlMask = checkedMask(controls, checkedMask(qubits, 0));
  return add(pauliRotation(letters, qubits, angle, controlMask));
}

Circuit& Circuit::add(CircuitGate gate) {
  if (gate.controls > lowBits(qubits())) checkedMask(listBits(gate.controls), 0);
  checkedMask(gate.targets, gate.controls);
  if (const Angle* angle = angleOf(gate)) checkAngle(*angle);
  const size_t count = gate.targets.size();
  match(
      gate.action,
      [&](const MatrixGate& matrix) {
        if (count < 1 || count > kMaxGateTargets ||
            matrix.entries.size() != size_t{1} << (2 * count)) {
          fail("a matrix needs 1 to {} targets and 4^targets numbers, but has {} and {}",
               kMaxGateTargets, count, matrix.entries.size());
        }
      },
      [&](const PhaseGate&) {
        if (count != 0) fail("a phase has no target, but this has {}", count);
      },
      [&](const RotationGate&) {
        if (count != 1) fail("a rotation has one target, but this has {}", count);
      },
      [&](const EvolutionGate& evolution) {
        if (count == 0) fail("an evolution needs a target");
        for (const PauliTerm& term : evolution.hamiltonian) {
          if (!std::isfinite(term.weight) || (term.flips | term.signs) >> count != 0)
            fail("an evolution's terms must have finite weights, and lie on its {} targets", count);
        }
        checkEvolutionLength(weightOf(evolution.hamiltonian), evolution.time.number());
      },
      [&](const PauliRotationGate& rotation) {
        if ((rotation.flips | rotation.signs) >> count != 0)
          fail("a Pauli rotation's string must lie on its {} targets", count);
      },
      [&](const Channel& channel) {
        if (gate.controls != 0) fail("a channel cannot have controls");
        if (count != static_cast<size_t>(channel.qubits()))
          fail("a channel on {} qubits has {} targets", channel.qubits(), count);
      });
  own().gates.push_back(std::move(gate));
  return *this;
}

}  // namespace paddle
