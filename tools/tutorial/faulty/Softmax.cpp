#include "Softmax.h"

#include <cmath>

void onCpu(const paddle::KernelCall& call, const float* x, float* y) {
  const size_t n = call.size("n");
  for (size_t row = 0; row < call.batch(); ++row, x += n, y += n) {
    double sum = 0;
    for (size_t j = 0; j < n; ++j) sum += y[j] = std::exp(x[j]);
    for (size_t j = 0; j < n; ++j) y[j] /= static_cast<float>(sum);
  }
}

REGISTER_KERNELS("Softmax-CPU", softmaxSchema, onCpu);
