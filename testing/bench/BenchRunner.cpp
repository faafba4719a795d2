#include "paddle/testing/bench/BenchRunner.h"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>

#include "paddle/math/base/Machine.h"

namespace paddle {
namespace {

bool anyFailed = false;

void report(benchmark::State& state, const std::function<Measurement()>& measure, bool onCpu) {
  Measurement result;
  try {
    result = measure();
  } catch (const Exception& error) {
    anyFailed = true;
    return state.SkipWithError(error.what());
  }
  while (state.KeepRunning()) state.SetIterationTime(result.seconds);
  for (const auto& [name, value] : result.counters) state.counters[name] = value;
  if (onCpu) state.SetLabel("OpenBLAS core " + cpuInfo().blasCore);
}

}  // namespace

void addBenchmark(const std::string& name, const std::function<Measurement()>& measure) {
  const bool onCpu = name.rfind("cpu/", 0) == 0;
  const auto run = [=](benchmark::State& state) {
    if (!onCpu && gpuCount() == 0) return state.SkipWithError("skipped: no GPU");
    report(state, measure, onCpu);
  };
  benchmark::RegisterBenchmark(name.c_str(), run)
      ->Iterations(1)
      ->UseManualTime()
      ->Unit(name.rfind("cpu/tiny/", 0) == 0 ? benchmark::kNanosecond : benchmark::kMillisecond);
}

int runBenchmarks(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  const CpuInfo cpu = cpuInfo();
  benchmark::AddCustomContext("gpu", gpuCount() > 0 ? gpuInfo(0).name : "none: " + whyNoGpu());
  benchmark::AddCustomContext("blas", cpu.blasConfig);
  benchmark::AddCustomContext("vector_instructions", cpu.vectorInstructions);
  benchmark::AddCustomContext("threads", std::to_string(cpu.threads));
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
  return anyFailed ? 1 : 0;
}

std::vector<double> medianSeconds(DeviceType device, int rounds,
                                  const std::vector<std::function<void()>>& actions) {
  std::vector<std::vector<double>> times(actions.size());
  for (int round = -1; round < rounds; ++round) {
    for (size_t i = 0; i < actions.size(); ++i) {
      const auto start = std::chrono::steady_clock::now();
      actions[i]();
      if (device == DEVICE_TYPE_GPU) Stream().synchronize();
      const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
      if (round >= 0) times[i].push_back(time.count());
    }
  }
  std::vector<double> medians;
  for (std::vector<double>& samples : times) {
    std::sort(samples.begin(), samples.end());
    medians.push_back(samples[samples.size() / 2]);
  }
  return medians;
}

void requireAgreement(const Array& expected, const Array& actual, const Tolerance& tolerance) {
  const Comparison comparison = compareArrays(expected, actual, tolerance);
  if (!comparison.passed) throw Exception("wrong result: " + comparison.report);
}

void fillRepeating(const Array& array, uint64_t seed) {
  const Array all = array.reshape({array.size()});
  const Array block =
      Random(seed).array(all.valueType(), {std::min<size_t>(all.size(), 1000003)}).to(all.place());
  for (size_t start = 0; start < all.size(); start += block.size()) {
    const size_t count = std::min(block.size(), all.size() - start);
    all.slice(0, start, start + count).copyFrom(block.slice(0, 0, count), Stream());
  }
  Stream().synchronize();
}

BoundCall::BoundCall(const std::string& name, const FuncConfig& config,
                     const std::vector<AnyArray>& inputs, const std::vector<AnyArray>& outputs)
    : function_(FunctionBase::funcRegistrar_.createByType(name)),
      inputs_(argsOf(inputs)),
      outputs_(argsOf(outputs)) {
  function_->init(config);
}

}  // namespace paddle
