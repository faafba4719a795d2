#include "paddle/function/CheckedFunction.h"

#include <chrono>
#include <random>

#include "paddle/function/CheckedCall.h"
#include "paddle/math/Fail.h"
#include "paddle/math/Runtime.h"

namespace paddle {
namespace {

class CheckedFunction final : public FunctionBase {
 public:
  CheckedFunction(std::string name, std::unique_ptr<FunctionBase> inner)
      : name_(std::move(name)),
        device_(deviceOfFunction(name_)),
        inner_(std::move(inner)),
        schema_(inner_->schema()) {
    countArguments();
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
      if (!inner_->checksInCalc()) inner_->check(inputs, outputs);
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

  void countArguments() {
    numInputs_ = schema_ != nullptr ? schema_->inputs.size() : inner_->getNumInputs();
    numOutputs_ = schema_ != nullptr ? schema_->outputs.size() : inner_->getNumOutputs();
  }

  void configure(const FuncConfig& config) {
    if (schema_ != nullptr) schema_->checkConfig(config);
    inner_->init(config);
    config_ = config;
    configured_ = true;
    schema_ = inner_->schema();
    countArguments();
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

  void run(const FuncConfig& config, const BufferArgs& inputs, const BufferArgs& outputs) {
    VLOG(1) << name_ << " " << inputs.toString() << " -> " << outputs.toString() << " "
            << config.toString();
    const auto work = [&] {
      VLOG_IS_ON(2) ? calcTimed(inputs, outputs) : inner_->calc(inputs, outputs);
    };
    if (isCrossCheckDue(name_)) return runCrossChecked(name_, config, inputs, outputs, work);
    work();
  }

  void checkSignature(const BufferArgs& inputs, const BufferArgs& outputs) {
    if (!configured_) configure(FuncConfig());
    schema_->checkInputs(inputs);
    schema_->checkOutputs(outputs);
  }

  void calcTimed(const BufferArgs& inputs, const BufferArgs& outputs) {
    const bool wait = device_ == DEVICE_TYPE_GPU && !runtime::isCapturing(Stream().handle());
    if (wait) Stream().synchronize();
    const auto start = std::chrono::steady_clock::now();
    inner_->calc(inputs, outputs);
    if (wait) Stream().synchronize();
    const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
    VLOG(2) << name_ << " took " << time.count() << " ms";
  }

  std::string name_;
  DeviceType device_;
  std::unique_ptr<FunctionBase> inner_;
  const FunctionSchema* schema_;
  FuncConfig config_;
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
