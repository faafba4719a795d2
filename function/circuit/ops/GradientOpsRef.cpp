// The definitions of the gradient functions. For each parameter, the state's derivative goes
// forwards beside it, one gate at a time: d(U s) = U ds + dU s. No gate is undone, and none fused.
#include "paddle/function/circuit/AngleEvaluation.h"
#include "paddle/function/circuit/GateAlgebra.h"
#include "paddle/function/circuit/Match.h"
#include "paddle/function/circuit/ops/GradientOps.h"
#include "paddle/function/circuit/ops/ReferenceGates.h"
#include "paddle/math/base/Bits.h"

namespace paddle {
namespace {

template <class T>
void writeRow(const ItemRows& rows, size_t item, const std::vector<T>& row) {
  if (row.empty()) return;
  rows.at(item).copyFrom(Array::of({row.size()}, row).convert(rows.array->valueType()));
}

void addTimes(Amplitudes& sum, complex128 factor, const Amplitudes& other) {
  for (size_t i = 0; i < sum.size(); ++i) sum[i] += factor * other[i];
}

double realProduct(const Amplitudes& bra, const Amplitudes& ket) {
  long double sum = 0;
  for (size_t i = 0; i < bra.size(); ++i)
    sum += bra[i].real() * ket[i].real() + bra[i].imag() * ket[i].imag();
  return static_cast<double>(sum);
}

// Each gate with an angle x is exp(-i x H), so its derivative matrix is -i H times its own.
std::vector<PauliTerm> generatorOf(const CircuitGate& gate) {
  using Terms = std::vector<PauliTerm>;
  return match(
      gate.action, [](const MatrixGate&) { return Terms(); },
      [](const PhaseGate&) {
        return Terms{{-1, 0, 0}};
      },
      [](const RotationGate&) {
        return Terms{{0.5, 1, 1}};
      },
      [](const Channel&) -> Terms { refuseChannel(); },
      [](const EvolutionGate& evolution) { return evolution.hamiltonian; },
      [](const PauliRotationGate& own) {
        return Terms{{0.5, own.flips, own.signs}};
      });
}

Amplitudes derivativeOf(const Circuit& circuit, const std::vector<double>& parameters, int by,
                        Amplitudes state) {
  Amplitudes derivative(state.size());
  for (const CircuitGate& gate : circuit.gates()) {
    applyReferenceGate(gate, parameters, circuit.qubits(), state);
    applyReferenceGate(gate, parameters, circuit.qubits(), derivative);
    const Angle* angle = angleOf(gate);
    if (angle == nullptr || angle->isNumber()) continue;
    const std::vector<AngleOp>& ops = angle->ops();
    const double slope =
        angleDerivative(ops.data(), ops.data() + ops.size(), parameters.data(), by);
    if (slope != 0)
      addTimes(derivative, {0, -slope}, timesHamiltonian(gate, generatorOf(gate), state));
  }
  return derivative;
}

Amplitudes timesObservable(ProductObservables& observables, size_t which, int qubits,
                           const Amplitudes& state) {
  std::vector<PauliTerm> terms;
  for (const PauliTerm& term : observables.paulis().terms()) {
    if (term.observable == which) terms.push_back(term);
  }
  Amplitudes product = timesHamiltonian({listBits(lowBits(qubits))}, terms, state);
  for (const auto& [observable, entries] : observables.matrices()) {
    for (size_t row = 0; row < state.size() && observable == which; ++row) {
      for (int at = entries.rows()[row]; at < entries.rows()[row + 1]; ++at)
        product[row] += entries.values().data<complex128>()[at] * state[entries.cols()[at]];
    }
  }
  return product;
}

void findItem(const GradientProblem& problem, size_t item) {
  const Circuit& circuit = problem.planned->circuit;
  const int qubits = circuit.qubits();
  const auto parameters = problem.parameters.read<double>(item);
  Amplitudes initial(bit(qubits));
  initial[0] = 1;
  if (problem.initial) initial = problem.initial.read<complex128>(item);
  Amplitudes state = initial;
  for (const CircuitGate& gate : circuit.gates())
    applyReferenceGate(gate, parameters, qubits, state);

  // The function that is differentiated changes by Re <costate|d state>.
  Amplitudes costate(state.size());
  if (problem.observables == nullptr) {
    costate = problem.cotangent.read<complex128>(item);
  } else {
    const size_t count = problem.observables->paulis().count();
    const auto weights =
        problem.cotangent ? problem.cotangent.read<double>(item) : std::vector<double>(count, 1);
    std::vector<double> values;
    for (size_t which = 0; which < count; ++which) {
      if (problem.kind == GradientKind::kGradient && which != item % count) continue;
      const Amplitudes product = timesObservable(*problem.observables, which, qubits, state);
      values.push_back(realProduct(state, product));
      addTimes(costate, 2 * weights[which], product);
    }
    if (problem.values) writeRow(problem.values, item, values);
  }
  if (!problem.gradients) return;

  std::vector<double> gradient(parameters.size());
  for (size_t by = 0; by < gradient.size(); ++by) {
    gradient[by] =
        realProduct(costate, derivativeOf(circuit, parameters, static_cast<int>(by), initial));
  }
  writeRow(problem.gradients, item, gradient);
  if (!problem.initialGradient) return;
  for (auto gate = circuit.gates().rbegin(); gate != circuit.gates().rend(); ++gate)
    applyReferenceGate(adjointOf(*gate), parameters, qubits, costate);
  writeRow(problem.initialGradient, item, costate);
}

}  // namespace

void GradientOp::reference(const GradientProblem& problem) {
  for (size_t item = 0; item < problem.items; ++item) findItem(problem, item);
}

}  // namespace paddle
