// Random: numbers that depend only on a seed and their position.
//
// A seed names an endless sequence for each distribution and size of number. Number i of it comes
// from block i / n of the generator Philox4x32-10, where n numbers share a block's four words.
#pragma once

#include "paddle/function/Schema.h"
#include "paddle/math/Workspace.h"

namespace paddle {

enum class Distribution { kIntegers, kUniform, kNormal };

/// What a kernel needs to know. Each part of a complex element counts as a number.
struct RandomDraw {
  Distribution distribution;
  uint64_t seed;
  /// In elements. `moreOffset` is null, or lies on the function's device.
  uint64_t offset;
  const int64_t* moreOffset;
  /// The numbers in an element, and the generator's words in a number.
  uint32_t parts, words;
  /// A uniform number is `low + width * u`, kept within [least, most]. A normal one is multiplied
  /// by `width`.
  double low, width, least, most;
  /// An integer is `first` and less than `count` more, where a count of 0 stands for 2^64.
  uint64_t first, count;
};

struct RandomProblem {
  RandomDraw draw;
  Array out;
};

class RandomOp {
 public:
  static const FunctionSchema& schema();
  void configure(const FuncConfig& config);
  RandomProblem validate(const BufferArgs& inputs, const BufferArgs& outputs) const;

  static size_t ops(const RandomProblem& problem) { return problem.out.size(); }
  static void reference(const RandomProblem& problem);
  static void cpu(const RandomProblem& problem, Workspace& workspace);
  static void gpu(const RandomProblem& problem, Workspace& workspace);
  static std::vector<Case> cases();

 private:
  RandomDraw draw_{};
  /// They hold any 64-bit integer exactly.
  long double low_ = 0;
  long double high_ = 1;
};

/// Calls `fill(data)` on row-major memory: the output's own, or scratch that is then copied to it.
void fillInOrder(const Array& out, Workspace& workspace, const std::function<void(void*)>& fill);

}  // namespace paddle
