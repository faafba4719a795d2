// Getrf, Getrs, Solve, Inverse and Slogdet: LU with partial pivoting, on batches of matrices.
#pragma once

#include "paddle/function/Schema.h"
#include "paddle/function/lu/LuRun.h"
#include "paddle/math/Workspace.h"

namespace paddle {

/// A call's arguments by their roles, which LuRun describes. It lasts no longer than they do.
struct LuProblem {
  struct Argument {
    /// Null if the call lacks it.
    const Array* array = nullptr;
    /// How many of its dimensions belong to one item. Those before them broadcast to `batch`.
    size_t rank = 0;
  };

  LuKind kind;
  ValueType type;
  int n;
  int k;
  std::vector<size_t> batch;
  Argument a, pivots, b, packed, x, sign, logAbs;

  /// Cuts the batch into runs. An output that overlaps an input, and on a GPU an array that is not
  /// aligned to its elements' size, reaches `visit` as a copy.
  void forEachRun(Workspace& workspace, const std::function<void(const LuRun&)>& visit) const;
  /// Throws if Getrs was given a pivot that names no row. The pivots must be on the host.
  void checkPivots() const;
};

class LuOp {
 public:
  explicit LuOp(LuKind kind) : kind_(kind) {}

  const FunctionSchema& schema() const;
  void configure(const FuncConfig& config);
  LuProblem validate(const BufferArgs& inputs, const BufferArgs& outputs) const;

  static size_t ops(const LuProblem& problem);
  static void reference(const LuProblem& problem);
  static void cpu(const LuProblem& problem, Workspace& workspace);
  static void gpu(const LuProblem& problem, Workspace& workspace);
  static std::vector<Case> cases(LuKind kind);

 private:
  LuKind kind_;
  bool withLogdet_ = false;
};

/// Why the outputs are further from the truth than rounding explains, or else nothing. All
/// arguments are on the host.
std::string faultInLu(const LuProblem& problem);

}  // namespace paddle
