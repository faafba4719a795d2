#pragma once

#include <cstdint>
#include <variant>

#include "paddle/math/ValueType.h"

namespace paddle {

/// Multiplies by `factor`, or by a bound angle's e^(i x). It has no target.
struct PhaseStep {
  complex128 factor = 1;
  /// An index into `FusedCircuit::angles`, or -1.
  int angle = -1;
};

/// RY(2 x) for a bound angle x, with no controls.
struct RotationStep {
  /// An index into `FusedCircuit::angles`.
  int angle = 0;
};

/// A 2 x 2 matrix.
struct SingleStep {
  /// Where it starts in `FusedCircuit::numbers`.
  size_t matrix = 0;
};

/// A 4 x 4 matrix with no controls, whose low bit is the lower wire.
struct PairStep {
  /// Where it starts in `FusedCircuit::numbers`.
  size_t matrix = 0;
};

/// A phase, which is conjugated where an odd number of these wires is 1. They are among the step's
/// controls, and the others must all be 1 as usual.
struct ParityStep {
  uint64_t parity = 0;
  PhaseStep phase;
};

/// X, CX, a Toffoli and so on, which only move amplitudes.
struct FlipStep {};

/// Any matrix on two or more targets, whose bits are in the order of the wires.
struct DenseStep {
  /// Where it starts in `FusedCircuit::numbers`.
  size_t matrix = 0;
};

/// What is left of gates after fusion, and what the planner schedules. Scheduling looks only at the
/// two masks. A swap only changes which wire holds which qubit, so the masks are of wires. Wire w
/// starts as qubit w.
struct Step {
  /// The wires whose two values it mixes, which must be in its tile and in its block.
  uint64_t targets = 0;
  /// It acts only where these are 1. They may be anywhere.
  uint64_t controls = 0;
  std::variant<PhaseStep, RotationStep, SingleStep, PairStep, ParityStep, FlipStep, DenseStep>
      action;

  bool isFlip() const { return std::holds_alternative<FlipStep>(action); }
};

}  // namespace paddle
