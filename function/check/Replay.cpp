#include "paddle/function/check/Replay.h"

#include <algorithm>
#include <chrono>
#include <cstring>

#include "paddle/function/check/Judge.h"
#include "paddle/function/check/NanTrap.h"
#include "paddle/math/base/Fail.h"
#include "paddle/math/base/Machine.h"

namespace paddle {
namespace {

std::string runnableName(const CallRecord& call, const std::string& chosen) {
  const std::string& name = chosen.empty() ? call.function : chosen;
  if (chosen.empty() && !FunctionBase::funcRegistrar_.hasType(name))
    fail("this program has no function {}; load the plugin that has it", name);
  if (deviceOfFunction(name) == DEVICE_TYPE_GPU && gpuCount() == 0)
    fail("{} needs a GPU, but {}; name {}-CPU to take the CPU", name, whyNoGpu(),
         typeOfFunction(name));
  return name;
}

}  // namespace

Replay::Replay(const CallRecord& call, const std::string& name)
    : call_(call),
      name_(runnableName(call, name)),
      function_(FunctionBase::funcRegistrar_.createByType(name_)),
      live_(call, deviceOfFunction(name_)) {
  function_->init(call.config);
}

double Replay::run() {
  const WatchPause pause;
  for (size_t i = 0; i < live_.blocks.size(); ++i) live_.blocks[i].copyFrom(call_.blocks[i].bytes);
  const auto start = std::chrono::steady_clock::now();
  function_->calc(live_.inputs, live_.outputs);
  if (deviceOfFunction(name_) == DEVICE_TYPE_GPU) Stream().synchronize();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

Replay::Verdict Replay::judge(double maxReferenceOps) const {
  const WatchPause pause;
  const std::string twin = twinOf(name_);
  Verdict alone{"", name_ + " has no twin that can run here"};
  if (twin.empty()) return alone;
  const Judge judge(call_, twin);
  if (twin == name_ && judge.repeatsTheCall()) return alone;
  if (judge.referenceOps() > maxReferenceOps) return {"", "it is too large for " + judge.twin()};
  return {judge.twin(), judge.faultIn(live_.outputs)};
}

std::string Replay::nonFinite() const {
  return nonFiniteOutput({name_, *function_, call_.config, live_.inputs, live_.outputs});
}

std::vector<Array> Replay::results() const {
  std::vector<Array> arrays;
  arrays.reserve(live_.outputs.size());
  for (size_t i = 0; i < live_.outputs.size(); ++i)
    arrays.push_back(live_.outputs[i].array().to(Place::cpu()));
  return arrays;
}

Replay::Timing Replay::repeat(size_t count) {
  const auto same = [](const Array& a, const Array& b) {
    return a.size() == 0 || std::memcmp(a.data(), b.data(), a.bytes()) == 0;
  };
  const std::vector<Array> first = results();
  Timing timing;
  for (size_t round = 0; round < count; ++round) {
    timing.seconds.push_back(run());
    timing.changed += std::equal(first.begin(), first.end(), results().begin(), same) ? 0 : 1;
  }
  std::sort(timing.seconds.begin(), timing.seconds.end());
  return timing;
}

}  // namespace paddle
