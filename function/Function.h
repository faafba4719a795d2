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

/// Paddle's template for registries. Only the one of functions exists here.
template <class Base>
class ClassRegistrar;

/// The registry of functions by name, which is FunctionBase::funcRegistrar_. It is safe to use from
/// any thread, and from other files' static initialisers.
template <>
class ClassRegistrar<FunctionBase> {
 public:
  /// Makes a function with `new`. The caller owns it.
  using Creator = std::function<FunctionBase*()>;

  /// A new function, such as "MulOp-CPU", wrapped so that its calls are checked against its schema,
  /// logged and cross-checked. Throws for an unknown name.
  std::unique_ptr<FunctionBase> createByType(const std::string& name) const;
  /// Whether this name is registered. It says nothing of whether there is a GPU to run it.
  bool hasType(const std::string& name) const;
  /// Calls `visit` with each name, in sorted order.
  void forEachType(const std::function<void(const std::string&)>& visit) const;

  /// Adds a function, and throws if the name is taken. Only a name that ends in -GPU runs on a GPU,
  /// and the sweep pairs those that end in -REF, -CPU and -GPU.
  void registerClass(const std::string& name, Creator creator) const;
  /// The same, for a class with a default constructor.
  template <class Class>
  void registerClass(const std::string& name) const {
    registerClass(name, [] { return new Class(); });
  }
};

/// A function on one device: what the registry creates, and what a host's own functions derive
/// from. One thread at a time may use a function object. Different objects share nothing.
class FunctionBase {
 public:
  virtual ~FunctionBase() = default;

  /// Configures the function, and copies what it needs. It may be called again, and then replaces
  /// the whole configuration.
  virtual void init(const FuncConfig& /*config*/) {}
  /// Computes the outputs, which the caller has allocated. On a GPU it is asynchronous, on the
  /// current stream (see GpuScope).
  virtual void calc(const BufferArgs& /*inputs*/, const BufferArgs& /*outputs*/) {}
  /// Throws if the types or shapes do not fit. The arguments need no data. The registry calls it
  /// before each `calc`, unless `checksInCalc` says that `calc` does the same itself.
  virtual void check(const BufferArgs& /*inputs*/, const BufferArgs& /*outputs*/) {}
  /// Whether calc() makes the checks of check() itself, so that the registry need not.
  virtual bool checksInCalc() const { return false; }
  /// The floating-point operations of a call. The arguments need no data.
  virtual size_t ops(const BufferArgs& /*inputs*/, const BufferArgs& /*outputs*/) { return 0; }
  /// What the function takes, or null. A function without a schema gets only its own `check`. The
  /// schema must outlive the function, and `init` may change its arguments.
  virtual const FunctionSchema* schema() const { return nullptr; }
  /// Frees the scratch memory that the function keeps between calls. Its plans stay.
  virtual void releaseMemory() {}

  /// The number of inputs that the schema lists, or without one that the function has set.
  int getNumInputs() const { return static_cast<int>(numInputs_); }
  /// The number of outputs likewise.
  int getNumOutputs() const { return static_cast<int>(numOutputs_); }

  /// The one registry of the program.
  static ClassRegistrar<FunctionBase> funcRegistrar_;

 protected:
  size_t numInputs_ = 0;   ///< What getNumInputs() returns. Paddle's functions set it in `init`.
  size_t numOutputs_ = 0;  ///< What getNumOutputs() returns.
};

/// The GPU for a name that ends in -GPU, and else the CPU.
DeviceType deviceOfFunction(const std::string& name);

/// A name without its -CPU, -GPU or -REF, or nothing if it has none of those.
std::string typeOfFunction(const std::string& name);

/// The names without their -CPU, -GPU or -REF, sorted.
std::vector<std::string> functionTypes();

/// Only those of them that a host or a plugin has registered.
std::vector<std::string> hostFunctionTypes();

}  // namespace paddle

/// The string "type-device", as in `FUNC_NAME(MulOp, CPU)`.
#define FUNC_NAME(type, device) #type "-" #device

/// At namespace scope, registers `Class<DEVICE_TYPE_device>` as "type-device".
// NOLINTBEGIN(bugprone-macro-parentheses)
#define REGISTER_TYPED_FUNC(type, device, Class)                                           \
  [[maybe_unused]] static const bool kRegistered##type##device =                           \
      (::paddle::FunctionBase::funcRegistrar_                                              \
           .registerClass<Class<::paddle::DEVICE_TYPE_##device>>(FUNC_NAME(type, device)), \
       true)
// NOLINTEND(bugprone-macro-parentheses)
