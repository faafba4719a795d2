// QuantizedMulOp on the GPU, beside cuBLAS's int8 product alone.
#include <fmt/format.h>

#include "paddle/math/gpu/Cuda.h"
#include "paddle/testing/bench/SquareProduct.h"

namespace paddle {
namespace {

Measurement timeBytes(size_t size) {
  const SquareProduct product(VALUE_TYPE_BYTE, size, Place::gpu());
  const Array sums(VALUE_TYPE_INT32, {size, size}, Place::gpu());
  const auto directly = [&](cublasOperation_t onB) {
    return [&, onB] {
      const auto n = static_cast<int>(size);
      const int one = 1;
      const int zero = 0;
      checkCuda(cublasGemmEx(cublasHandle(), onB, CUBLAS_OP_N, n, n, n, &one, product.b.data(),
                             CUDA_R_8I, n, product.a.data(), CUDA_R_8I, n, &zero, sums.data(),
                             CUDA_R_32I, n, CUBLAS_COMPUTE_32I, CUBLAS_GEMM_DEFAULT),
                "cublasGemmEx");
    };
  };
  const std::vector<double> times = medianSeconds(
      DEVICE_TYPE_GPU, 15, {product.call(), directly(CUBLAS_OP_N), directly(CUBLAS_OP_T)});
  product.checkCorner();
  // The floor is cuBLAS in the layout that it likes, with no zero points and no rounding to bytes.
  return {times[0], {{"peer_ms", 1e3 * times[1]}, {"floor_ms", 1e3 * times[2]}}};
}

[[maybe_unused]] const bool kRegistered = [] {
  for (const size_t size : {8192, 4096})
    addBenchmark(fmt::format("gemm/qasymm8/{}", size), [=] { return timeBytes(size); });
  return true;
}();

}  // namespace
}  // namespace paddle
