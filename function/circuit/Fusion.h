// The planner's first part: multiplies neighbouring gates together, and sorts out the cheap kinds.
#pragma once

#include <array>

#include "paddle/function/circuit/Circuit.h"

namespace paddle {

using Matrix4 = std::array<complex128, 16>;

constexpr Matrix4 kSwap = {1, 0, 0, 0, /**/ 0, 0, 1, 0, /**/ 0, 1, 0, 0, /**/ 0, 0, 0, 1};

bool isSwap(const std::vector<complex128>& matrix);

/// A swap only changes which wire holds which qubit, so steps act on wires. Wire w starts as qubit
/// w.
struct Step {
  enum Kind {
    /// Multiplies by `factor`, or by a bound angle's e^(i x), where all of `controls` are 1.
    kTerm,
    /// RY(2 x) for a bound angle x, with no controls.
    kRotation,
    /// A 2 x 2 matrix.
    kSingle,
    /// A 4 x 4 matrix with no controls, whose low bit is the lower wire.
    kPair,
  };

  Kind kind = kTerm;
  uint64_t targets = 0;
  uint64_t controls = 0;
  complex128 factor = 1;
  /// An index into `FusedCircuit::angles`, or -1.
  int angle = -1;
  /// Where the matrix starts in `FusedCircuit::numbers`.
  size_t matrix = 0;
};

struct FusedCircuit {
  /// Steps, and then perhaps one gate that is too wide for them.
  struct Segment {
    std::vector<Step> steps;
    /// Without targets if there is none.
    CircuitGate wide;
  };

  std::vector<Segment> segments;
  std::vector<complex128> numbers;
  /// The expressions that a call must bind.
  std::vector<Angle> angles;
  /// The qubit that each wire holds at the end.
  std::vector<int> finalQubit;
};

FusedCircuit fuse(const Circuit& circuit);

}  // namespace paddle
