// For code that is built only with a CUDA toolkit: status checks and the libraries' handles.
#pragma once

#include <cublas_v2.h>
#include <cuda_runtime.h>
#include <cusolverDn.h>
#include <cusparse.h>

#include "paddle/math/Array.h"

namespace paddle {

/// Each throws, naming `action`, unless the status is success.
void checkCuda(cudaError_t status, const char* action);
void checkCuda(cublasStatus_t status, const char* action);
void checkCuda(cusolverStatus_t status, const char* action);
void checkCuda(cusparseStatus_t status, const char* action);

/// This thread's handle for the current GPU, set to the current stream.
cublasHandle_t cublasHandle();
cusolverDnHandle_t cusolverHandle();
cusparseHandle_t cusparseHandle();

/// Of the current GPU.
int gpuAttribute(cudaDeviceAttr attribute);
/// The most shared memory that a thread block may ask for.
inline size_t maxSharedBytes() { return gpuAttribute(cudaDevAttrMaxSharedMemoryPerBlockOptin); }

/// For the floating-point types.
cudaDataType cudaTypeOf(ValueType type);

/// A copy of plain structs on the current GPU, as bytes.
template <class Record>
Array uploadRecords(const std::vector<Record>& records) {
  return Array::view(reinterpret_cast<const uint8_t*>(records.data()),
                     {records.size() * sizeof(Record)})
      .to(Place::gpu());
}

/// A scale as the libraries take it: by address, in the type of the data.
class CudaScale {
 public:
  CudaScale(complex128 value, ValueType type)
      : wide_(value), narrow_(value), isWide_(alignOfValueType(type) == sizeof(double)) {}
  /// A real type reads only the first part.
  const void* address() const { return isWide_ ? static_cast<const void*>(&wide_) : &narrow_; }

 private:
  alignas(16) complex128 wide_;
  complex64 narrow_;
  bool isWide_;
};

}  // namespace paddle
