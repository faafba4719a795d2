// What the planner makes and a back end runs: a circuit as passes over the state.
//
// A pass takes the state one tile at a time: the amplitudes whose indices differ only in the tile's
// bits. Within a pass, each stage holds blocks of a tile in the fastest memory, and applies its
// operations to them. Every position here is a bit of the index as the pass loads it.
#pragma once

#include <variant>

#include "paddle/function/circuit/Circuit.h"
#include "paddle/function/circuit/plan/PermutationPass.h"

namespace paddle {

/// Multiplies by `factor`, or by a bound angle's e^(i x), where all of `mask` are 1. A bound angle
/// is one that depends on parameters, so that each call must work it out.
struct Term {
  uint64_t mask = 0;
  complex128 factor = 1;
  /// An index into `Plan::angles`, or -1.
  int angle = -1;
};

/// The product of `constant` and the terms. No term's mask has a bit of the block, so it is one
/// number for a whole block.
struct PhaseFactor {
  complex128 constant = 1;
  std::vector<Term> terms;
};

// In the operations below, an `unsigned` mask is in bits of the block's own index, f is `factor`,
// and (a, b) is a pair of amplitudes that differ in the target.

/// Multiplies by f where all of `mask` are 1.
struct PhaseOp {
  unsigned mask = 0;
  PhaseFactor factor;
};

/// (a - tangent f b, tangent a + f b): a rotation divided by its cosine.
struct ShearOp {
  unsigned target = 0;
  double tangent = 0;
  PhaseFactor factor;
};

/// A shear between two factors of b, of which the second only serves to save arithmetic. The
/// planner undoes it later, and likewise the second of two signs.
struct ScaledShearOp {
  /// What the product of `before` and `after` is. A pair then takes 4 multiply-adds in the first
  /// case and 6 in the others, in place of 8.
  enum Product { kSquaredCosine, kReal, kRealPartOne, kImaginaryPartOne };

  unsigned target = 0;
  double tangent = 0;
  complex128 before = 1;
  double after = 1;
  Product product = kReal;
  /// First, each of these bits that is 1 negates b.
  unsigned partners = 0;
  /// Each of these positions outside the block that is 1 negates both factors.
  uint64_t signs = 0;
};

/// (cosine a - sine f b, sine a + cosine f b).
struct RotationOp {
  unsigned target = 0;
  double cosine = 1;
  double sine = 0;
  /// Unless it is -1, the cosine and the sine are those of this bound angle.
  int angle = -1;
  PhaseFactor factor;
};

/// A 2 x 2 matrix, where all its controls are 1: those in the block, and those at other positions.
struct SingleOp {
  unsigned target = 0;
  unsigned blockControls = 0;
  uint64_t otherControls = 0;
  /// Where the matrix starts in `Plan::numbers`.
  size_t matrix = 0;
};

/// A 4 x 4 matrix, whose low bit is the lower target.
struct PairOp {
  unsigned targets = 0;
  /// Where the matrix starts in `Plan::numbers`.
  size_t matrix = 0;
};

/// A phase, which is conjugated where an odd number of the bits of both parities is 1.
struct ParityOp {
  unsigned mask = 0;
  unsigned parity = 0;
  /// Positions outside the block.
  uint64_t otherParity = 0;
  Term phase;
};

/// Exchanges a and b, where all its controls are 1.
struct FlipOp {
  unsigned target = 0;
  unsigned controls = 0;
  uint64_t otherControls = 0;

  /// Whether it adds a constant, or one other bit, to its target over GF(2), whatever the bits
  /// outside are.
  bool isLinear() const {
    return controls == 0 || (otherControls == 0 && (controls & (controls - 1)) == 0);
  }
};

constexpr int kMaxDenseTargets = 4;

/// Any matrix on two or more targets, whose low bit is the lowest of them, with a SingleOp's
/// controls.
struct DenseOp {
  unsigned targets = 0;
  unsigned blockControls = 0;
  uint64_t otherControls = 0;
  /// Where the matrix starts in `Plan::numbers`.
  size_t matrix = 0;
};

using BlockOp = std::variant<PhaseOp, ShearOp, ScaledShearOp, RotationOp, SingleOp, PairOp,
                             ParityOp, FlipOp, DenseOp>;

struct Stage {
  /// Bit j of a block's index is the position `block[j]`.
  std::vector<int> block;
  /// They run first, on the whole tile, and their `unsigned` masks are in bits of its index. A
  /// pass's first stage has none.
  std::vector<FlipOp> flips;
  std::vector<BlockOp> ops;
};

/// Many gates for one reading and writing of the state.
struct TilePass {
  /// Ascending.
  std::vector<int> tile;
  /// The pass stores the bit at `tile[j]` to the position `storeTo[j]`.
  std::vector<int> storeTo;
  std::vector<Stage> stages;
  /// Positions outside the tile. Where one of them is 1 the state is 0, so the pass may skip it. No
  /// operation refers to them.
  uint64_t zeros = 0;
};

/// One matrix that is too wide for a block. ApplyGate's kernels run it.
struct MatrixPass {
  std::vector<int> targets;
  uint64_t controls = 0;
  MatrixGate matrix;
};

/// One evolution, which goes over the state once for each order of its series.
struct EvolutionPass {
  std::vector<int> targets;
  uint64_t controls = 0;
  EvolutionGate evolution;
};

using Pass = std::variant<TilePass, MatrixPass, EvolutionPass, PermutationPass>;

/// Between its passes a state is scaled and its qubits are out of order. Only the whole plan equals
/// the circuit.
struct Plan {
  int qubits = 0;
  std::vector<Pass> passes;
  /// The operations' matrices, by rows.
  std::vector<complex128> numbers;
  /// The expressions that a call must bind.
  std::vector<Angle> angles;
  /// Whether it is right only for the state of all zeros.
  bool fromZeros = false;
};

}  // namespace paddle
