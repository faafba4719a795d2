#include "RowDot.h"

template <class T>
__global__ void warpPerRow(const T* a, const T* b, T* out, size_t n) {
  T sum = 0;
  for (size_t j = threadIdx.x; j < n; j += 32) sum += a[blockIdx.x * n + j] * b[blockIdx.x * n + j];
  for (int apart = 16; apart > 0; apart /= 2) sum += __shfl_xor_sync(~0U, sum, apart);
  if (threadIdx.x == 0) out[blockIdx.x] = sum;
}

template <class T>
void onGpu(const KernelCall& call, const T* a, const T* b, T* out) {
  warpPerRow<<<call.batch() * call.size("m"), 32, 0, call.stream()>>>(a, b, out, call.size("n"));
}

REGISTER_KERNELS("RowDot-GPU", rowDotSchema, onGpu<float>, onGpu<double>);
