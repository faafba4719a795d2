#include <fmt/ranges.h>

#include "paddle/function/Call.h"
#include "paddle/testing/LuCheck.h"
#include "paddle/testing/bench/BenchFloor.h"
#include "paddle/testing/bench/BenchRunner.h"

namespace paddle {
namespace {

// The count, n, and for Solve the right-hand sides.
using Size = std::vector<size_t>;

Measurement measure(const std::string& function, const Size& size, ValueType type, Place place) {
  const size_t count = size[0];
  const size_t n = size[1];
  std::vector<AnyArray> inputs = {Array(type, {count, n, n}, place)};
  if (function == "Solve") inputs.emplace_back(Array(type, {count, n, size[2]}, place));
  for (size_t i = 0; i < inputs.size(); ++i) fillRepeating(valuesOf(inputs[i]), i + 1);
  std::vector<AnyArray> outputs = {Array(
      type, function == "Slogdet" ? TensorShape{count} : valuesOf(inputs.back()).shape(), place)};
  if (function == "Slogdet") outputs.emplace_back(Array(partTypeOf(type), {count}, place));
  const BoundCall bound(function + (place.isGpu() ? "-GPU" : "-CPU"), {}, inputs, outputs);
  const double seconds = medianSeconds(place.type, 9, {bound})[0];

  const auto last = [&](const AnyArray& batch) { return itemOf(valuesOf(batch), count - 1); };
  if (function == "Slogdet") {
    // QR shares no code with LU.
    const Array logdet = last(outputs[1]);
    call("QR", {last(inputs[0])}, {Array(type, {n, n}), logdet}, FuncConfig().set("mode", "q"));
    requireAgreement(logdet, last(outputs[1]), Tolerance::of(type, 1e4));
  } else {
    const double ratio = solutionRatio(last(inputs[0]), last(outputs[0]),
                                       function == "Solve" ? last(inputs[1]) : identityMatrix(n));
    if (!(ratio < 30)) throw Exception(fmt::format("wrong result: LAPACK's ratio is {}", ratio));
  }
  size_t bytes = 0;
  for (const auto* list : {&inputs, &outputs}) {
    for (const AnyArray& array : *list) bytes += valuesOf(array).bytes();
  }
  // The least work for an inverse skips the identity's zeros.
  return {seconds,
          {roofline(place.type, bytes, bound.ops() * (function == "Inverse" ? 3 : 4) / 4)}};
}

// `pattern` has a place for the function's name.
void add(const std::string& pattern, ValueType type, const std::vector<Size>& sizes) {
  const bool onCpu = pattern.rfind("cpu/", 0) == 0;
  for (const std::string function : {"Slogdet", "Inverse", "Solve"}) {
    std::string name = function;
    name[0] = static_cast<char>(std::tolower(name[0]));
    for (Size size : sizes) {
      size.resize(function == "Solve" ? 3 : 2);
      addBenchmark(
          fmt::format("{}/{}", fmt::format(fmt::runtime(pattern), name), fmt::join(size, "x")),
          [=] { return measure(function, size, type, onCpu ? Place::cpu() : Place::gpu()); });
    }
  }
}

[[maybe_unused]] const bool kRegistered = [] {
  const std::vector<Size> targets = {{1000000, 4, 4}, {100000, 16, 16}, {10000, 32, 128},
                                     {2000, 64, 256}, {1000, 128, 512}, {100, 512, 2048}};
  add("{}", VALUE_TYPE_COMPLEX128, targets);
  add("{}_float64", VALUE_TYPE_DOUBLE, targets);
  add("{}_between", VALUE_TYPE_COMPLEX128,
      {{200000, 5, 16},
       {50000, 17, 1},
       {10000, 33, 1},
       {1000, 100, 1},
       {300, 256, 1},
       {1, 128, 1},
       {1, 390, 1},
       {1, 410, 1},
       {7, 1024, 1},
       {40, 1024, 1},
       {1, 4096, 1}});
  const std::vector<Size> onCpu = {{100000, 4, 4}, {10000, 16, 16}, {1000, 32, 128},
                                   {200, 64, 256}, {96, 128, 512},  {16, 512, 512}};
  add("cpu/{}", VALUE_TYPE_COMPLEX128, onCpu);
  add("cpu/{}_float64", VALUE_TYPE_DOUBLE, onCpu);
  return true;
}();

}  // namespace
}  // namespace paddle
