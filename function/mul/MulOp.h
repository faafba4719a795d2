// MulOp: C = scaleAB op(A) op(B) + scaleT C.
#pragma once

#include <array>
#include <optional>

#include "paddle/function/Schema.h"
#include "paddle/function/product/plan/ProductPlans.h"

namespace paddle {

class MulOp {
 public:
  static const FunctionSchema& schema();
  void configure(const FuncConfig& config);
  MulProblem validate(const BufferArgs& inputs, const BufferArgs& outputs) const;
  /// The same without the rules for types and sparsity.
  MulProblem describe(const BufferArg& a, const BufferArg& b, const BufferArg& c) const;
  /// The shape of a dense C.
  TensorShape productShape(const BufferArg& a, const BufferArg& b) const;

  static size_t ops(const MulProblem& problem);
  static void reference(const MulProblem& problem);
  static void cpu(const MulProblem& problem, Workspace& workspace);
  static void gpu(const MulProblem& problem, Workspace& workspace);
  static std::vector<Case> cases();

 private:
  MulOperand factor(const BufferArg& arg, MulSlot slot) const;

  complex128 scaleAB_ = 1;
  std::optional<complex128> scaleT_;
  std::array<std::optional<bool>, 2> trans_;
  std::array<bool, 2> conj_{};
  mutable ProductPlans plans_;
};

}  // namespace paddle
