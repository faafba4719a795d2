// The registry: create a function by name, `init` it with a FuncConfig, and `calc` on BufferArgs.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "paddle/function/BufferArg.h"
#include "paddle/function/FuncConfig.h"
#include "paddle/function/Schema.h"

namespace paddle {

class FunctionBase;

template <class Base>
class ClassRegistrar;

/// Safe to use from any thread, and from other files' static initialisers.
template <>
class ClassRegistrar<FunctionBase> {
 public:
  /// Returns a raw pointer that the caller owns.
  using Creator = std::function<FunctionBase*()>;

  /// A new function, wrapped so that its calls are checked against its schema, logged and
  /// cross-checked.
  std::unique_ptr<FunctionBase> createByType(const std::string& name) const;
  bool hasType(const std::string& name) const;
  /// Calls `visit` with each name, in sorted order.
  void forEachType(const std::function<void(const std::string&)>& visit) const;

  /// Throws if the name is taken. Only a name that ends in -GPU runs on a GPU, and the sweep pairs
  /// those that end in -REF, -CPU and -GPU.
  void registerClass(const std::string& name, Creator creator) const;
  template <class Class>
  void registerClass(const std::string& name) const {
    registerClass(name, [] { return new Class(); });
  }
};

/// One thread at a time may use a function object. Different objects share nothing.
class FunctionBase {
 public:
  virtual ~FunctionBase() = default;

  /// Copies what it needs. It may be called again, and then replaces the whole configuration.
  virtual void init(const FuncConfig& /*config*/) {}
  /// On a GPU it is asynchronous, on the current stream (see GpuScope).
  virtual void calc(const BufferArgs& /*inputs*/, const BufferArgs& /*outputs*/) {}
  /// Throws if the types or shapes do not fit. The arguments need no data. The registry calls it
  /// before each `calc`, unless `checksInCalc` says that `calc` does the same itself.
  virtual void check(const BufferArgs& /*inputs*/, const BufferArgs& /*outputs*/) {}
  virtual bool checksInCalc() const { return false; }
  /// The floating-point operations of a call. The arguments need no data.
  virtual size_t ops(const BufferArgs& /*inputs*/, const BufferArgs& /*outputs*/) { return 0; }
  /// A function without a schema gets only its own `check`. The schema must outlive the function,
  /// and `init` may change its arguments.
  virtual const FunctionSchema* schema() const { return nullptr; }

  int getNumInputs() const { return static_cast<int>(numInputs_); }
  int getNumOutputs() const { return static_cast<int>(numOutputs_); }

  static ClassRegistrar<FunctionBase> funcRegistrar_;

 protected:
  size_t numInputs_ = 0;
  size_t numOutputs_ = 0;
};

/// The GPU for a name that ends in -GPU, and else the CPU.
DeviceType deviceOfFunction(const std::string& name);

/// A name without its -CPU, -GPU or -REF, or nothing if it has none of those.
std::string typeOfFunction(const std::string& name);

/// The names without their -CPU, -GPU or -REF, sorted.
std::vector<std::string> functionTypes();

}  // namespace paddle

#define FUNC_NAME(type, device) #type "-" #device

/// At namespace scope, registers `Class<DEVICE_TYPE_device>` as "type-device".
// NOLINTBEGIN(bugprone-macro-parentheses)
#define REGISTER_TYPED_FUNC(type, device, Class)                                           \
  [[maybe_unused]] static const bool kRegistered##type##device =                           \
      (::paddle::FunctionBase::funcRegistrar_                                              \
           .registerClass<Class<::paddle::DEVICE_TYPE_##device>>(FUNC_NAME(type, device)), \
       true)
// NOLINTEND(bugprone-macro-parentheses)
