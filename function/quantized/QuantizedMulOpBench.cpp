// Square products in 8 and 16 bits on the CPU, beside float32.
#include "paddle/testing/bench/BenchFloor.h"
#include "paddle/testing/bench/SquareProduct.h"

namespace paddle {
namespace {

Measurement timeProduct(ValueType type, size_t size) {
  const SquareProduct product(type, size, Place::cpu());
  const SquareProduct single(VALUE_TYPE_FLOAT, size, Place::cpu());
  // They do not take turns, since the idle threads of one would slow those of the other.
  const std::array<double, 2> times = {medianSeconds(DEVICE_TYPE_CPU, 31, {product.call()})[0],
                                       medianSeconds(DEVICE_TYPE_CPU, 31, {single.call()})[0]};
  product.checkCorner();
  return {times[0],
          {{"f32_ms", 1e3 * times[1]},
           {"ratio", times[0] / times[1]},
           roofline(DEVICE_TYPE_CPU, 3 * product.c.bytes(), product.call().ops(), type)}};
}

[[maybe_unused]] const bool kRegistered = [] {
  addBenchmark("cpu/gemm/f16/2048", [] { return timeProduct(VALUE_TYPE_FLOAT16, 2048); });
  addBenchmark("cpu/gemm/qasymm8/2048", [] { return timeProduct(VALUE_TYPE_BYTE, 2048); });
  return true;
}();

}  // namespace
}  // namespace paddle
