// What the cross-check must know of the gradient functions. A derivative at a minimum is a sum that
// cancels to nothing, so each result is held to the size of its terms.
#include <algorithm>

#include "paddle/function/circuit/GateAlgebra.h"
#include "paddle/function/circuit/ops/GradientOps.h"

namespace paddle {
namespace {

double normOf(const ItemRows& states, size_t item) {
  double squares = 0;
  for (const complex128 amplitude : states.read<complex128>(item)) squares += std::norm(amplitude);
  return std::sqrt(squares);
}

// Bounds on the observables' norms.
std::vector<double> normsOf(ProductObservables& observables) {
  std::vector<double> norms(observables.paulis().count());
  for (const PauliTerm& term : observables.paulis().terms())
    norms[term.observable] += std::abs(term.weight);
  for (const auto& [observable, entries] : observables.matrices()) {
    double most = 0;
    for (size_t row = 0; row < entries.shape()[0]; ++row) {
      double sum = 0;
      for (int at = entries.rows()[row]; at < entries.rows()[row + 1]; ++at)
        sum += std::abs(entries.values().data<complex128>()[at]);
      most = std::max(most, sum);
    }
    norms[observable] += most;
  }
  return norms;
}

// For each parameter, a bound on how fast it moves a state of norm 1.
std::vector<double> speedsOf(const Circuit& circuit, const std::vector<double>& parameters) {
  std::vector<double> speeds(parameters.size());
  for (const CircuitGate& gate : circuit.gates()) {
    const Angle* angle = angleOf(gate);
    if (angle == nullptr) continue;
    const auto* evolution = std::get_if<EvolutionGate>(&gate.action);
    const std::vector<AngleOp>& ops = angle->ops();
    for (const AngleOp& op : ops) {
      if (op.kind != AngleOp::kParameter) continue;
      speeds[op.parameter] += (evolution != nullptr ? weightOf(evolution->hamiltonian) : 1) *
                              std::abs(angleDerivative(ops.data(), ops.data() + ops.size(),
                                                       parameters.data(), op.parameter));
    }
  }
  return speeds;
}

std::vector<double> termSizes(const GradientProblem& problem) {
  const std::vector<double> norms =
      problem.observables != nullptr ? normsOf(*problem.observables) : std::vector<double>();
  std::vector<double> ofValues;
  std::vector<double> ofGradients;
  for (size_t item = 0; item < problem.items; ++item) {
    const double state = problem.initial ? normOf(problem.initial, item) : 1;
    double size = 0;
    if (problem.kind == GradientKind::kExpectation) {
      for (const double norm : norms) ofValues.push_back(norm * state * state);
      continue;
    }
    if (problem.kind == GradientKind::kGradient) {
      size = ofValues.emplace_back(norms[item % norms.size()] * state * state);
    } else if (norms.empty()) {
      size = normOf(problem.cotangent, item) * state;
    } else {
      const std::vector<double> weights = problem.cotangent.read<double>(item);
      for (size_t i = 0; i < norms.size(); ++i)
        size += std::abs(weights[i]) * norms[i] * state * state;
    }
    for (const double speed :
         speedsOf(problem.planned->circuit, problem.parameters.read<double>(item)))
      ofGradients.push_back(size * speed);
  }
  ofValues.insert(ofValues.end(), ofGradients.begin(), ofGradients.end());
  return ofValues;
}

}  // namespace

CrossCheckRules crossCheckRules(GradientKind kind) {
  const auto about = [kind](auto answer) {
    return [=](const FuncConfig& config, const BufferArgs& inputs, const BufferArgs& outputs) {
      GradientOp op(kind);
      op.configure(config);
      return answer(op.validate(inputs, outputs));
    };
  };
  CrossCheckRules rules;
  rules.mixesRows = true;
  rules.termSizes = about(termSizes);
  rules.workingType = about([](const GradientProblem& problem) { return problem.type; });
  // The sums over a state are in double precision, so it is the gates that make the rounding.
  rules.longestSum = about([](const GradientProblem& problem) {
    return static_cast<double>(16 + problem.planned->circuit.gates().size());
  });
  rules.referenceOps = about([](const GradientProblem& problem) {
    const size_t sweeps = problem.gradients ? 1 + problem.parameters.row.extent : 1;
    return static_cast<double>(GradientOp::ops(problem)) * static_cast<double>(sweeps);
  });
  return rules;
}

}  // namespace paddle
