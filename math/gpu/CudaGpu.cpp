#include <glog/logging.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <memory>

#include "paddle/math/Stream.h"
#include "paddle/math/base/Fail.h"
#include "paddle/math/base/Place.h"
#include "paddle/math/gpu/Cuda.h"

namespace paddle {
namespace {

template <class Context, class Status>
Context* threadHandle(Status (*create)(Context**), Status (*destroy)(Context*),
                      Status (*setStream)(Context*, cudaStream_t), const char* action) {
  thread_local std::map<int, std::shared_ptr<Context>> handles;
  std::shared_ptr<Context>& handle = handles[Place::gpu().id];
  if (!handle) {
    Context* created = nullptr;
    checkCuda(create(&created), action);
    handle.reset(created, destroy);
  }
  checkCuda(setStream(handle.get(), Stream().handle()), action);
  return handle.get();
}

}  // namespace

void checkCuda(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  // The exception reports it; left in place, the host's next check would report it again.
  cudaGetLastError();
  fail("{} failed: {}", action, cudaGetErrorString(status));
}

void checkCuda(cublasStatus_t status, const char* action) {
  if (status != CUBLAS_STATUS_SUCCESS) fail("{} failed: {}", action, cublasGetStatusString(status));
}

void checkCuda(cusolverStatus_t status, const char* action) {
  if (status != CUSOLVER_STATUS_SUCCESS)
    fail("{} failed with the status {}", action, static_cast<int>(status));
}

void checkCuda(cusparseStatus_t status, const char* action) {
  if (status != CUSPARSE_STATUS_SUCCESS) {
    fail("{} failed: {}", action, cusparseGetErrorString(status));
  }
}

cublasHandle_t cublasHandle() {
  // Without this mode, cuBLAS may add the parts of a float16 sum in float16.
  const auto create = +[](cublasHandle_t* handle) {
    const cublasStatus_t status = cublasCreate(handle);
    return status != CUBLAS_STATUS_SUCCESS
               ? status
               : cublasSetMathMode(*handle, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION);
  };
  return threadHandle(create, cublasDestroy, cublasSetStream, "starting cuBLAS");
}

cusolverDnHandle_t cusolverHandle() {
  return threadHandle(cusolverDnCreate, cusolverDnDestroy, cusolverDnSetStream,
                      "starting cuSOLVER");
}

cusparseHandle_t cusparseHandle() {
  return threadHandle(cusparseCreate, cusparseDestroy, cusparseSetStream, "starting cuSPARSE");
}

int gpuAttribute(cudaDeviceAttr attribute) {
  int value = 0;
  checkCuda(cudaDeviceGetAttribute(&value, attribute, Place::gpu().id),
            "reading a GPU's properties");
  // So that one card can run the paths that smaller ones take.
  const auto pretended = [](const char* variable, int own) {
    const char* text = std::getenv(variable);
    return text != nullptr ? static_cast<int>(std::strtol(text, nullptr, 10)) : own;
  };
  switch (attribute) {
    case cudaDevAttrMaxSharedMemoryPerBlockOptin:
      return std::min(value, 1024 * pretended("PADDLE_LIKE_TEST_SHARED_KB", value / 1024));
    case cudaDevAttrComputeCapabilityMajor:
      return pretended("PADDLE_LIKE_TEST_PTX", 10 * value) / 10;
    case cudaDevAttrComputeCapabilityMinor:
      return pretended("PADDLE_LIKE_TEST_PTX", value) % 10;
    default:
      return value;
  }
}

cudaDataType cudaTypeOf(ValueType type) {
  if (type == VALUE_TYPE_FLOAT16) return CUDA_R_16F;
  if (type == VALUE_TYPE_BFLOAT16) return CUDA_R_16BF;
  if (type == VALUE_TYPE_FLOAT) return CUDA_R_32F;
  if (type == VALUE_TYPE_DOUBLE) return CUDA_R_64F;
  CHECK(isComplexType(type)) << valueTypeName(type);
  return type == VALUE_TYPE_COMPLEX64 ? CUDA_C_32F : CUDA_C_64F;
}

}  // namespace paddle
