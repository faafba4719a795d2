// The short way to add a function: a schema from schemaOf(), and for each twin a plain C++
// function, its kernel, whose parameters say what it can take.
#pragma once

#include <utility>

#include "paddle/function/Function.h"
#include "paddle/function/Register.h"
#include "paddle/function/kernel/Views.h"
#include "paddle/math/Workspace.h"

namespace paddle {

/// What a kernel knows of its call besides the arrays. It lives as long as the call.
class KernelCall {
 public:
  /// The library makes it.
  KernelCall(const NamedSizes& sizes, const FuncConfig& config, Workspace& workspace)
      : sizes_(sizes), config_(config), workspace_(workspace) {}

  /// A size, by its name in the statement of shapes.
  size_t size(std::string_view name) const { return sizes_[name]; }
  /// The number of items that the dots stand for.
  size_t batch() const { return sizes_.batch(); }
  /// The call's keys, which the schema has checked.
  const FuncConfig& config() const { return config_; }
  /// Scratch memory on the function's device, which is kept from call to call.
  Workspace& workspace() const { return workspace_; }
  /// The `cudaStream_t` that a GPU's kernel must launch on.
  CUstream_st* stream() const { return Stream().handle(); }

 private:
  const NamedSizes& sizes_;
  const FuncConfig& config_;
  Workspace& workspace_;
};

/// A kernel for one value type. It is a function that takes a KernelCall, and then for each input
/// and each output one of these:
///  - `const T*` or `T*`, if it needs row-major data without gaps;
///  - InputView or OutputView, if it takes any strides;
///  - AddingView, if it also adds to an output that is ADD_TO.
///
/// Where a caller brings something else, the kernel gets a scratch copy.
class TypedKernel {
 public:
  /// The most indices that a view may have.
  static constexpr size_t kMaxRank = 8;
  /// The most arguments that a kernel may have.
  static constexpr size_t kMaxArguments = 24;

  /// @cond
  struct Parameter {
    ValueType type;
    bool isOutput;
    bool isView;
    size_t rank;
    bool adds;
  };
  struct Argument {
    void* data;
    size_t extents[kMaxRank];
    int64_t strides[kMaxRank];
    bool adds;
  };
  /// @endcond

  /// Takes a function, such as `onCpu<float>`.
  template <class... Parameters>
  TypedKernel(void (*function)(const KernelCall&, Parameters...))
      : parameters_{describe(Tag<Parameters>())...},
        run_([function](const KernelCall& call, const Argument* arguments) {
          invoke(function, call, arguments, std::index_sequence_for<Parameters...>());
        }) {
    static_assert(sizeof...(Parameters) <= kMaxArguments, "a kernel has too many arguments");
  }

  /// @cond
  const std::vector<Parameter>& parameters() const { return parameters_; }
  void run(const KernelCall& call, const Argument* arguments) const { run_(call, arguments); }
  /// @endcond

 private:
  template <class T>
  struct Tag {};

  template <class T>
  static Parameter describe(Tag<T*> /*tag*/) {
    return {DataType<std::remove_const_t<T>>::value, !std::is_const_v<T>, false, 0, false};
  }
  template <class T, size_t kRank>
  static Parameter describe(Tag<StridedView<T, kRank>> /*tag*/) {
    static_assert(kRank <= kMaxRank, "a view has too many dimensions");
    return {DataType<std::remove_const_t<T>>::value, !std::is_const_v<T>, true, kRank, false};
  }
  template <class T, size_t kRank>
  static Parameter describe(Tag<AddingView<T, kRank>> /*tag*/) {
    return {describe(Tag<StridedView<T, kRank>>()).type, true, true, kRank, true};
  }

  template <class T>
  static T* make(Tag<T*> /*tag*/, const Argument& argument) {
    return static_cast<T*>(argument.data);
  }
  template <class T, size_t kRank>
  static StridedView<T, kRank> make(Tag<StridedView<T, kRank>> /*tag*/, const Argument& argument) {
    StridedView<T, kRank> view{static_cast<T*>(argument.data), {}, {}};
    for (size_t dim = 0; dim != kRank; ++dim) {
      view.extents[dim] = argument.extents[dim];
      view.strides[dim] = argument.strides[dim];
    }
    return view;
  }
  template <class T, size_t kRank>
  static AddingView<T, kRank> make(Tag<AddingView<T, kRank>> /*tag*/, const Argument& argument) {
    return {make(Tag<StridedView<T, kRank>>(), argument), argument.adds};
  }

  template <class... Parameters, size_t... kNumber>
  static void invoke(void (*function)(const KernelCall&, Parameters...), const KernelCall& call,
                     const Argument* arguments, std::index_sequence<kNumber...> /*numbers*/) {
    function(call, make(Tag<Parameters>(), arguments[kNumber])...);
  }

  std::vector<Parameter> parameters_;
  std::function<void(const KernelCall&, const Argument*)> run_;
};

/// Returns the text of the last error of a CUDA launch on this thread, or null, and clears it.
using LaunchErrorReader = const char* (*)();

/// What the registry needs to create a twin from its kernels, one for each of the schema's types.
/// `schema` is called when the first such function is created. A CUDA runtime that is linked
/// statically keeps its errors to itself, so the file with the launches passes `launchError`.
ClassRegistrar<FunctionBase>::Creator kernelCreator(DeviceType device,
                                                    std::function<FunctionSchema()> schema,
                                                    std::vector<TypedKernel> kernels,
                                                    LaunchErrorReader launchError = nullptr);

}  // namespace paddle

/// At namespace scope, registers a twin such as "RowDot-CPU". `schema` is a function that returns
/// the schema, and the rest are the kernels, as in `onCpu<float>, onCpu<double>`.
#define REGISTER_KERNELS(name, schema, ...)                                                  \
  PADDLE_AT_START(::paddle::FunctionBase::funcRegistrar_.registerClass(                      \
      name, ::paddle::kernelCreator(::paddle::deviceOfFunction(name), schema, {__VA_ARGS__}, \
                                    PADDLE_LAUNCH_ERROR)))

/// @cond
#ifdef __CUDACC__
#define PADDLE_LAUNCH_ERROR                                              \
  []() -> const char* {                                                  \
    const cudaError_t status = cudaGetLastError();                       \
    return status == cudaSuccess ? nullptr : cudaGetErrorString(status); \
  }
#else
#define PADDLE_LAUNCH_ERROR nullptr
#endif
/// @endcond
