// The planner: collapses ladders, fuses, tiles, blocks and writes operations. docs/planner.md
// follows a circuit through it.
#pragma once

#include <optional>

#include "paddle/function/circuit/plan/Outline.h"
#include "paddle/function/circuit/plan/Plan.h"

namespace paddle {

struct PlanOptions {
  /// Whether the plan need only be right for the state of all zeros.
  bool fromZeros = false;
  /// Tests set these. Otherwise the planner chooses: see FusionRules, `effortFor` and
  /// `respellRotations`.
  std::optional<bool> hasFlips;
  std::optional<Effort> effort;
  std::optional<bool> respells;
};

/// As much as a saved pass would pay for. It never reads a clock, so a plan is always the same.
Effort effortFor(const Geometry& geometry, int qubits);

Plan planCircuit(const Circuit& circuit, const Geometry& geometry, const PlanOptions& options = {});

/// The choices of a plan for the circuit, made to leave room for Pauli errors.
Outline outlineOf(const Circuit& circuit, const Geometry& geometry,
                  const PlanOptions& options = {});
/// The plan is right for any circuit on as many qubits. It is fast if that has the gates of the
/// outline's circuit, apart from their numbers and from further X, Y and Z.
Plan planAlong(const Circuit& circuit, const Outline& outline);

}  // namespace paddle
