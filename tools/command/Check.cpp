#include <fmt/ranges.h>

#include <gflags/gflags.h>

#include <algorithm>

#include "paddle/math/Fail.h"
#include "paddle/math/Machine.h"
#include "paddle/testing/Sweep.h"
#include "paddle/tools/command/Command.h"
#include "paddle/tools/command/Progress.h"
#include "paddle/tools/command/Text.h"

DEFINE_bool(require_gpu, false, "fails if there is no GPU, instead of skipping its cases");
DEFINE_uint64(seed, 1, "seeds the random numbers");

namespace paddle {
namespace {

class Checker {
 public:
  size_t failures() const { return failures_; }

  void check(const std::string& type) {
    const std::vector<Case> cases = casesOf(type);
    const std::string cpu = compare(type + "-REF", type + "-CPU", cases);
    const std::string gpu = compare(type + "-CPU", type + "-GPU", cases);
    progress_.clear();
    fmt::print("{:18} {:5}   {:28} {}\n", type, cases.size(), cpu, gpu);
    std::fflush(stdout);
  }

 private:
  // Returns a cell of the table.
  std::string compare(const std::string& expected, const std::string& actual,
                      const std::vector<Case>& cases) {
    const auto& registrar = FunctionBase::funcRegistrar_;
    if (cases.empty() || !registrar.hasType(expected) || !registrar.hasType(actual))
      return "skipped";
    if (deviceOfFunction(actual) == DEVICE_TYPE_GPU && gpuCount() == 0) return "skipped (no GPU)";
    size_t failed = 0;
    double worst = 0;
    for (size_t i = 0; i < cases.size(); ++i) {
      progress_.show(actual, i, cases.size());
      CaseRun run = runCase(expected, actual, cases[i], FLAGS_seed);
      for (const CaseRun::Output& output : run.outputs) {
        const Comparison result = compareArrays(output.expected, output.actual, output.tolerance);
        worst = std::max(worst, result.error);
        if (!result.passed) run.faults.push_back(result.report);
      }
      if (run.faults.empty()) continue;
      ++failed;
      progress_.clear();
      fmt::print(stderr, "{} fails the case {}: {}\n", actual, cases[i].name,
                 fmt::join(run.faults, "; "));
    }
    failures_ += failed;
    return fmt::format("{}, worst {:.1e}",
                       failed == 0 ? "passed" : fmt::format("{} FAILED", failed), worst);
  }

  Progress progress_;
  size_t failures_ = 0;
};

int check(const std::vector<std::string>& operands) {
  std::vector<std::string> types(operands.size());
  std::transform(operands.begin(), operands.end(), types.begin(), functionTypeOf);
  if (types.empty()) types = functionTypes();
  if (FLAGS_require_gpu && gpuCount() == 0) {
    fmt::print(stderr, "paddle_like: --require_gpu is set, but there is no GPU: {}\n", whyNoGpu());
    return kExitComparisonFailed;
  }
  fmt::print("Errors are relative to the norm. The seed is {}.\n{:18} {:5}   {:28} {}\n",
             FLAGS_seed, "function", "cases", "CPU against reference", "GPU against CPU");
  Checker checker;
  for (const std::string& type : types) checker.check(type);
  return checker.failures() == 0 ? 0 : kExitComparisonFailed;
}

}  // namespace

Command checkCommand() {
  return {"check",
          "[FUNCTION ...] [--require_gpu] [--seed=S]",
          "Runs the sweep: the CPU against the reference, and the GPU against the CPU.",
          {"require_gpu", "seed"},
          "paddle_like check MulOp ApplyGate --seed=7",
          check};
}

}  // namespace paddle
