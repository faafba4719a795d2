#include <algorithm>

#include "paddle/function/product/blas/MulDense.h"
#include "paddle/function/product/blas/MulLayout.h"
#include "paddle/math/base/Log.h"
#include "paddle/math/gpu/Cuda.h"

namespace paddle {
namespace {

cublasOperation_t operation(const GemmLayout& layout, bool conj) {
  return !layout.trans ? CUBLAS_OP_N : conj ? CUBLAS_OP_C : CUBLAS_OP_T;
}

// cuBLAS is deterministic across streams only with a workspace of our own. It keeps partial copies
// of C there, and NVIDIA recommends 32 MiB at most.
size_t cublasWorkspaceBytes(const MulProblem& problem) {
  constexpr size_t kMebibyte = size_t{1} << 20;
  const size_t outputBytes =
      loopCount(problem.batch) * problem.m() * problem.n() * sizeOfValuType(problem.type);
  return std::clamp(256 * outputBytes, kMebibyte, 32 * kMebibyte);
}

// cuBLAS is column-major, so it computes C^T = op(B)^T op(A)^T.
void cublasGemm(const MulProblem& problem, const GemmLayouts& layouts, Workspace& workspace) {
  CALL_LOG(1) << "  cuBLAS: dense";
  cublasHandle_t handle = cublasHandle();
  const size_t bytes = cublasWorkspaceBytes(problem);
  checkCuda(cublasSetWorkspace(handle, workspace.take(bytes), bytes), "giving cuBLAS a workspace");

  const cudaDataType type = cudaTypeOf(problem.type);
  const cublasComputeType_t compute =
      alignOfValueType(problem.type) == sizeof(double) ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F;
  const CudaScale alpha(problem.scaleAB, problem.type);
  const CudaScale beta(problem.scaleT, problem.type);
  Loops outer = problem.batch;
  const Loop inner = takeLongestLoop(outer);
  for (size_t step = 0; step < loopCount(outer); ++step) {
    const MulProblem item = batchItem(problem, loopOffsets(outer, step));
    checkCuda(
        cublasGemmStridedBatchedEx_64(
            handle, operation(layouts[kSlotB], item.b().conj),
            operation(layouts[kSlotA], item.a().conj), static_cast<int64_t>(item.n()),
            static_cast<int64_t>(item.m()), static_cast<int64_t>(item.k()), alpha.address(),
            item.b().data, type, layouts[kSlotB].leading, inner.strides[kSlotB], item.a().data,
            type, layouts[kSlotA].leading, inner.strides[kSlotA], beta.address(), item.c().data,
            cudaTypeOf(item.typeOf(kSlotC)), layouts[kSlotC].leading, inner.strides[kSlotC],
            static_cast<int64_t>(inner.extent), compute, CUBLAS_GEMM_DEFAULT),
        "cuBLAS's GEMM");
  }
}

}  // namespace

GemmLibrary cublasLibrary() { return {cublasGemm, combineOnGpu, false}; }

}  // namespace paddle
