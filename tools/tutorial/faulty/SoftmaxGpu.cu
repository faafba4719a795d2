#include "Softmax.h"

constexpr int kThreads = 256;

// One block takes one row.
__global__ void softmaxRows(const float* x, float* y, size_t n) {
  __shared__ float parts[kThreads];
  x += blockIdx.x * n;
  y += blockIdx.x * n;
  float part = 0;
  for (size_t j = threadIdx.x; j < n; j += kThreads) part += expf(x[j]);
  parts[threadIdx.x] = part;
  float sum = 0;
  for (int t = 0; t < kThreads && t < n; ++t) sum += parts[t];
  for (size_t j = threadIdx.x; j < n; j += kThreads) y[j] = expf(x[j]) / sum;
}

void onGpu(const paddle::KernelCall& call, const float* x, float* y) {
  softmaxRows<<<call.batch(), kThreads, 0, call.stream()>>>(x, y, call.size("n"));
}

REGISTER_KERNELS("Softmax-GPU", softmaxSchema, onGpu);
