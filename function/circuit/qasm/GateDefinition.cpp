#include "paddle/function/circuit/qasm/GateDefinition.h"

#include <algorithm>
#include <cmath>

#include "paddle/math/Fail.h"

namespace paddle::qasm {

void GateDefinition::addCall(Call call) {
  // Angles are evaluated at every call, so many or long ones count too.
  constexpr double kOpsPerCall = 32;
  constexpr double kOpsPerAngle = 3;
  double ops = 0;
  for (const Expression& angle : call.angles)
    ops += kOpsPerAngle + static_cast<double>(angle.size());
  work += call.gate->work + std::floor(ops / kOpsPerCall);
  depth = std::max(depth, call.gate->depth + 1);
  body.push_back(std::move(call));
}

void GateDefinition::expand(const std::vector<int>& onQubits, const std::vector<Angle>& withAngles,
                            const Visit& visit) const {
  if (standard != nullptr && name == "u0" &&
      withAngles[0].number() != std::trunc(withAngles[0].number()))
    fail("u0 takes a whole number of idle cycles, not {}", withAngles[0].number());
  visit(*this, onQubits, withAngles);
  if (standard != nullptr) return;
  // Qiskit gives each further duration a name of its own, such as delay_140648070063760.
  if (opaque && name.substr(0, name.find('_')) != "delay")
    fail("the gate {} is opaque, so it cannot be simulated", name);
  std::vector<int> innerQubits;
  std::vector<Angle> innerAngles;
  for (const Call& call : body) {
    innerQubits.clear();
    innerAngles.clear();
    for (const int qubit : call.qubits) innerQubits.push_back(onQubits[qubit]);
    for (const Expression& angle : call.angles) innerAngles.push_back(evaluate(angle, withAngles));
    call.gate->expand(innerQubits, innerAngles, visit);
  }
}

}  // namespace paddle::qasm
