#include <fmt/format.h>

#include "paddle/function/circuit/RandomCircuit.h"
#include "paddle/function/circuit/ops/CircuitOp.h"

namespace paddle {
namespace {

Case caseOf(const std::string& topic, ValueType type, const Circuit& circuit,
            std::vector<size_t> batch = {}, Layout layout = Layout::kRowMajor) {
  Case item{fmt::format("{}_{}_n{}", topic, valueTypeName(type), circuit.qubits()),
            FuncConfig().set("circuit", circuit)};
  batch.push_back(circuit.parameters().size());
  if (batch.back() > 0)
    item.inputs = {CaseArg::random(VALUE_TYPE_DOUBLE, TensorShape(batch), layout)};
  batch.back() = size_t{1} << circuit.qubits();
  item.outputs = {CaseArg::random(type, TensorShape(batch), layout)};
  item.outputs[0].isRead = true;
  // Each gate's rounding adds up like a random walk.
  item.tolerance = Tolerance::of(type, 16 + 4 * std::sqrt(circuit.gates().size()));
  return item;
}

// Layers of one- and two-qubit gates across all qubits, which take many passes, and then swaps.
Circuit layered(int qubits, int layers, Random& random) {
  Circuit circuit(qubits);
  for (int layer = 0; layer < layers; ++layer) {
    for (int qubit = 0; qubit < qubits; ++qubit) {
      const auto other = static_cast<int>((qubit + 1 + random.below(qubits - 1)) % qubits);
      if (layer % 2 == 0) {
        circuit.addMatrix(randomUnitary(4, random), {qubit, other});
      } else {
        circuit.addMatrix(randomUnitary(2, random), {qubit})
            .add("cp", {qubit, other}, {random.uniform(0, 7)});
      }
    }
  }
  for (int qubit = 0; qubit < qubits / 2; ++qubit) circuit.add("swap", {qubit, qubits - 1 - qubit});
  return circuit;
}

// More phases between two gates on one qubit than a GPU's record holds: fixed, and with parameters.
Circuit manyPhases(Random& random) {
  constexpr int kQubits = 13;
  Circuit circuit(kQubits);
  const Angle theta = circuit.addParameter("theta");
  for (int round = 0; round < 2; ++round) {
    for (int i = 0; i < 400; ++i) {
      std::vector<int> controls = random.permutation(kQubits - 1);
      controls.resize(3);
      const double number = random.uniform(-3, 3);
      circuit.add("p", {kQubits - 1}, {i % 2 == 0 ? Angle(number) : number * theta}, controls);
    }
    circuit.add("ry", {kQubits - 1}, {round == 0 ? Angle(1) : theta});
  }
  return circuit;
}

// Random Pauli strings, among gates, first without a control and then with one.
Circuit evolving(int qubits, const Angle& time, Random& random) {
  Circuit circuit = randomCircuit(qubits, 20, 1, false, random);
  for (const bool controlled : {false, true}) {
    CircuitGate gate{random.permutation(qubits)};
    gate.controls = controlled ? uint64_t{1} << gate.targets.back() : 0;
    gate.targets.pop_back();
    std::vector<PauliTerm> hamiltonian(6);
    const size_t masks = size_t{1} << gate.targets.size();
    for (PauliTerm& term : hamiltonian)
      term = {random.uniform(-1, 1), random.below(masks), random.below(masks)};
    gate.action = EvolutionGate{hamiltonian, time};
    circuit.add(std::move(gate)).add("h", {0});
  }
  return circuit;
}

// So many angles that a batch is bound in several parts.
Circuit manyAngles() {
  Circuit circuit(2);
  const Angle theta = circuit.addParameter("theta");
  for (int i = 0; i < 3000; ++i) circuit.add(i % 3 == 0 ? "ry" : "p", {i % 2}, {theta / (1 + i)});
  return circuit;
}

}  // namespace

std::vector<Case> CircuitOp::cases() {
  // The circuits are part of the cases, so they do not depend on the sweep's seed.
  Random random(1);
  std::vector<Case> cases;
  for (const ValueType type : {VALUE_TYPE_COMPLEX64, VALUE_TYPE_COMPLEX128}) {
    for (int qubits = 0; qubits <= 16; ++qubits) {
      cases.push_back(caseOf("mixed", type, randomCircuit(qubits, 120, 0, false, random)));
      cases.push_back(caseOf("wide", type, randomCircuit(qubits, 60, 0, true, random)));
      cases.push_back(caseOf("bound", type, randomCircuit(qubits, 50, 3, false, random), {2}));
    }
    cases.push_back(caseOf("empty", type, Circuit(5)));
    cases.push_back(caseOf("emptyBatch", type, randomCircuit(6, 20, 2, true, random), {0}));
    cases.push_back(caseOf("long", type, randomCircuit(7, 6000, 0, false, random)));
    for (int qubits = 1; qubits <= 5; ++qubits)
      cases.push_back(caseOf("longBound", type, randomCircuit(qubits, 2000, 3, false, random)));
    cases.push_back(caseOf("layered", type, layered(17, 4, random)));
    cases.push_back(caseOf("layered", type, layered(19, 2, random)));
    cases.push_back(caseOf("onlySwaps", type, layered(18, 0, random)));
    for (const Layout layout : {Layout::kColumnMajor, Layout::kPadded, Layout::kStrided,
                                Layout::kReversed, Layout::kUnaligned}) {
      cases.push_back(
          caseOf(layoutName(layout), type, randomCircuit(9, 60, 4, true, random), {2, 3}, layout));
      cases.push_back(
          caseOf(layoutName(layout), type, randomCircuit(14, 40, 0, false, random), {}, layout));
    }
    cases.push_back(caseOf("hostParameters", type, randomCircuit(8, 60, 4, false, random), {2, 3},
                           Layout::kPadded));
    cases.back().inputs[0].onHost = true;
    cases.push_back(caseOf("sharedParameters", type, randomCircuit(8, 60, 4, false, random), {3}));
    cases.back().inputs = {CaseArg::random(VALUE_TYPE_DOUBLE, {4})};
    cases.push_back(caseOf("manyPhases", type, manyPhases(random)));
  }
  for (const ValueType type : {VALUE_TYPE_COMPLEX64, VALUE_TYPE_COMPLEX128}) {
    cases.push_back(caseOf("evolving", type, evolving(2, -1.5, random)));
    cases.push_back(caseOf("evolving", type, evolving(8, Angle::parameter(0), random), {2, 2},
                           Layout::kStrided));
    cases.push_back(caseOf("evolving", type, evolving(13, 0.5, random)));
  }
  for (const ValueType type : {VALUE_TYPE_COMPLEX64, VALUE_TYPE_COMPLEX128}) {
    for (int qubits = 1; qubits <= 18; ++qubits) {
      const int pieces = qubits > 16 ? 20 : 40;
      cases.push_back(
          caseOf("structured", type, randomStructuredCircuit(qubits, pieces, 0, random)));
      cases.push_back(caseOf("fromZeros", type,
                             randomStructuredCircuit(qubits, pieces / 2, 2, random),
                             qubits % 2 == 1 ? std::vector<size_t>{2} : std::vector<size_t>(),
                             qubits % 3 == 0 ? Layout::kStrided : Layout::kRowMajor));
      cases.back().config.set("fromZeros", true);
      cases.back().outputs[0].isRead = false;
    }
    cases.push_back(caseOf("manyFlips", type, randomFlips(6, 3000, 2, 4, random)));
    cases.push_back(caseOf("manyFlips", type, randomFlips(16, 300, 2, 4, random)));
    // On a GPU these take passes that only move amplitudes.
    for (const Layout layout : {Layout::kRowMajor, Layout::kReversed, Layout::kUnaligned}) {
      cases.push_back(caseOf(fmt::format("permutation_{}", layoutName(layout)), type,
                             randomFlips(17, 400, 0, 2, random), {2}, layout));
    }
    cases.push_back(caseOf("ancilla", type, randomWithAncilla(20, random)));
    cases.back().config.set("fromZeros", true);
    for (const int qubits : {3, 5, 11, 17})
      cases.push_back(caseOf("shears", type, randomLayers(qubits, qubits < 17 ? 200 : 12, random)));
    cases.push_back(
        caseOf("fewGatesFromZeros", type, Circuit(18).add("h", {17}).add("cx", {17, 9})));
    cases.back().config.set("fromZeros", true);
  }
  for (const ValueType type : {VALUE_TYPE_COMPLEX64, VALUE_TYPE_COMPLEX128}) {
    for (const int qubits : {3, 9, 15, 17}) {
      const Circuit like = randomStructuredCircuit(qubits, 20, 2, random);
      cases.push_back(caseOf("like", type, withRandomPaulis(like, 12, random)));
      cases.back().config.set("like", like);
      cases.push_back(caseOf("unlike", type, randomCircuit(qubits, 60, 0, true, random)));
      cases.back().config.set("like", like).set("fromZeros", true);
    }
    const Circuit flips = randomFlips(17, 600, 0, 2, random);
    cases.push_back(caseOf("likeFlips", type, withRandomPaulis(flips, 3, random)));
    cases.back().config.set("like", flips);
  }
  cases.push_back(caseOf("manyAngles", VALUE_TYPE_COMPLEX128, manyAngles(), {1500}));
  return cases;
}

}  // namespace paddle
