// A program as flat tables, which both devices walk.
//
// A step is a gate, or a site: a channel, a measurement or a reset. Most shots take a site's first
// Kraus operator, so as a step it is that operator, and it fuses with its neighbours. A block is
// such a run of steps on two qubits, with their product. A pass is a run of blocks whose targets
// lie in one tile. A shot that takes another operator runs that block's steps one by one.
#pragma once

#include "paddle/function/circuit/Program.h"
#include "paddle/function/measure/PauliTerm.h"

namespace paddle {

struct alignas(16) Amplitude {
  double re;
  double im;
};

/// A matrix on bits of an index.
struct ShotGate {
  /// The number of targets, or -1 for a gate that does nothing.
  int count = -1;
  /// Its first entry among the numbers.
  int matrix = 0;
  uint32_t controls = 0;
  /// The controls outside its pass's tile, as qubits.
  uint32_t outerControls = 0;
  /// The targets and `controls`.
  uint32_t fixed = 0;
  uint8_t targets[6] = {};
};

struct ShotBlock {
  ShotGate product;
  int firstStep;
  int endStep;
};

struct ShotSite {
  /// Its first operator, on the whole state. The others' entries follow.
  ShotGate first;
  /// 0 for a measurement or a reset, of which `first` has only the qubit.
  int operators;
  /// Their probabilities among the reals, or -1 if those depend on the state.
  int probabilities;
  /// A number below this draws the first operator, whatever the state.
  double sure;
  int step;
  /// For a measurement, its place in the memory, and else -1.
  int clbit;
  bool inverted;
};

struct ShotPass {
  /// The qubits of its tile, which are the bits that its steps name, in ascending order.
  uint32_t tile;
  int firstBlock;
  int endBlock;
  int firstSite;
  int endSite;
};

/// As an Instruction, but kGates runs the pass `operand`, and stands for mid-circuit measurements
/// and resets too.
struct ShotInstruction {
  Instruction::Kind kind;
  int operand;
  /// A jump's target, a final measurement's qubit, or a readout error's first probability.
  int target;
  /// A readout error's number of bits, or 1 for an inverted measurement.
  int count;
  /// The ends of its formulas among the operations, which start at `formula`: a condition, or an
  /// offset and a value. A readout error has a kBits for each of its bits.
  int formula;
  int middle;
  int end;
  /// Of an assignment, whose first bit is `operand`.
  int span;
};

struct ShotTables {
  int qubits;
  int tileBits;
  int words;
  /// The final measurements follow the instructions.
  int instructionCount;
  int finalCount;
  int termCount;
  int observableCount;
  int mostOperators;
  const ShotInstruction* instructions;
  const ShotPass* passes;
  const ShotBlock* blocks;
  const ShotGate* steps;
  const ShotSite* sites;
  const Amplitude* numbers;
  const double* reals;
  const FormulaOp* formulas;
  const PauliTerm* terms;
  const uint64_t* memory;
};

/// The tables in one block of bytes, which may be copied to a GPU.
class EncodedShots {
 public:
  EncodedShots(const Program& program, const std::vector<PauliTerm>& terms, int tileBits);

  const std::vector<Amplitude>& bytes() const { return bytes_; }
  /// For a copy of the bytes at this address.
  ShotTables at(const void* address) const;

 private:
  ShotTables counts_{};
  std::vector<size_t> offsets_;
  std::vector<Amplitude> bytes_;
};

/// Why RunShots cannot run a program, or nothing if it can.
std::string obstacleToShots(const Program& program);

/// An equal circuit, in an order that makes long blocks and few passes. Global phases go.
Circuit orderedForShots(const Circuit& circuit);

/// The qubits that each tile has, so that the state is copied in runs.
constexpr uint32_t kLowTileQubits = 7;
/// The smaller of the devices' tiles, for which circuits are ordered.
constexpr int kGpuTileBits = 12;

}  // namespace paddle
