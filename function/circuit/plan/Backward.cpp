#include "paddle/function/circuit/plan/Backward.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "paddle/function/circuit/GateAlgebra.h"
#include "paddle/function/circuit/Match.h"
#include "paddle/function/circuit/plan/Planner.h"
#include "paddle/math/base/Arithmetic.h"
#include "paddle/math/base/Bits.h"
#include "paddle/math/base/Fail.h"

namespace paddle {
namespace {

using Square = std::vector<complex128>;

// How far a matrix may be from unitary, to count as exact, and to count as rounded.
constexpr double kExact = 1e-13;
constexpr double kRounded = 1e-2;

// 1 + sign a b.
Square onePlus(double sign, const Square& a, const Square& b, size_t side) {
  Square result(side * side);
  for (size_t at = 0; at < result.size(); ++at) {
    complex128 sum;
    for (size_t k = 0; k < side; ++k)
      sum += times(a[at / side * side + k], b[k * side + at % side]);
    result[at] = (at % (side + 1) == 0 ? 1.0 : 0.0) + sign * sum;
  }
  return result;
}

// With E = 1 - adjoint(M) M, the inverse of M is (1 + E + E^2 + ...) adjoint(M).
std::optional<MatrixPass> correctionFor(const CircuitGate& gate, const CircuitGate& adjoint) {
  const auto* matrix = std::get_if<MatrixGate>(&gate.action);
  if (matrix == nullptr) return std::nullopt;
  const size_t side = size_t{1} << gate.targets.size();
  const Square error =
      onePlus(-1, std::get<MatrixGate>(adjoint.action).entries, matrix->entries, side);
  double squares = 0;
  for (const complex128 entry : error) squares += std::norm(entry);
  if (std::sqrt(squares) <= kExact) return std::nullopt;
  if (!(std::sqrt(squares) <= kRounded)) {
    fail(
        "a gradient must undo each gate that follows a parameter, but the matrix on the qubits "
        "[{}] is not unitary",
        fmt::join(gate.targets, ", "));
  }
  Square series(side * side);
  for (int order = 0; order < 9; ++order) series = onePlus(1, error, series, side);
  return MatrixPass{gate.targets, gate.controls, {series}};
}

const PhaseFactor* factorOf(const BlockOp& op) {
  using Result = const PhaseFactor*;
  return match(
      op, [](const PhaseOp& own) { return &own.factor; },
      [](const ShearOp& own) { return &own.factor; }, [](const ScaledShearOp&) { return Result(); },
      [](const RotationOp& own) { return &own.factor; }, [](const SingleOp&) { return Result(); },
      [](const PairOp&) { return Result(); }, [](const ParityOp&) { return Result(); },
      [](const FlipOp&) { return Result(); }, [](const DenseOp&) { return Result(); });
}

// Shears make both states grow, and phases on the whole state take that back.
void weighAngles(const Plan& plan, double* weights) {
  double growth = 1;
  for (const Pass& pass : plan.passes) {
    const auto* tiled = std::get_if<TilePass>(&pass);
    if (tiled == nullptr) continue;
    for (const Stage& stage : tiled->stages) {
      for (const BlockOp& op : stage.ops) {
        for (const int angle : anglesOf(op)) weights[angle] = 1 / growth;
        if (const auto* shear = std::get_if<ShearOp>(&op))
          growth *= 1 + shear->tangent * shear->tangent;
        if (const auto* phase = std::get_if<PhaseOp>(&op); phase != nullptr && phase->mask == 0)
          growth *= std::norm(phase->factor.constant);
      }
    }
  }
}

void listUses(BackwardPlan& plan, size_t parameters) {
  std::vector<std::vector<int>> uses(parameters);
  for (int angle = 0; angle < static_cast<int>(plan.angles.size()); ++angle) {
    for (int64_t at = plan.angles.starts[angle]; at < plan.angles.starts[angle + 1]; ++at) {
      const AngleOp& op = plan.angles.ops[at];
      if (op.kind != AngleOp::kParameter) continue;
      std::vector<int>& own = uses[op.parameter];
      if (own.empty() || own.back() != angle) own.push_back(angle);
    }
  }
  plan.firstUse = {0};
  for (const std::vector<int>& own : uses) {
    plan.uses.insert(plan.uses.end(), own.begin(), own.end());
    plan.firstUse.push_back(static_cast<int64_t>(plan.uses.size()));
  }
}

}  // namespace

std::vector<int> anglesOf(const BlockOp& op) {
  std::vector<int> angles;
  if (const PhaseFactor* factor = factorOf(op)) {
    for (const Term& term : factor->terms) angles.push_back(term.angle);
  }
  if (const auto* rotation = std::get_if<RotationOp>(&op)) angles.push_back(rotation->angle);
  if (const auto* parity = std::get_if<ParityOp>(&op)) angles.push_back(parity->phase.angle);
  angles.erase(std::remove(angles.begin(), angles.end(), -1), angles.end());
  return angles;
}

Circuit withoutGlobalPhases(const Circuit& circuit) {
  Circuit result = withoutGates(circuit, circuit.qubits());
  for (const CircuitGate& gate : circuit.gates()) {
    if (gate.controls != 0 || !gate.targets.empty()) result.add(gate);
  }
  return result;
}

BackwardPlan planBackward(const Circuit& circuit, const Geometry& geometry) {
  const std::vector<CircuitGate>& gates = circuit.gates();
  std::vector<bool> isLate;
  uint64_t reached = 0;
  for (const CircuitGate& gate : gates) {
    const uint64_t qubits = maskOf(gate.targets) | gate.controls;
    isLate.push_back(hasParameter(gate) || (qubits & reached) != 0);
    if (isLate.back()) reached |= qubits;
  }

  const Circuit empty = withoutGates(circuit, circuit.qubits());
  BackwardPlan result{{}, empty};
  BackwardPart part;
  Circuit undone = empty;
  const auto endPart = [&] {
    if (undone.gates().empty()) return;
    part.plan = planCircuit(std::exchange(undone, empty), geometry, {false, {}, kThorough});
    part.firstAngle = result.angles.size();
    for (const Angle& angle : part.plan.angles) result.angles.add(angle);
    result.weights.resize(result.angles.size());
    weighAngles(part.plan, result.weights.data() + part.firstAngle);
    result.parts.push_back(std::exchange(part, {}));
  };
  for (size_t at = gates.size(); at-- > 0;) {
    const CircuitGate adjoint = adjointOf(gates[at]);
    if (!isLate[at]) {
      result.early.add(adjoint);
      continue;
    }
    if (const auto* evolution = std::get_if<EvolutionGate>(&adjoint.action);
        evolution != nullptr && hasParameter(adjoint) && !evolution->hamiltonian.empty()) {
      endPart();
      std::vector<PauliTerm> terms;
      terms.reserve(evolution->hamiltonian.size());
      for (const PauliTerm& term : evolution->hamiltonian) {
        terms.push_back({term.weight, scatterBits(term.flips, adjoint.targets),
                         scatterBits(term.signs, adjoint.targets)});
      }
      part.hamiltonian = std::make_unique<ProductObservables>(Observables(std::move(terms)));
      part.controls = adjoint.controls;
      // G is -i H, so the derivative is minus the imaginary part of <g|H|state>.
      result.angles.add(evolution->time);
      result.weights.push_back(-1);
    }
    // The planner must not move an inner product between such a matrix and its correction.
    std::optional<MatrixPass> correction = correctionFor(gates[at], adjoint);
    if (correction) endPart();
    undone.add(adjoint);
    part.correction = std::move(correction);
    if (part.correction) endPart();
  }
  endPart();
  listUses(result, circuit.parameters().size());
  return result;
}

}  // namespace paddle
