#include "paddle/function/circuit/Circuit.h"

#include <algorithm>

#include "paddle/function/Suggest.h"
#include "paddle/function/circuit/StandardGates.h"
#include "paddle/function/gates/GateOp.h"
#include "paddle/math/Bits.h"
#include "paddle/math/Fail.h"

namespace paddle {

double weightOf(const std::vector<PauliTerm>& hamiltonian) {
  double sum = 0;
  for (const PauliTerm& term : hamiltonian) sum += std::abs(term.weight);
  return sum;
}

void checkEvolutionLength(double weight, double time) {
  constexpr double kMaxLength = 1e6;
  if (std::isfinite(time) && weight * std::abs(time) > kMaxLength) {
    fail("an evolution's time is {} and its weights add up to {}, whose product passes {:.0f}",
         time, weight, kMaxLength);
  }
}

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
  return *this;
}

Circuit& Circuit::addMatrix(std::vector<complex128> matrix, const std::vector<int>& targets,
                            const std::vector<int>& controls) {
  return add({CircuitGate::kMatrix, targets, checkedMask(controls, 0), std::move(matrix)});
}

Circuit& Circuit::add(CircuitGate gate) {
  if (gate.controls > lowBits(qubits())) checkedMask(listBits(gate.controls), 0);
  checkedMask(gate.targets, gate.controls);
  checkAngle(gate.angle);
  const size_t count = gate.targets.size();
  if (gate.kind == CircuitGate::kEvolution) {
    if (count == 0) fail("an evolution needs a target");
    for (const PauliTerm& term : gate.hamiltonian) {
      if (!std::isfinite(term.weight) || (term.flips | term.signs) >> count != 0)
        fail("an evolution's terms must have finite weights, and lie on its {} targets", count);
    }
    checkEvolutionLength(weightOf(gate.hamiltonian), gate.angle.number());
  } else if (gate.kind != CircuitGate::kMatrix) {
    if (count != (gate.kind == CircuitGate::kPhase ? 0U : 1U)) {
      fail("a phase has no target and a rotation has one, but this has {}", count);
    }
  } else if (count < 1 || count > kMaxGateTargets ||
             gate.matrix.size() != size_t{1} << (2 * count)) {
    fail("a matrix needs 1 to {} targets and 4^targets numbers, but has {} and {}", kMaxGateTargets,
         count, gate.matrix.size());
  }
  own().gates.push_back(std::move(gate));
  return *this;
}

}  // namespace paddle
