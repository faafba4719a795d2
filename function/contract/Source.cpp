#include "paddle/function/contract/ContractOp.h"
#include "paddle/function/product/gpu/Kernels.h"

namespace paddle {

std::string contractSource(const FuncConfig& config, const BufferArgs& inputs,
                           const BufferArgs& outputs) {
  ContractOp op;
  op.configure(config);
  const ContractProblem problem = op.validate(inputs, outputs);
  std::string text;
  for (const auto& kernel :
       contract::planForGpu(problem.planned->statements, problem.addresses).kernels)
    text += kernel ? kernel->source : "// cuBLAS computes this product.\n";
  return text;
}

}  // namespace paddle
