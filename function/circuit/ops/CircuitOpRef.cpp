// The definition of ApplyCircuit: gate by gate, on a copy of each state in double precision.
#include "paddle/function/circuit/ops/CircuitOp.h"
#include "paddle/function/circuit/ops/ReferenceGates.h"

namespace paddle {

void CircuitOp::reference(const CircuitProblem& problem) {
  const CircuitRun& run = problem.run;
  visitTypeAmong<complex64, complex128>(run.type, [&](auto zero) {
    using T = decltype(zero);
    const int64_t size = int64_t{1} << run.qubits;
    const Circuit& circuit = problem.planned->circuit;
    std::vector<complex128> copy(size);
    std::vector<double> parameters(circuit.parameters().size());
    for (size_t step = 0; step < loopCount(run.batch); ++step) {
      const LoopOffsets item = loopOffsets(run.batch, step);
      T* state = static_cast<T*>(run.state) + item[0];
      for (int64_t index = 0; index < size; ++index)
        copy[index] = problem.fromZeros ? T(index == 0 ? 1 : 0) : state[index * run.stride];
      for (size_t index = 0; index < parameters.size(); ++index)
        parameters[index] = run.parameter(item, static_cast<int>(index));
      for (const CircuitGate& gate : circuit.gates())
        applyReferenceGate(gate, parameters, run.qubits, copy);
      for (int64_t index = 0; index < size; ++index) state[index * run.stride] = T(copy[index]);
    }
  });
}

}  // namespace paddle
