// The planner's first pass: multiplies neighbouring gates together, and sorts out the cheap kinds.
#pragma once

#include <optional>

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

FusedCircuit fuse(const Circuit& circuit);

}  // namespace paddle
