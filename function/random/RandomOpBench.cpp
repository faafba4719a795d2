// Normal numbers: 2^28 on the GPU, and 2^24 on the CPU.
#include "paddle/testing/bench/BenchFloor.h"
#include "paddle/testing/bench/BenchRunner.h"

namespace paddle {
namespace {

Measurement timeNormal(ValueType type, Place place) {
  constexpr size_t kChecked = 10000;
  const Array out(type, {size_t{1} << (place.isGpu() ? 28 : 24)}, place);
  FuncConfig config = FuncConfig().set("distribution", "normal").set("seed", 1);
  const BoundCall call(place.isGpu() ? "Random-GPU" : "Random-CPU", config, {}, out);
  const double seconds = medianSeconds(place.type, place.isGpu() ? 21 : 7, {call})[0];
  const Array expected(type, {kChecked});
  BoundCall("Random-REF", config.set("offset", out.size() - kChecked), {}, expected)();
  requireAgreement(expected, out.slice(0, out.size() - kChecked, out.size()),
                   Tolerance::of(type, 8));
  return {seconds, {roofline(place.type, out.bytes())}};
}

bool addRows(const std::string& name, ValueType type) {
  addBenchmark(name, [=] { return timeNormal(type, Place::gpu()); });
  addBenchmark("cpu/" + name, [=] { return timeNormal(type, Place::cpu()); });
  return true;
}

[[maybe_unused]] const bool kRegistered = addRows("random/normal_f32", VALUE_TYPE_FLOAT) &&
                                          addRows("random/normal_f64", VALUE_TYPE_DOUBLE);

}  // namespace
}  // namespace paddle
