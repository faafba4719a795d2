// Whether memory grows over 100,000 calls, which go round a small case of every function.
#include <unistd.h>

#include <fstream>

#include "paddle/math/base/Machine.h"
#include "paddle/testing/bench/BenchRunner.h"

namespace paddle {
namespace {

double residentBytes() {
  double pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * static_cast<double>(sysconf(_SC_PAGESIZE));
}

Measurement timeManyCalls() {
  constexpr size_t kCalls = 100000;
  Random random(1);
  std::vector<BoundCall> calls;
  for (const std::string& type : functionTypes()) {
    const std::vector<Case> cases =
        FunctionBase::funcRegistrar_.createByType(type + "-GPU")->schema()->cases();
    for (size_t i = 1; i < cases.size(); i += 1 + cases.size() / 8) {
      size_t elements = 0;
      const auto placed = [&](const std::vector<CaseArg>& args) {
        std::vector<AnyArray> arrays;
        for (const CaseArg& arg : args) {
          arrays.push_back(copyTo(arg.generate(random), arg.onHost ? Place::cpu() : Place::gpu()));
          elements += valuesOf(arrays.back()).size();
        }
        return arrays;
      };
      const BoundCall call(type + "-GPU", cases[i].config, placed(cases[i].inputs),
                           placed(cases[i].outputs));
      if (elements < 50000) calls.push_back(call);
    }
  }
  std::vector<std::array<double, 2>> levels;
  const auto run = [&] {
    for (size_t i = 0; i < kCalls; ++i) calls[i % calls.size()]();
    Stream().synchronize();
    levels.push_back({residentBytes(), -static_cast<double>(gpuFreeBytes())});
  };
  // The first round warms up.
  const double seconds = medianSeconds(DEVICE_TYPE_GPU, 1, {run})[0];
  constexpr double kSlack = 1 << 20;
  if (levels[1][0] > levels[0][0] + kSlack || levels[1][1] > levels[0][1] + kSlack)
    throw Exception("memory grew by more than 1 MiB");
  return {seconds,
          {{"host_growth_bytes", levels[1][0] - levels[0][0]},
           {"gpu_growth_bytes", levels[1][1] - levels[0][1]}}};
}

[[maybe_unused]] const bool kRegistered = (addBenchmark("steady/100000", timeManyCalls), true);

}  // namespace
}  // namespace paddle
