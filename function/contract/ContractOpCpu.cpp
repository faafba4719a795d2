#include "paddle/function/contract/ContractOp.h"
#include "paddle/function/product/cpu/RunnerCpu.h"

namespace paddle {

void ContractOp::cpu(const ContractProblem& problem, Workspace& workspace) {
  contract::Runner& runner = problem.planned->runners[-1];
  if (!runner) runner = contract::prepareOnCpu(problem.planned->statements, problem.addresses);
  runner(problem.addresses, workspace);
}

}  // namespace paddle
