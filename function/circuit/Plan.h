// A circuit as passes over the state. It knows no device, only the sizes of one.
//
// A pass takes the state one tile at a time: the amplitudes whose indices differ only in the tile's
// bits. Within a pass, each stage holds blocks of a tile in the fastest memory, and applies its
// operations to them. Every position here is a bit of the index as the pass loads it.
#pragma once

#include <string>

#include "paddle/function/circuit/Circuit.h"

namespace paddle {

struct Geometry {
  /// Shared memory on a GPU, and the second cache on a CPU.
  int tileBits;
  /// Registers on a GPU, and the first cache on a CPU.
  int blockBits;
  /// The lowest bits are in every tile, so that memory is read in whole lines.
  int lowBits;
  /// Whether a pass's first stage loads its blocks straight from the state and its last stores
  /// them. Those blocks then leave out the low bits.
  bool direct;
};

/// Multiplies by `factor`, or by a bound angle's e^(i x), where all of `mask` are 1.
struct Term {
  uint64_t mask = 0;
  complex128 factor = 1;
  int angle = -1;
};

/// With f the product of `factor` and the terms, and (a, b) a pair that differs in the target:
struct BlockOp {
  enum Kind {
    /// Multiplies by f where all of `blockMask` are 1.
    kPhase,
    /// (a - sine f b, sine a + f b): a rotation divided by its cosine, so `sine` is the tangent.
    kShear,
    /// (cosine a - sine f b, sine a + cosine f b), or the same with a bound angle's.
    kRotation,
    /// A 2 x 2 matrix, where all of `blockMask` and `controls` are 1.
    kSingle,
    /// A 4 x 4 matrix.
    kPair,
  };

  Kind kind = kPhase;
  /// These two are in bits of the block's own index.
  unsigned targets = 0;
  unsigned blockMask = 0;
  uint64_t controls = 0;
  complex128 factor = 1;
  /// No mask has a bit of the block.
  std::vector<Term> terms;
  double cosine = 1;
  double sine = 0;
  int angle = -1;
  /// Where the matrix starts in `Plan::numbers`.
  size_t matrix = 0;
};

struct Stage {
  /// Bit j of a block's index is the position `block[j]`.
  std::vector<int> block;
  std::vector<BlockOp> ops;
};

struct Pass {
  /// Ascending.
  std::vector<int> tile;
  /// The pass stores the bit at `tile[j]` to the position `storeTo[j]`.
  std::vector<int> storeTo;
  std::vector<Stage> stages;
  /// If it has targets, the pass is this one gate instead: an evolution, or a matrix as ApplyGate
  /// runs it.
  CircuitGate wide;
};

struct Plan {
  int qubits = 0;
  std::vector<Pass> passes;
  std::vector<complex128> numbers;
  /// The expressions that a call must bind.
  std::vector<Angle> angles;

  /// A line for each pass.
  std::string toString() const;
};

/// The geometry must leave two bits of a tile beside the low ones, unless the tile is the state.
Plan planCircuit(const Circuit& circuit, const Geometry& geometry);

/// For states of this type and size.
Geometry gpuGeometry(ValueType type, int qubits);
Geometry cpuGeometry(ValueType type, int qubits);

}  // namespace paddle
