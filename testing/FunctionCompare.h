// Paddle's harness: runs two functions on the same random arguments and compares their outputs.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "paddle/function/Function.h"
#include "paddle/testing/TensorCheck.h"

namespace paddle {

class FunctionPair {
 public:
  /// Only the argument's type and shape count; the harness allocates for each side.
  void addInputs(const BufferArg& input);
  /// `argType` decides, not the one inside `output`.
  void addOutputs(const BufferArg& output, ArgType argType = ASSIGN_TO);

  /// `run` calls it with each dense input of side 1, and its index, after the random fill.
  void registerInitCallback(std::function<void(BufferArg&, size_t)> callback) {
    initCallback_ = std::move(callback);
  }

  /// Fills dense arguments from [0.001, 1), calls both sides, and applies TensorCheckErr.
  void run();

  std::shared_ptr<FunctionBase> getFunction1() const { return first_.function; }
  std::shared_ptr<FunctionBase> getFunction2() const { return second_.function; }
  std::shared_ptr<FunctionBase> getCpuFunction() const { return getFunction1(); }
  std::shared_ptr<FunctionBase> getGpuFunction() const { return getFunction2(); }

 protected:
  FunctionPair(const std::string& name1, DeviceType device1, const std::string& name2,
               DeviceType device2, const FuncConfig& config);

 private:
  struct Side {
    std::shared_ptr<FunctionBase> function;
    DeviceType device;
    BufferArgs inputs;
    BufferArgs outputs;
  };

  void add(BufferArgs Side::*list, const BufferArg& arg, ArgType argType);
  void fillDense(BufferArgs Side::*list, bool callBack);

  Side first_;
  Side second_;
  std::function<void(BufferArg&, size_t)> initCallback_;
};

template <DeviceType kDevice1, DeviceType kDevice2>
class Compare2Function : public FunctionPair {
 public:
  /// Takes full registry names.
  Compare2Function(const std::string& name1, const std::string& name2, const FuncConfig& config)
      : FunctionPair(name1, kDevice1, name2, kDevice2, config) {}
};

class CpuGpuFuncCompare : public Compare2Function<DEVICE_TYPE_CPU, DEVICE_TYPE_GPU> {
 public:
  CpuGpuFuncCompare(const std::string& type, const FuncConfig& config)
      : Compare2Function(type + "-CPU", type + "-GPU", config) {}
};

using FunctionCompare = CpuGpuFuncCompare;

}  // namespace paddle
