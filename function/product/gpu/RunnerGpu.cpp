#include "paddle/function/product/gpu/RunnerGpu.h"

#include "paddle/function/product/blas/LongSums.h"
#include "paddle/function/product/blas/MulDense.h"
#include "paddle/function/product/blas/MulLayout.h"
#include "paddle/function/product/gpu/Kernels.h"
#include "paddle/function/product/plan/LibraryProduct.h"
#include "paddle/function/product/plan/ProductPlans.h"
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

// cuBLAS's tiles are too large for small or narrow matrices. A first call compiles a kernel, so
// only products with much work qualify.
bool beatsBlas(MulProblem problem) {
  if (isHalfType(problem.type)) return false;
  foldBatchIntoRows(problem);
  const size_t items = loopCount(problem.batch);
  const size_t k = problem.k();
  const size_t shorter = std::min(problem.m(), problem.n());
  const size_t longer = std::max(problem.m(), problem.n());
  if (longer <= kStreamedSide && k >= kStreamedTerms) return items * k >= size_t{1} << 17;
  // The pass that applies other scales would cost more than is gained.
  if (!ProductPlans::takesScales(problem) && shorter * longer > 64) return false;
  if (items >= 2048 && longer <= 16) return true;
  if (shorter <= 16 && k <= 32) return items * longer >= size_t{1} << 16;
  if (problem.type == VALUE_TYPE_COMPLEX128)
    return shorter <= 72 && std::min(longer, k) <= 72 && items * shorter * longer * k >= 1 << 25;
  return problem.type != VALUE_TYPE_FLOAT && items >= 2048 && std::max(longer, k) <= 24;
}

}  // namespace

Runner prepareOnGpu(const Program& statements, const std::vector<void*>& addresses) {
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
  return
      [plan = std::move(plan), codes](const std::vector<void*>& arguments, Workspace& workspace) {
        const std::vector<void*> data = plan.schedule.locate(arguments, workspace);
        auto code = codes.begin();
        for (size_t i = 0; i < plan.kernels.size(); ++i) {
          const Workspace::Reuse reuse(workspace);
          if (plan.kernels[i]) {
            launchKernel(*plan.kernels[i], *code++, data);
          } else {
            multiplyDense(
                mulProblemOf(std::get<Nest>(plan.schedule.tasks[i]), plan.schedule.type, data),
                cublasLibrary(), workspace);
          }
        }
      };
}

}  // namespace contract

void denseOnGpu(const MulProblem& problem, Workspace& workspace) {
  if (problem.plans != nullptr && contract::beatsBlas(problem))
    return problem.plans->multiply(problem, contract::prepareOnGpu, combineOnGpu, workspace);
  multiplyDense(problem, cublasLibrary(), workspace);
}

}  // namespace paddle
