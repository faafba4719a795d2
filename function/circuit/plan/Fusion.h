// The planner's second pass: multiplies neighbouring gates together, and sorts out the cheap kinds.
#pragma once

#include <optional>

#include "paddle/function/circuit/plan/Ladders.h"
#include "paddle/function/circuit/plan/Plan.h"
#include "paddle/function/circuit/plan/Step.h"

namespace paddle {

struct FusedCircuit {
  /// Steps, and then one gate that no step can stand for. No step moves to another segment.
  struct Segment {
    std::vector<Step> steps;
    /// That gate's own pass, on wires. Only the last segment has none.
    std::optional<Pass> wide;
  };

  std::vector<Segment> segments;
  /// The steps' matrices, by rows.
  std::vector<complex128> numbers;
  /// The expressions that a call must bind.
  std::vector<Angle> angles;
  /// The qubit that each wire holds at the end.
  std::vector<int> finalQubit;
};

struct FusionRules {
  /// Whether CX and its kin become flips, and other controlled gates stay matrices. Otherwise each
  /// becomes a phase between one-qubit gates, which is better if those merge with their neighbours.
  bool hasFlips = true;
  /// A matrix on more targets gets a pass of its own.
  int maxTargets = kMaxDenseTargets;
};

FusedCircuit fuse(const std::vector<KeptGate>& gates, int qubits, const FusionRules& rules);

/// The wires that a segment's wide gate acts on.
uint64_t targetsOf(const Pass& wide);

}  // namespace paddle
