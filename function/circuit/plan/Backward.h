// The plan of a gradient by the adjoint method.
//
// For a real function L of a circuit's final state, the costate is the vector g for which
// dL = Re <g|d state>. Undoing the gates on both, from the last to the first, gives the pair as it
// stands at each gate. An operation exp(x G) of that walk then has dL/dx = -Re <g|G|state>.
//
// So the walk is an ordinary plan, that of the inverse circuit, which a back end runs on two states
// at once. At each bound angle it takes that inner product, and the chain rule does the rest.
#pragma once

#include <optional>

#include "paddle/function/circuit/AngleEvaluation.h"
#include "paddle/function/circuit/plan/Geometry.h"
#include "paddle/function/circuit/plan/Plan.h"
#include "paddle/function/measure/ObservableProduct.h"

namespace paddle {

/// The last gates of a circuit that are not undone yet, up to one that the two states cannot share.
struct BackwardPart {
  /// If the plan begins with an evolution whose time is bound, its H and its controls. That time
  /// comes just before the plan's angles.
  std::unique_ptr<ProductObservables> hamiltonian;
  uint64_t controls = 0;
  Plan plan;
  /// The number of the plan's first angle in `BackwardPlan::angles`.
  size_t firstAngle = 0;
  /// A matrix that was rounded is not quite undone by its adjoint, which is then the whole plan.
  /// This one follows on the state alone, and makes up the difference.
  std::optional<MatrixPass> correction;
};

struct BackwardPlan {
  std::vector<BackwardPart> parts;
  /// The adjoint of the gates that no gate with parameters precedes. Only the costate needs it, and
  /// only for the gradient of the initial state. These gates need not be unitary.
  Circuit early;

  /// Those of all the parts.
  AngleCode angles;
  /// What each angle's inner product must be multiplied by, since a plan scales its states.
  std::vector<double> weights;
  /// Parameter p occurs in the angles `uses[firstUse[p]]` up to `uses[firstUse[p + 1]]`.
  std::vector<int64_t> firstUse;
  std::vector<int> uses;
};

/// Training runs a plan many times, so it is worth a thorough search. Throws if a gate that must be
/// undone is not unitary.
BackwardPlan planBackward(const Circuit& circuit, const Geometry& geometry);

/// The same gates without the global phases, which no observable sees.
Circuit withoutGlobalPhases(const Circuit& circuit);

/// The bound angles of an operation: those of its factor's terms, and then its own.
std::vector<int> anglesOf(const BlockOp& op);

}  // namespace paddle
