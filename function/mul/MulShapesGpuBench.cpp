// Batches of small products and single long ones on the GPU, beside cuBLAS called directly.
#include <fmt/format.h>

#include "paddle/math/gpu/Cuda.h"
#include "paddle/testing/bench/BenchFloor.h"
#include "paddle/testing/bench/BenchRunner.h"

namespace paddle {
namespace {

struct Shape {
  const char* name;
  ValueType type;
  size_t batch, m, n, k;
};

// The last items, against the CPU in double precision.
void checkEnd(const Array& a, const Array& b, const Array& c) {
  const auto end = [](const Array& array) {
    const size_t items = array.shape()[0];
    return array.slice(0, items - std::min<size_t>(items, 100), items);
  };
  const ValueType type = c.valueType();
  const ValueType wide = isComplexType(type) ? VALUE_TYPE_COMPLEX128 : VALUE_TYPE_DOUBLE;
  const Array expected(wide, end(c).shape());
  BoundCall("MulOp-CPU", {}, {end(a).convert(wide), end(b).convert(wide)}, expected)();
  requireAgreement(expected.convert(type), end(c), {INFINITY, 0, Tolerance::of(type).norm});
}

Measurement timeShape(const Shape& s) {
  const Array a(s.type, {s.batch, s.m, s.k}, Place::gpu());
  const Array b(s.type, {s.batch, s.k, s.n}, Place::gpu());
  const Array ours(s.type, {s.batch, s.m, s.n}, Place::gpu());
  const Array peers(s.type, ours.shape(), Place::gpu());
  fillRepeating(a, 1);
  fillRepeating(b, 2);
  const cudaDataType type = cudaTypeOf(s.type);
  const CudaScale one(1, s.type);
  const CudaScale zero(0, s.type);
  const auto directly = [&] {
    const auto m = static_cast<int64_t>(s.m);
    const auto n = static_cast<int64_t>(s.n);
    const auto k = static_cast<int64_t>(s.k);
    checkCuda(cublasGemmStridedBatchedEx_64(
                  cublasHandle(), CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, one.address(), b.data(), type,
                  n, k * n, a.data(), type, k, m * k, zero.address(), peers.data(), type, n, m * n,
                  static_cast<int64_t>(s.batch),
                  partTypeOf(s.type) == VALUE_TYPE_DOUBLE ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F,
                  CUBLAS_GEMM_DEFAULT),
              "cublasGemmStridedBatchedEx");
  };
  const BoundCall call("MulOp-GPU", {}, {a, b}, ours);
  const std::vector<double> times = medianSeconds(DEVICE_TYPE_GPU, 21, {call, directly});
  checkEnd(a, b, ours);
  return {times[0],
          {{"peer_ms", 1e3 * times[1]},
           roofline(DEVICE_TYPE_GPU, a.bytes() + b.bytes() + ours.bytes(), call.ops(), s.type)}};
}

[[maybe_unused]] const bool kRegistered = [] {
  for (const Shape& s : {Shape{"f32", VALUE_TYPE_FLOAT, 1000000, 4, 4, 4},
                         Shape{"c128", VALUE_TYPE_COMPLEX128, 1000000, 4, 4, 4},
                         Shape{"f32", VALUE_TYPE_FLOAT, 100000, 16, 16, 16},
                         Shape{"f32", VALUE_TYPE_FLOAT, 1, 8, 8, 10000000}}) {
    addBenchmark(fmt::format("matmul/{}/{}x{}x{}x{}", s.name, s.batch, s.m, s.n, s.k),
                 [s] { return timeShape(s); });
  }
  return true;
}();

}  // namespace
}  // namespace paddle
