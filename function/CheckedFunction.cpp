#include "paddle/function/CheckedFunction.h"

#include <fnmatch.h>

#include <chrono>
#include <cstdlib>
#include <random>
#include <sstream>

#include "paddle/function/Builtins.h"
#include "paddle/function/CallLabel.h"
#include "paddle/function/WatchedCall.h"
#include "paddle/math/Runtime.h"
#include "paddle/math/base/Fail.h"
#include "paddle/math/base/Log.h"

namespace paddle {
namespace {

// The level that glog's --vmodule gives a function, by its name or its family's. glog itself
// matches only the names of files, and one file logs the calls of all functions.
std::optional<int> moduleLevelOf(const std::string& name) {
  if (FLAGS_vmodule.empty()) return std::nullopt;
  std::istringstream list(FLAGS_vmodule);
  for (std::string item; std::getline(list, item, ',');) {
    const size_t equals = item.find('=');
    if (equals == std::string::npos) continue;
    for (const std::string& own : {name, typeOfFunction(name), familyOf(name)}) {
      if (!own.empty() && fnmatch(item.substr(0, equals).c_str(), own.c_str(), 0) == 0)
        return std::max(0, static_cast<int>(std::strtol(&item[equals + 1], nullptr, 10)));
    }
  }
  return std::nullopt;
}

// What Nsight shows as one call.
class Range {
 public:
  explicit Range(const std::string& name) { runtime::pushRange(name.c_str()); }
  ~Range() { runtime::popRange(); }
  Range(const Range&) = delete;
  Range& operator=(const Range&) = delete;
};

class CheckedFunction final : public FunctionBase {
 public:
  CheckedFunction(std::string name, std::unique_ptr<FunctionBase> inner)
      : name_(std::move(name)),
        device_(deviceOfFunction(name_)),
        logLevel_(moduleLevelOf(name_)),
        isQuiet_(!logLevel_ && !runtime::showsRanges()),
        inner_(std::move(inner)),
        schema_(inner_->schema()) {
    readTraits();
  }

  void init(const FuncConfig& config) override {
    named([&] { configure(config); });
  }

  void calc(const BufferArgs& inputs, const BufferArgs& outputs) override {
    named([&] {
      if (schema_ != nullptr) {
        const Place place = Place::current(device_);
        checkSignature(inputs, outputs);
        schema_->checkMemory(inputs, outputs, place);
      }
      if (!checksInCalc_) inner_->check(inputs, outputs);
      if (isQuiet_ && !needsSeed_ && FLAGS_v < 1 && !mayBeWatched.load(std::memory_order_relaxed))
        return inner_->calc(inputs, outputs);
      needsSeed_ ? run(withNewSeed(), inputs, outputs) : run(config_, inputs, outputs);
    });
  }

  void check(const BufferArgs& inputs, const BufferArgs& outputs) override {
    named([&] {
      if (schema_ != nullptr) checkSignature(inputs, outputs);
      inner_->check(inputs, outputs);
    });
  }

  size_t ops(const BufferArgs& inputs, const BufferArgs& outputs) override {
    size_t count = 0;
    named([&] {
      if (schema_ != nullptr) checkSignature(inputs, outputs);
      count = inner_->ops(inputs, outputs);
    });
    return count;
  }

  void releaseMemory() override { inner_->releaseMemory(); }
  bool checksInCalc() const override { return true; }
  const FunctionSchema* schema() const override { return schema_; }

 private:
  template <class Work>
  void named(const Work& work) const {
    try {
      work();
    } catch (const Exception& error) {
      fail("{}: {}", name_, error.what());
    } catch (const std::bad_alloc&) {
      fail("{}: out of memory on the host", name_);
    }
  }

  void readTraits() {
    checksInCalc_ = inner_->checksInCalc();
    numInputs_ = schema_ != nullptr ? schema_->inputs.size() : inner_->getNumInputs();
    numOutputs_ = schema_ != nullptr ? schema_->outputs.size() : inner_->getNumOutputs();
  }

  void configure(const FuncConfig& config) {
    if (schema_ != nullptr) schema_->checkConfig(config);
    inner_->init(config);
    config_ = config;
    configured_ = true;
    schema_ = inner_->schema();
    readTraits();
    needsSeed_ = schema_ != nullptr && !schema_->seedKey.empty() && !config.has(schema_->seedKey);
  }

  // The seed goes into the configuration, so that the log, the twin and a saved call have it too.
  FuncConfig withNewSeed() {
    if (device_ == DEVICE_TYPE_GPU && runtime::isCapturing(Stream().handle())) {
      fail(
          "a call without the key {} cannot be captured in a CUDA graph, whose every launch would "
          "repeat one draw; set the key, or make the call outside the graph",
          schema_->seedKey);
    }
    std::random_device source;
    FuncConfig seeded = config_;
    seeded.set(schema_->seedKey, std::uniform_int_distribution<int64_t>()(source));
    inner_->init(seeded);
    schema_ = inner_->schema();
    return seeded;
  }

  [[gnu::noinline]] void run(const FuncConfig& config, const BufferArgs& inputs,
                             const BufferArgs& outputs) {
    const Range range(name_);
    std::optional<LogLevelScope> level;
    if (logLevel_) level.emplace(*logLevel_);
    const bool logs = CALL_LOG_IS_ON(1);
    if (logs) logCall(config, inputs, outputs);
    const auto work = [&] {
      logs&& CALL_LOG_IS_ON(2) ? calcTimed(inputs, outputs) : inner_->calc(inputs, outputs);
    };
    if (!mayBeWatched.load(std::memory_order_relaxed)) return work();
    runWatched({name_, *inner_, config, inputs, outputs}, work);
  }

  void logCall(const FuncConfig& config, const BufferArgs& inputs,
               const BufferArgs& outputs) const {
    const std::string label = CallLabel::current();
    LOG(INFO) << (label.empty() ? "" : label + ": ") << name_ << " " << inputs.toString() << " -> "
              << outputs.toString() << " " << config.toString();
  }

  void checkSignature(const BufferArgs& inputs, const BufferArgs& outputs) {
    if (!configured_) configure(FuncConfig());
    schema_->checkInputs(inputs);
    schema_->checkOutputs(outputs);
    if (schema_->shapes) schema_->sizesOf(config_, inputs, outputs);
  }

  void calcTimed(const BufferArgs& inputs, const BufferArgs& outputs) {
    const bool wait = device_ == DEVICE_TYPE_GPU && !runtime::isCapturing(Stream().handle());
    if (wait) Stream().synchronize();
    const auto start = std::chrono::steady_clock::now();
    inner_->calc(inputs, outputs);
    if (wait) Stream().synchronize();
    const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
    CALL_LOG(2) << name_ << " took " << time.count() << " ms";
  }

  std::string name_;
  DeviceType device_;
  std::optional<int> logLevel_;
  /// Whether neither --vmodule nor a profiler wants its calls.
  bool isQuiet_;
  std::unique_ptr<FunctionBase> inner_;
  const FunctionSchema* schema_;
  FuncConfig config_;
  bool checksInCalc_ = false;
  bool configured_ = false;
  bool needsSeed_ = false;
};

}  // namespace

std::unique_ptr<FunctionBase> checkedFunction(std::string name,
                                              std::unique_ptr<FunctionBase> inner) {
  if (!inner) fail("the creator of {} returned null", name);
  return std::make_unique<CheckedFunction>(std::move(name), std::move(inner));
}

}  // namespace paddle
