#include <fmt/ranges.h>

#include <gflags/gflags.h>

#include <algorithm>
#include <cerrno>

#include "paddle/function/Plugin.h"
#include "paddle/function/Suggest.h"
#include "paddle/math/base/Fail.h"
#include "paddle/math/base/Machine.h"
#include "paddle/testing/Shrink.h"
#include "paddle/tools/command/Command.h"
#include "paddle/tools/command/Progress.h"
#include "paddle/tools/command/Text.h"

DECLARE_string(plugin);
DEFINE_string(only, "", "runs only the case of this name");
DEFINE_bool(require_gpu, false, "fails if there is no GPU, instead of skipping its cases");
DEFINE_uint64(seed, 1, "seeds the random numbers");

namespace paddle {
namespace {

std::string rerunLine(const std::string& function, const Case& item) {
  const std::string plugin = pluginOf(function);
  return fmt::format("{} check {}{} --only={} --seed={}", shellWord(program_invocation_name),
                     shellWord(typeOfFunction(function)),
                     plugin.empty() ? "" : " --plugin=" + shellWord(plugin), shellWord(item.name),
                     FLAGS_seed);
}

class Checker {
 public:
  size_t failures() const { return failures_; }
  size_t compared() const { return compared_; }

  void check(const std::string& type) {
    std::vector<Case> cases = casesOf(type);
    if (!FLAGS_only.empty()) {
      const auto isOther = [](const Case& item) { return item.name != FLAGS_only; };
      cases.erase(std::remove_if(cases.begin(), cases.end(), isOther), cases.end());
      if (cases.empty()) fail("{} has no case named {:?}", type, FLAGS_only);
    }
    std::string cpu = "skipped";
    std::string gpu = "skipped";
    for (const TwinPair& pair : pairsOf(type)) {
      (deviceOfFunction(pair.actual) == DEVICE_TYPE_GPU ? gpu : cpu) =
          compare(pair.expected, pair.actual, cases);
    }
    progress_.clear();
    fmt::print("{:18} {:5}   {:28} {}\n", type, cases.size(), cpu, gpu);
    std::fflush(stdout);
  }

 private:
  // Returns a cell of the table.
  std::string compare(const std::string& expected, const std::string& actual,
                      const std::vector<Case>& cases) {
    if (cases.empty()) return "skipped";
    if (deviceOfFunction(actual) == DEVICE_TYPE_GPU && gpuCount() == 0) return "skipped (no GPU)";
    size_t failed = 0;
    double worst = 0;
    for (size_t i = 0; i < cases.size(); ++i) {
      progress_.show(actual, i, cases.size());
      const CaseRun run = runAndShrink(expected, actual, cases[i], FLAGS_seed);
      worst = std::max(worst, run.error);
      if (run.faults.empty()) continue;
      ++failed;
      progress_.clear();
      fmt::print(stderr, "{} fails the case {}:\n  {}\nto run it again: {}\n", actual,
                 cases[i].name, fmt::join(run.faults, "\n  "), rerunLine(actual, cases[i]));
    }
    failures_ += failed;
    compared_ += cases.size();
    return fmt::format("{}, worst {:.1e}",
                       failed == 0 ? "passed" : fmt::format("{} FAILED", failed), worst);
  }

  Progress progress_;
  size_t failures_ = 0;
  size_t compared_ = 0;
};

int check(const std::vector<std::string>& operands) {
  std::vector<std::string> types(operands.size());
  std::transform(operands.begin(), operands.end(), types.begin(), functionTypeOf);
  if (types.empty()) types = FLAGS_plugin.empty() ? functionTypes() : hostFunctionTypes();
  if (FLAGS_require_gpu && gpuCount() == 0) {
    fmt::print(stderr, "paddle_like: --require_gpu is set, but there is no GPU: {}\n", whyNoGpu());
    return kExitComparisonFailed;
  }
  fmt::print("Errors are relative to the norm. The seed is {}.\n{:18} {:5}   {:28} {}\n",
             FLAGS_seed, "function", "cases", "CPU against reference", "GPU against CPU");
  Checker checker;
  for (const std::string& type : types) checker.check(type);
  if (checker.compared() == 0)
    fail("nothing was compared: the sweep needs cases, and two twins that can run here");
  return checker.failures() == 0 ? 0 : kExitComparisonFailed;
}

}  // namespace

Command checkCommand() {
  return {"check",
          "[FUNCTION ...] [--require_gpu] [--seed=S] [--only=CASE]",
          "Runs the sweep: the CPU against the reference, and the GPU against the CPU.",
          {"require_gpu", "seed", "only"},
          "paddle_like check MulOp ApplyGate --seed=7",
          check};
}

}  // namespace paddle
