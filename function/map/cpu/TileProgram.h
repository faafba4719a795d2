// A pass's code as a list of loops over one tile, with registers for the values between them.
#pragma once

#include "paddle/function/map/cpu/Kernels.h"
#include "paddle/function/map/plan/Pass.h"

namespace paddle::map {

/// The gap keeps registers from sharing sets of the cache, and their loads from seeming to depend
/// on each other's stores.
constexpr size_t kRegisterBytes = kTileElements * sizeof(double) + 320;

/// Makes the value of its own number: it is an instruction, or it repeats a value of a smaller
/// span.
struct Step {
  Span span;
  /// Its result's register.
  int home = 0;
  /// Earlier steps. Those that it does not need repeat the last.
  std::array<int, 4> args{};
  Compute compute = nullptr;
  /// With `instruction` it reads an operand, and without it repeats `args[0]`.
  Load load = nullptr;
  /// A load, a number or a constant.
  std::optional<Instruction> instruction;
  /// Whether a load may leave contiguous values where they are.
  bool mayView = false;
  /// The operand that it may write its result to at once, where that is contiguous, or -1.
  int target = -1;
};

struct TileProgram {
  /// The first `once` of them are the same for every tile.
  std::vector<Step> steps;
  size_t once = 0;
  size_t registers = 0;
  /// For each instruction that a store or a total takes, the step that has it for a whole tile.
  std::vector<int> wholeSteps;
};

/// Unless it `spreadsResults`, stores and totals get their values in those values' own spans.
TileProgram makeTileProgram(const Pass& pass, bool spreadsResults);

}  // namespace paddle::map
