#include "RowDot.h"

// One warp for each row.
__global__ void rowDot(const float* a, const float* b, float* out, size_t n) {
  float sum = 0;
  for (size_t at = blockIdx.x * n + threadIdx.x; at < blockIdx.x * n + n; at += 32)
    sum += a[at] * b[at];
  for (int apart = 16; apart > 0; apart /= 2) sum += __shfl_xor_sync(~0U, sum, apart);
  if (threadIdx.x == 0) out[blockIdx.x] = sum;
}

class RowDotOnGpu : public RowDot {
  void calc(const paddle::BufferArgs& inputs, const paddle::BufferArgs& outputs) override {
    if (outputs[0].numElements() == 0) return;
    rowDot<<<outputs[0].numElements(), 32, 0, paddle::Stream().handle()>>>(
        inputs[0].data<float>(), inputs[1].data<float>(), outputs[0].data<float>(),
        inputs[0].shape()[1]);
  }
};

REGISTER_FUNC("RowDot-GPU", RowDotOnGpu);
