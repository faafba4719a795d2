// Paddle's harness: runs two functions on the same random arguments and compares their outputs.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "paddle/function/Function.h"
#include "paddle/testing/TensorCheck.h"

namespace paddle {

/// Two functions and the arguments to compare them on. Compare2Function constructs one.
class FunctionPair {
 public:
  /// Appends an input. Only its type and shape count; the harness allocates for each side.
  void addInputs(const BufferArg& input);
  /// Appends an output likewise. `argType` decides, not the one inside `output`.
  void addOutputs(const BufferArg& output, ArgType argType = ASSIGN_TO);

  /// `run` calls it with each dense input of side 1, and its index, after the random fill.
  void registerInitCallback(std::function<void(BufferArg&, size_t)> callback) {
    initCallback_ = std::move(callback);
  }

  /// Fills dense arguments from [0.001, 1), calls both sides, and applies TensorCheckErr.
  void run();

  /// The function of side 1, whose results are the expected ones.
  std::shared_ptr<FunctionBase> getFunction1() const { return first_.function; }
  /// The function of side 2.
  std::shared_ptr<FunctionBase> getFunction2() const { return second_.function; }
  /// Paddle's older name for getFunction1().
  std::shared_ptr<FunctionBase> getCpuFunction() const { return getFunction1(); }
  /// Paddle's older name for getFunction2().
  std::shared_ptr<FunctionBase> getGpuFunction() const { return getFunction2(); }

 protected:
  /// @cond
  FunctionPair(const std::string& name1, DeviceType device1, const std::string& name2,
               DeviceType device2, const FuncConfig& config);
  /// @endcond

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

/// Compares any two functions, whose arguments lie on these devices.
template <DeviceType kDevice1, DeviceType kDevice2>
class Compare2Function : public FunctionPair {
 public:
  /// Creates both by their full names, such as "MulOp-REF", and gives each the configuration.
  Compare2Function(const std::string& name1, const std::string& name2, const FuncConfig& config)
      : FunctionPair(name1, kDevice1, name2, kDevice2, config) {}
};

/// Compares a function's CPU twin with its GPU twin.
class CpuGpuFuncCompare : public Compare2Function<DEVICE_TYPE_CPU, DEVICE_TYPE_GPU> {
 public:
  /// Takes a name without its device, such as "MulOp".
  CpuGpuFuncCompare(const std::string& type, const FuncConfig& config)
      : Compare2Function(type + "-CPU", type + "-GPU", config) {}
};

/// Paddle's older name.
using FunctionCompare = CpuGpuFuncCompare;

}  // namespace paddle
