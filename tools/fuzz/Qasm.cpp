#include "paddle/function/circuit/qasm/Qasm.h"
#include "paddle/function/circuit/gpu/GpuGeometry.h"
#include "paddle/function/circuit/plan/Planner.h"
#include "paddle/tools/fuzz/Fuzz.h"
#include "paddle_like/ranks/Staging.h"

void readBytes(const std::string& bytes) {
  // An include must not name a file outside the working directory.
  for (size_t at = 0; (at = bytes.find("include", at)) != std::string::npos; ++at) {
    const size_t open = bytes.find_first_of("\"'/", at);
    if (open == std::string::npos) break;
    if (bytes[open] == '/' || bytes.find('/', open) < bytes.find(bytes[open], open + 1)) return;
  }
  const paddle::Program program = paddle::parseQasm(bytes);
  const paddle::BitWords ones(program.memory.size(), ~uint64_t{0});
  for (const paddle::Formula& condition : program.conditions) condition.holds(ones);
  for (const paddle::Assignment& assignment : program.assignments) assignment.value.evaluate(ones);
  if (program.noisy) return;
  for (const paddle::Circuit& circuit : program.circuits) {
    if (circuit.gates().size() > 300) continue;
    planCircuit(circuit, gpuGeometry(paddle::VALUE_TYPE_COMPLEX64, circuit.qubits()));
    if (circuit.qubits() < 8) continue;
    paddle::Placement placement(circuit.qubits(), 2);
    stageCircuit(circuit, placement, false);
    restoreOrder(placement);
  }
}
