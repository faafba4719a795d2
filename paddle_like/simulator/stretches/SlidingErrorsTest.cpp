#include "paddle_like/simulator/stretches/SlidingErrors.h"

#include "paddle/function/Call.h"
#include "paddle/function/circuit/GateAlgebra.h"
#include "paddle/function/circuit/RandomCircuit.h"
#include "paddle/function/circuit/cpu/CpuGeometry.h"
#include "paddle/function/circuit/gpu/GpuGeometry.h"
#include "paddle/function/circuit/plan/Planner.h"
#include "paddle/math/base/Bits.h"
#include "paddle/testing/Support.h"

namespace paddle {
namespace {

// On the qubits of the gates that they follow.
std::vector<PauliError> randomErrors(const Circuit& circuit, size_t count, Random& random) {
  std::vector<PauliError> errors;
  for (size_t at = 0; at < circuit.gates().size(); ++at) {
    if (random.below(circuit.gates().size()) >= count) continue;
    const auto some = [&] {
      return random.below(bit(circuit.qubits())) & qubitsOf(circuit.gates()[at]);
    };
    errors.push_back({at + 1, some(), some()});
  }
  return errors;
}

Circuit withErrorsInPlace(const Circuit& circuit, const std::vector<PauliError>& errors) {
  Circuit result = withoutGates(circuit, circuit.qubits());
  auto next = errors.begin();
  for (size_t at = 0; at <= circuit.gates().size(); ++at) {
    for (; next != errors.end() && next->after == at; ++next) {
      for (const int qubit : BitsOf(next->signs)) result.add("z", {qubit});
      for (const int qubit : BitsOf(next->flips)) result.add("x", {qubit});
    }
    if (at < circuit.gates().size()) result.add(circuit.gates()[at]);
  }
  return result;
}

TEST(SlidingErrors, LeaveTheStateAsItWas) {
  Random random(testSeed());
  for (int round = 0; round < 400; ++round) {
    SCOPED_TRACE(round);
    const int qubits = 2 + round % 6;
    const Circuit circuit = random.below(2) == 0
                                ? randomCircuit(qubits, 1 + round % 30, 2, true, random)
                                : randomStructuredCircuit(qubits, 1 + round % 7, 2, random);
    std::vector<PauliError> errors = randomErrors(circuit, 5, random);
    errors.insert(errors.begin(), {0, random.below(4), random.below(4)});
    const Array parameters = random.array(VALUE_TYPE_DOUBLE, {2});
    const Array start = random.array(VALUE_TYPE_COMPLEX128, {bit(qubits)});
    const auto stateOf = [&](const Circuit& own) {
      Array state = start.to(Place::cpu());
      call("ApplyCircuit-REF", {parameters}, {state}, FuncConfig().set("circuit", own));
      return state;
    };
    TensorCheckErr(stateOf(withErrorsInPlace(circuit, errors)),
                   stateOf(withErrors(circuit, errors)));
  }
}

// Rotations about random Pauli strings as ladders, phases between all pairs, and layers of gates.
Circuit mixedCircuit(int qubits, Random& random) {
  Circuit circuit = randomLayers(qubits, 6, random);
  for (int first = 0; first + 8 < qubits; ++first) {
    for (int qubit = first; qubit < first + 8; ++qubit) circuit.add("cx", {qubit, qubit + 1});
    circuit.add("rz", {first + 8}, {random.uniform(0, 1)});
    for (int qubit = first + 8; qubit-- > first;) circuit.add("cx", {qubit, qubit + 1});
    circuit.add("rx", {first}, {random.uniform(0, 1)});
  }
  for (int qubit = 0; qubit < qubits; ++qubit) {
    circuit.add("h", {qubit});
    for (int other = 0; other < qubit; ++other) circuit.add("cp", {other, qubit}, {0.1});
  }
  return circuit;
}

// Each pass's tile, and then the blocks of its stages.
std::vector<std::vector<int>> shapeOf(const Plan& plan) {
  std::vector<std::vector<int>> shape;
  for (const Pass& pass : plan.passes) {
    shape.push_back(std::get<TilePass>(pass).tile);
    for (const Stage& stage : std::get<TilePass>(pass).stages) shape.push_back(stage.block);
  }
  return shape;
}

TEST(SlidingErrors, KeepEveryPassAndStageOfTheOutline) {
  constexpr int kQubits = 28;
  Random random(testSeed());
  const Circuit circuit = mixedCircuit(kQubits, random);
  for (const auto geometryOf : {gpuGeometry, cpuGeometry}) {
    for (const bool fromZeros : {false, true}) {
      const Geometry geometry = geometryOf(VALUE_TYPE_COMPLEX128, kQubits);
      const Outline outline = outlineOf(circuit, geometry, {fromZeros});
      const auto clean = shapeOf(planAlong(circuit, outline));
      for (const size_t count : {1, 3, 10, 100, 1000}) {
        const Circuit noisy = withErrors(circuit, randomErrors(circuit, count, random));
        EXPECT_EQ(shapeOf(planAlong(noisy, outline)), clean) << count;
      }
    }
  }
}

}  // namespace
}  // namespace paddle
