#include "paddle_like/simulator/stretches/ComputedAngles.h"

#include <algorithm>

#include "paddle/function/circuit/FormulaEvaluation.h"
#include "paddle/function/circuit/GateAlgebra.h"

namespace paddle {

ComputedAngles::ComputedAngles(const Program& program, std::vector<double> named)
    : program_(program),
      named_(named.size()),
      values_(std::move(named)),
      rewritten_(program.computedAngles.empty() ? 0 : program.circuits.size()) {
  values_.resize(named_ + program.computedAngles.size());
}

bool ComputedAngles::isComputed(const AngleOp& op) const {
  return op.kind == AngleOp::kParameter && static_cast<size_t>(op.parameter) >= named_;
}

ComputedAngles::Rewritten ComputedAngles::rewrite(const Circuit& circuit) const {
  Rewritten own{Circuit(circuit.qubits())};
  for (const CircuitGate& gate : circuit.gates()) {
    const Angle* angle = angleOf(gate);
    if (angle != nullptr && std::any_of(angle->ops().begin(), angle->ops().end(),
                                        [&](const AngleOp& op) { return isComputed(op); })) {
      const Angle parameter = own.circuit.addParameter("a" + std::to_string(own.angles.size()));
      own.circuit.add(withAngle(gate, parameter));
      own.angles.push_back(*angle);
    } else {
      own.circuit.add(withParameters(gate, values_));
    }
  }
  return own;
}

BoundCircuit ComputedAngles::of(size_t number, const BitWords& memory) {
  if (program_.computedAngles.empty()) return {program_.circuits[number], {}};
  std::optional<Rewritten>& own = rewritten_[number];
  if (!own) own = rewrite(program_.circuits[number]);
  BoundCircuit bound{own->circuit, {}};
  for (const Angle& angle : own->angles) {
    for (const AngleOp& op : angle.ops()) {
      if (!isComputed(op)) continue;
      values_[op.parameter] =
          realOf(readBits(memory.data(), program_.computedAngles[op.parameter - named_], 64));
    }
    bound.values.push_back(finiteValueOf(angle, values_));
  }
  return bound;
}

}  // namespace paddle
