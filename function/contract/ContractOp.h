// Contract: any tensor contraction, from an index expression.
#pragma once

#include <map>

#include "paddle/function/Schema.h"
#include "paddle/function/contract/Notation.h"
#include "paddle/function/product/plan/Runner.h"

namespace paddle {
namespace contract {

struct Planned {
  Program statements;
  /// By the GPU's number, or -1 for the CPU.
  std::map<int, Runner> runners;
};

}  // namespace contract

struct ContractProblem {
  std::shared_ptr<contract::Planned> planned;
  /// Of the inputs, and then the outputs.
  std::vector<void*> addresses;
};

class ContractOp {
 public:
  static const FunctionSchema& schema();
  void configure(const FuncConfig& config);
  ContractProblem validate(const BufferArgs& inputs, const BufferArgs& outputs) const;

  static size_t ops(const ContractProblem& problem);
  static void reference(const ContractProblem& problem);
  static void cpu(const ContractProblem& problem, Workspace& workspace);
  static void gpu(const ContractProblem& problem, Workspace& workspace);
  static std::vector<Case> cases();

 private:
  struct Expression {
    contract::Notation notation;
    /// By all that a plan depends on: types, shapes, strides, alignment and overlaps.
    std::map<std::vector<int64_t>, std::shared_ptr<contract::Planned>> plans;
  };

  std::map<std::string, std::shared_ptr<Expression>> expressions_;
  std::shared_ptr<Expression> current_;
  std::vector<int64_t> scratch_;
};

/// The CUDA source that Contract-GPU would compile for a call. It needs no GPU.
std::string contractSource(const FuncConfig& config, const BufferArgs& inputs,
                           const BufferArgs& outputs);

}  // namespace paddle
