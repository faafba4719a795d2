#include "paddle/function/contract/ContractOp.h"
#include "paddle/function/product/gpu/RunnerGpu.h"

namespace paddle {

void ContractOp::gpu(const ContractProblem& problem, Workspace& workspace) {
  contract::Runner& runner = problem.planned->runners[Place::gpu().id];
  if (!runner) runner = contract::prepareOnGpu(problem.planned->statements, problem.addresses);
  runner(problem.addresses, workspace);
}

}  // namespace paddle
