#include "paddle/function/contract/ContractOp.h"
#include "paddle/function/contract/LibraryProduct.h"
#include "paddle/function/contract/gpu/Kernels.h"
#include "paddle/math/Stream.h"
#include "paddle/math/base/Fail.h"
#include "paddle/math/base/Log.h"
#include "paddle/math/gpu/Compiler.h"

namespace paddle {
namespace contract {
namespace {

void launchKernel(const GpuKernel& kernel, cudaKernel_t code, const std::vector<void*>& data) {
  std::vector<int64_t> argument;
  argument.reserve(kernel.buffers.size() + kernel.words.size());
  for (const int buffer : kernel.buffers)
    argument.push_back(buffer < 0 ? 0 : reinterpret_cast<int64_t>(data[buffer]));
  argument.insert(argument.end(), kernel.words.begin(), kernel.words.end());
  void* arguments[] = {argument.data()};
  checkCuda(cudaLaunchKernel(static_cast<const void*>(code), static_cast<unsigned>(kernel.blocks),
                             static_cast<unsigned>(kernel.threads), arguments, kernel.sharedBytes,
                             Stream().handle()),
            "launching a generated kernel");
}

Runner prepare(const Program& statements, const std::vector<void*>& addresses) {
  GpuPlan plan = planForGpu(statements, addresses, maxSharedBytes());
  CALL_LOG(1) << "  plan: " << plan.schedule.toString();
  std::vector<std::string> sources;
  for (std::optional<GpuKernel>& kernel : plan.kernels) {
    if (!kernel) continue;
    if (kernel->blocks > INT32_MAX)
      fail("a step needs {} thread blocks, and the limit is 2^31", kernel->blocks);
    CALL_LOG(3) << kernel->source;
    sources.push_back(std::move(kernel->source));
  }
  const std::vector<cudaKernel_t> codes = loadKernels(sources, "contract");
  return [plan = std::move(plan), codes](const std::vector<void*>& arguments,
                                         Workspace& workspace) {
    const std::vector<void*> data = plan.schedule.locate(arguments, workspace);
    auto code = codes.begin();
    for (size_t i = 0; i < plan.kernels.size(); ++i) {
      const Workspace::Reuse reuse(workspace);
      if (plan.kernels[i]) {
        launchKernel(*plan.kernels[i], *code++, data);
      } else {
        MulOp::gpu(mulProblemOf(std::get<Nest>(plan.schedule.tasks[i]), plan.schedule.type, data),
                   workspace);
      }
    }
  };
}

}  // namespace
}  // namespace contract

void ContractOp::gpu(const ContractProblem& problem, Workspace& workspace) {
  contract::Runner& runner = problem.planned->runners[Place::gpu().id];
  if (!runner) runner = contract::prepare(problem.planned->statements, problem.addresses);
  runner(problem.addresses, workspace);
}

}  // namespace paddle
