#include <fmt/format.h>

#include "paddle/function/circuit/GateAlgebra.h"
#include "paddle/function/circuit/RandomCircuit.h"
#include "paddle/function/circuit/ops/GradientOps.h"
#include "paddle/math/base/Bits.h"

namespace paddle {
namespace {

constexpr int kParameters = 3;

// The unitary gates of `middle`, between two layers that give every parameter a derivative.
Circuit trainable(const Circuit& middle) {
  Circuit circuit = withoutGates(middle, middle.qubits());
  const auto addLayer = [&](const char* gate) {
    for (int qubit = 0; qubit < circuit.qubits(); ++qubit)
      circuit.add(gate, {qubit}, {Angle::parameter(qubit % kParameters) + 1});
  };
  addLayer("ry");
  for (const CircuitGate& gate : middle.gates()) {
    double squares = 0;
    const auto* matrix = std::get_if<MatrixGate>(&gate.action);
    for (size_t i = 0; matrix != nullptr && i < size_t{1} << gate.targets.size(); ++i)
      squares += std::norm(matrix->entries[i]);
    if (matrix == nullptr || std::abs(squares - 1) < 1e-13) circuit.add(gate);
  }
  addLayer("rx");
  return circuit;
}

// What cuts a backward plan into parts, after a gate that cannot be undone.
Circuit inParts(int qubits, Random& random) {
  Circuit circuit = randomCircuit(qubits, 0, kParameters, false, random);
  circuit.addMatrix({0.6, 0, 0.8, 0}, {0}).add("h", {1});
  for (const bool controlled : {false, true}) {
    const Circuit some = trainable(randomCircuit(qubits, 8, kParameters, false, random));
    for (const CircuitGate& gate : some.gates()) circuit.add(gate);
    CircuitGate gate{random.permutation(qubits)};
    gate.controls = controlled ? bit(gate.targets.back()) : 0;
    gate.targets.pop_back();
    std::vector<PauliTerm> hamiltonian(4);
    const size_t masks = size_t{1} << gate.targets.size();
    for (PauliTerm& term : hamiltonian)
      term = {random.uniform(-0.5, 0.5), random.below(masks), random.below(masks)};
    for (const Angle& time : {Angle::parameter(0) * Angle::parameter(1), Angle(0.3)}) {
      gate.action = EvolutionGate{hamiltonian, time};
      circuit.add(gate);
    }
    circuit.addMatrix({0.707, 0.707, 0.708, -0.707}, {1},
                      controlled ? std::vector{0} : std::vector<int>());
  }
  return circuit;
}

// More bound phases on one qubit than a GPU's record, or its launch, holds.
Circuit manyPhases(Random& random) {
  constexpr int kQubits = 13;
  Circuit circuit = randomCircuit(kQubits, 0, kParameters, false, random);
  for (int i = 0; i < 900; ++i) {
    std::vector<int> controls = random.permutation(kQubits - 1);
    controls.resize(3);
    circuit.add("p", {kQubits - 1}, {random.uniform(-1, 1) * Angle::parameter(i % kParameters)},
                controls);
  }
  return trainable(circuit);
}

SparseArray randomHermitian(int qubits, size_t perRow, Random& random) {
  const size_t side = bit(qubits);
  std::vector<std::map<int, complex128>> rows(side);
  for (size_t i = 0; i < side * perRow / 2 + 1; ++i) {
    const size_t row = random.below(side);
    const size_t column = random.below(side);
    const complex128 value(random.uniform(-1, 1), random.uniform(-1, 1));
    rows[row][static_cast<int>(column)] += value;
    rows[column][static_cast<int>(row)] += std::conj(value);
  }
  std::vector<int> offsets = {0};
  std::vector<int> columns;
  std::vector<complex128> values;
  for (const auto& row : rows) {
    for (const auto& [column, value] : row) {
      columns.push_back(column);
      values.push_back(value);
    }
    offsets.push_back(static_cast<int>(columns.size()));
  }
  return {VALUE_TYPE_COMPLEX128,
          side,
          side,
          SPARSE_CSR,
          Array::of({offsets.size()}, offsets),
          Array::of({columns.size()}, columns),
          Array::of({values.size()}, values)};
}

// Each has terms on single qubits, which keep its derivatives far above the rounding.
ObservableList randomSums(int qubits, size_t count, Random& random) {
  ObservableList list;
  while (list.size() < count) {
    std::string text = "1";
    for (int term = 0; term < qubits + 3; ++term) {
      text += fmt::format(" {:+.3f}", random.uniform(-1, 1));
      std::vector<int> some = term < qubits ? std::vector{term} : random.permutation(qubits);
      some.resize(std::min<size_t>(some.size(), 1 + random.below(6)));
      for (const int qubit : some) text += fmt::format(" {}{}", "XYZZ"[random.below(4)], qubit);
    }
    list.add(text);
  }
  return list;
}

struct Setup {
  Circuit circuit;
  // Empty for a cotangent that is a state.
  ObservableList observables;
  std::vector<size_t> batch;
  // None starts from all zeros.
  std::optional<std::vector<size_t>> initialBatch;
  Layout layout = Layout::kRowMajor;
};

Case caseOf(GradientKind kind, const std::string& topic, ValueType type, const Setup& setup) {
  const Circuit& circuit = setup.circuit;
  const size_t count = setup.observables.size();
  const size_t length = bit(circuit.qubits());
  Case item{fmt::format("{}_{}_n{}", topic, valueTypeName(type), circuit.qubits()),
            FuncConfig().set("circuit", circuit)};
  item.config.set("precision", type == VALUE_TYPE_COMPLEX64 ? "single" : "double");
  if (count > 0) item.config.set("observables", setup.observables);
  const auto argument = [&](ValueType own, std::vector<size_t> dims, std::vector<size_t> last) {
    dims.insert(dims.end(), last.begin(), last.end());
    CaseArg arg = CaseArg::random(own, TensorShape(dims), setup.layout);
    // About normalised, as the absolute bound assumes.
    const double bound = isComplexType(own) ? 1 / std::sqrt(length) : 1;
    arg.generate = [=](Random& source) {
      return source.array(own, TensorShape(dims), -bound, bound);
    };
    return arg;
  };
  const size_t parameters = circuit.parameters().size();
  item.inputs = {argument(VALUE_TYPE_DOUBLE, setup.batch, {parameters})};
  if (kind == GradientKind::kBackward) {
    item.inputs.push_back(count > 0 ? argument(VALUE_TYPE_DOUBLE, setup.batch, {count})
                                    : argument(type, setup.batch, {length}));
  }
  std::vector<size_t> batch = setup.batch;
  if (setup.initialBatch) {
    item.inputs.push_back(argument(type, *setup.initialBatch, {length}));
    batch.insert(batch.begin(), std::max(batch.size(), setup.initialBatch->size()) - batch.size(),
                 1);
    std::transform(setup.initialBatch->rbegin(), setup.initialBatch->rend(), batch.rbegin(),
                   batch.rbegin(), [](size_t a, size_t b) { return a == 1 ? b : a; });
  }
  const bool isBackward = kind == GradientKind::kBackward;
  item.outputs = {argument(VALUE_TYPE_DOUBLE, batch, {isBackward ? parameters : count})};
  if (kind == GradientKind::kGradient)
    item.outputs.push_back(argument(VALUE_TYPE_DOUBLE, batch, {count, parameters}));
  if (isBackward && setup.initialBatch) item.outputs.push_back(argument(type, batch, {length}));
  // Each gate's rounding adds up like a random walk, and a derivative is a sum that cancels.
  item.tolerance = Tolerance::of(type, 256 + 64 * std::sqrt(circuit.gates().size()));
  item.mayCancel = true;
  return item;
}

}  // namespace

std::vector<Case> GradientOp::cases(GradientKind kind) {
  // The circuits are part of the cases, so they do not depend on the sweep's seed.
  Random random(1);
  std::vector<Case> cases;
  using Batch = std::vector<size_t>;
  for (const ValueType type : {VALUE_TYPE_COMPLEX64, VALUE_TYPE_COMPLEX128}) {
    const auto add = [&](const std::string& topic, const Setup& setup) {
      cases.push_back(caseOf(kind, topic, type, setup));
    };
    const auto mixed = [&](int qubits, int gates, bool wide = false) {
      return trainable(randomCircuit(qubits, gates, kParameters, wide, random));
    };
    const auto sums = [&](int qubits, size_t count) { return randomSums(qubits, count, random); };
    for (const int qubits : {1, 2, 3, 4, 5, 6, 7, 9, 11, 12, 13, 14, 16}) {
      const int size = qubits > 12 ? 1 : 2;
      add("mixed",
          {mixed(qubits, 30 * size, qubits % 2 == 0), sums(qubits, size), Batch(size - 1, 2)});
      add("structured", {trainable(randomStructuredCircuit(qubits, 12 * size, kParameters, random)),
                         sums(qubits, 1),
                         {},
                         Batch()});
      if (kind == GradientKind::kBackward)
        add("ofState", {mixed(qubits, 20 * size),
                        {},
                        {},
                        qubits % 2 == 0 ? std::optional(Batch()) : std::nullopt});
    }
    for (const Layout layout : {Layout::kColumnMajor, Layout::kPadded, Layout::kStrided,
                                Layout::kReversed, Layout::kUnaligned}) {
      add(layoutName(layout), {mixed(5, 20), sums(5, 2), {2, 3}, Batch{2, 3}, layout});
    }
    add("broadcast", {mixed(4, 20), sums(4, 3), {3, 1}, Batch{2, 1, 4}});
    add("hostParameters", {mixed(8, 20), sums(8, 2), {2, 2}});
    cases.back().inputs[0].onHost = true;
    add("emptyBatch", {mixed(6, 10), sums(6, 2), {0}});
    add("noParameters", {randomCircuit(6, 30, 0, true, random), sums(6, 2), {2}, Batch()});
    add("noQubits", {Circuit(), "2, -1", {}, Batch()});
    add("long", {mixed(6, 1500), sums(6, 1)});
    add("manyPhases", {manyPhases(random), sums(13, 1)});
    add("manyObservables", {mixed(4, 10), sums(4, 140)});
    for (const int qubits : {2, 8, 13})
      add("evolving",
          {inParts(qubits, random), sums(qubits, 1), Batch(qubits < 9 ? 1 : 0, 2), Batch()});
    for (const auto& [qubits, perRow] : {std::pair(1, 2), {5, 200}, {9, 9}, {12, 1}}) {
      add("matrices", {mixed(qubits, 10),
                       sums(qubits, 1)
                           .add(randomHermitian(qubits, perRow, random))
                           .add(randomHermitian(qubits, 3, random), "0.5 X0"),
                       {2}});
    }
  }
  // So many that a GPU's thread block takes several tiles in turn, and that a CPU makes several
  // runs.
  Circuit few = randomCircuit(13, 0, 1, false, random);
  for (const int qubit : {12, 0}) few.add("ry", {qubit}, {Angle::parameter(0)});
  cases.push_back(
      caseOf(kind, "manyTiles", VALUE_TYPE_COMPLEX64, {few, "Z0 + X12", {1100}, Batch()}));
  return cases;
}

}  // namespace paddle
