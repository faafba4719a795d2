// MulOp on the CPU, beside OpenBLAS called directly.
#include <cblas.h>
#include <fmt/format.h>

#include "paddle/testing/bench/BenchFloor.h"
#include "paddle/testing/bench/BenchRunner.h"

namespace paddle {
namespace {

// Makes `calls` products in each timed sample.
Measurement timeDense(size_t size, int calls, int rounds) {
  Random random(1);
  const Array a = random.array(VALUE_TYPE_FLOAT, {size, size});
  const Array b = random.array(VALUE_TYPE_FLOAT, {size, size});
  const Array ours(VALUE_TYPE_FLOAT, {size, size});
  const Array peers(VALUE_TYPE_FLOAT, {size, size});
  const BoundCall call("MulOp-CPU", {}, {a, b}, ours);
  const auto n = static_cast<int>(size);
  const float* left = a.data<float>();
  const float* right = b.data<float>();
  auto* product = peers.data<float>();
  const auto throughCalc = [&] {
    for (int i = 0; i < calls; ++i) call();
  };
  const auto directly = [&] {
    for (int i = 0; i < calls; ++i) {
      cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, left, n, right, n, 0,
                  product, n);
    }
  };
  const std::vector<double> times = medianSeconds(DEVICE_TYPE_CPU, rounds, {throughCalc, directly});
  requireAgreement(peers, ours, Tolerance::of(VALUE_TYPE_FLOAT));
  const auto floor = roofline(DEVICE_TYPE_CPU, 3 * ours.bytes(), call.ops(), VALUE_TYPE_FLOAT);
  if (calls > 1) {
    return {times[0] / calls,
            {{"peer_ns", 1e9 * times[1] / calls},
             {"added_ns", 1e9 * (times[0] - times[1]) / calls},
             floor}};
  }
  return {times[0], {{"peer_ms", 1e3 * times[1]}, {"ratio", times[0] / times[1]}, floor}};
}

[[maybe_unused]] const bool kRegistered = [] {
  for (const size_t size : {256, 1024, 4096}) {
    addBenchmark(fmt::format("cpu/gemm/f32/{}", size),
                 [=] { return timeDense(size, 1, size < 4096 ? 101 : 11); });
  }
  addBenchmark("cpu/tiny/gemm/2", [] { return timeDense(2, 1000, 101); });
  return true;
}();

}  // namespace
}  // namespace paddle
