// Square products in 8 and 16 bits, beside float32.
#include <fmt/format.h>

#include "paddle/testing/BenchRunner.h"

namespace paddle {
namespace {

Measurement timeProduct(ValueType type, size_t size, Place place) {
  const bool quantized = type == VALUE_TYPE_BYTE;
  const std::string function = quantized ? "QuantizedMulOp" : "MulOp";
  const FuncConfig config = quantized ? FuncConfig()
                                            .set("aZeroPoint", 128)
                                            .set("bZeroPoint", 128)
                                            .set("cZeroPoint", 128)
                                            .set("cScale", 15000)
                                      : FuncConfig();
  Random random(1);
  const auto matrix = [&](ValueType own) {
    return random
        .array(own, {size, size}, own == VALUE_TYPE_BYTE ? 0 : -1, own == VALUE_TYPE_BYTE ? 256 : 1)
        .to(place);
  };
  const Array a = matrix(type);
  const Array b = matrix(type);
  const Array c(type, {size, size}, place);
  std::vector<std::function<void()>> actions = {
      BoundCall(function + (place.isGpu() ? "-GPU" : "-CPU"), config, {a, b}, c)};
  if (!place.isGpu())
    actions.emplace_back(BoundCall("MulOp-CPU", {},
                                   {matrix(VALUE_TYPE_FLOAT), matrix(VALUE_TYPE_FLOAT)},
                                   matrix(VALUE_TYPE_FLOAT)));
  const std::vector<double> times = medianSeconds(place.type, 15, actions);

  const auto corner = [&](const Array& array, size_t dim) {
    return array.slice(dim, size - 40, size);
  };
  const Array expected(type, {40, 40});
  BoundCall(function + "-REF", config,
            {corner(a, 0).to(Place::cpu()), corner(b, 1).to(Place::cpu())}, expected)();
  requireAgreement(expected, corner(corner(c, 0), 1), Tolerance::of(type));
  if (place.isGpu()) return {times[0]};
  return {times[0], {{"f32_ms", 1e3 * times[1]}, {"ratio", times[0] / times[1]}}};
}

[[maybe_unused]] const bool kRegistered = [] {
  addBenchmark("gemm/f16/8192", [] { return timeProduct(VALUE_TYPE_FLOAT16, 8192, Place::gpu()); });
  for (const size_t size : {8192, 4096})
    addBenchmark(fmt::format("gemm/qasymm8/{}", size),
                 [=] { return timeProduct(VALUE_TYPE_BYTE, size, Place::gpu()); });
  addBenchmark("cpu/gemm/f16/2048",
               [] { return timeProduct(VALUE_TYPE_FLOAT16, 2048, Place::cpu()); });
  addBenchmark("cpu/gemm/qasymm8/2048",
               [] { return timeProduct(VALUE_TYPE_BYTE, 2048, Place::cpu()); });
  return true;
}();

}  // namespace
}  // namespace paddle
