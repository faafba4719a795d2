// The function that stands between a caller and a twin's kernels. It picks the kernel by the
// arguments' types, and gives it scratch copies of what it cannot take.
#include <algorithm>
#include <atomic>

#include "paddle/function/Shapes.h"
#include "paddle/function/kernel/Kernel.h"
#include "paddle/math/Copy.h"
#include "paddle/math/Elements.h"
#include "paddle/math/base/Fail.h"
#include "paddle/math/base/LockFree.h"
#include "paddle/math/base/Log.h"

namespace paddle {
namespace {

void checkParameters(const FunctionSchema& schema, const TypedKernel& kernel) {
  const ShapeStatement& shapes = *schema.shapes;
  if (kernel.parameters().size() != shapes.argumentCount()) {
    fail("a kernel takes {} arrays, but the schema has {} and {}", kernel.parameters().size(),
         countText(schema.inputs, "input"), countText(schema.outputs, "output"));
  }
  for (size_t i = 0; i < shapes.argumentCount(); ++i) {
    const TypedKernel::Parameter& parameter = kernel.parameters()[i];
    const ShapeStatement::Argument& stated = shapes.argument(i);
    const bool isOutput = i >= shapes.inputs.size();
    if (parameter.isOutput != isOutput) {
      fail("a kernel must take {} as {}", stated.name,
           isOutput ? "T*, OutputView or AddingView" : "const T* or InputView");
    }
    const size_t rank = stated.sizes.size() + (stated.batched ? 1 : 0);
    if (parameter.isView && parameter.rank != rank) {
      fail("a kernel's view of {} has {} dimensions, but {} needs {}{}", stated.name,
           parameter.rank, stated.text, rank, stated.batched ? ", with one for the dots" : "");
    }
  }
}

FunctionSchema checkedSchema(FunctionSchema schema, const std::vector<TypedKernel>& kernels) {
  if (!schema.shapes) fail("kernels need a schema from schemaOf");
  constexpr unsigned kOnlyForClasses = ArgSchema::kMayBeSparse | ArgSchema::kMayBeOnHost |
                                       ArgSchema::kOptional | ArgSchema::kRepeats;
  for (const std::vector<ArgSchema>* args : {&schema.inputs, &schema.outputs}) {
    for (const ArgSchema& arg : *args) {
      if ((arg.traits & kOnlyForClasses) == 0) continue;
      fail("a kernel takes one dense array on its own device as {}; for more, write a class",
           arg.name);
    }
  }
  for (const TypedKernel& kernel : kernels) checkParameters(schema, kernel);
  for (const ValueType type : schema.shapes->types) {
    const auto serves = [&](const TypedKernel& kernel) {
      for (size_t i = 0; i < kernel.parameters().size(); ++i) {
        if (kernel.parameters()[i].type != schema.shapes->argument(i).typeFor(type)) return false;
      }
      return true;
    };
    if (std::none_of(kernels.begin(), kernels.end(), serves))
      fail("the schema lists {}, but no kernel has the types for it", valueTypeName(type));
  }
  for (ArgSchema& output : schema.outputs) {
    if (!output.has(ArgSchema::kInPlace)) output.traits |= ArgSchema::kMayAdd;
  }
  return schema;
}

// What all functions of one name share.
class Twin {
 public:
  Twin(DeviceType ownDevice, std::function<FunctionSchema()> makeSchema,
       std::vector<TypedKernel> ownKernels, LaunchErrorReader reader)
      : device(ownDevice),
        kernels(std::move(ownKernels)),
        launchError(reader),
        makeSchema_(std::move(makeSchema)) {}
  ~Twin() { delete schema_.load(); }
  Twin(const Twin&) = delete;
  Twin& operator=(const Twin&) = delete;

  // Not made at registration, where an error in it would end the program.
  const FunctionSchema& schema() {
    return madeOnce(schema_, [&] { return checkedSchema(makeSchema_(), kernels); });
  }

  const DeviceType device;
  const std::vector<TypedKernel> kernels;
  const LaunchErrorReader launchError;

 private:
  std::function<FunctionSchema()> makeSchema_;
  std::atomic<FunctionSchema*> schema_{nullptr};
};

// Fills in a view's extents and strides. Returns false if the batch has no single stride.
bool describeView(const Array& array, const ShapeStatement::Argument& stated,
                  TypedKernel::Argument& view) {
  const std::vector<size_t>& dims = array.shape().dims();
  const size_t batchRank = dims.size() - stated.sizes.size();
  const size_t first = stated.batched ? 1 : 0;
  for (size_t dim = batchRank; dim < dims.size(); ++dim) {
    view.extents[first + dim - batchRank] = dims[dim];
    view.strides[first + dim - batchRank] = array.strides()[dim];
  }
  if (!stated.batched) return true;
  bool even = true;
  view.extents[0] = 1;
  view.strides[0] = 0;
  for (size_t dim = batchRank; dim-- > 0;) {
    if (dims[dim] == 1) continue;
    if (view.extents[0] == 1) view.strides[0] = array.strides()[dim];
    even = even && array.strides()[dim] == view.strides[0] * static_cast<int64_t>(view.extents[0]);
    view.extents[0] *= dims[dim];
  }
  return even || array.size() == 0;
}

// Stride 0 of each loop is that of `to`.
Loops loopsOver(const Array& to, const Array& from) {
  Loops loops;
  for (size_t dim = 0; dim < to.ndims(); ++dim)
    appendLoop(loops, {to.shape()[dim], {to.strides()[dim], from.strides()[dim]}});
  return loops;
}

class KernelFunction final : public FunctionBase {
 public:
  explicit KernelFunction(std::shared_ptr<Twin> twin)
      : twin_(std::move(twin)), schema_(twin_->schema()), workspace_(twin_->device) {}

  const FunctionSchema* schema() const override { return &schema_; }
  void init(const FuncConfig& config) override { config_ = config; }

  void check(const BufferArgs& inputs, const BufferArgs& outputs) override {
    kernelFor(inputs, outputs);
  }
  bool checksInCalc() const override { return true; }
  void releaseMemory() override { workspace_.release(); }

  size_t ops(const BufferArgs& inputs, const BufferArgs& outputs) override {
    return schema_.operations ? schema_.operations(schema_.sizesOf(config_, inputs, outputs)) : 0;
  }

  void calc(const BufferArgs& inputs, const BufferArgs& outputs) override {
    const TypedKernel& kernel = kernelFor(inputs, outputs);
    bool writes = false;
    for (size_t i = 0; i < outputs.size(); ++i) writes = writes || outputs[i].numElements() > 0;
    if (writes) workspace_.run([&] { run(kernel, inputs, outputs); });
  }

 private:
  struct Scratch {
    const BufferArg& output;
    Array copy;
    bool adds;
  };

  static const BufferArg& argumentOf(const BufferArgs& inputs, const BufferArgs& outputs,
                                     size_t number) {
    return number < inputs.size() ? inputs[number] : outputs[number - inputs.size()];
  }

  const TypedKernel& kernelFor(const BufferArgs& inputs, const BufferArgs& outputs) const {
    std::array<ValueType, TypedKernel::kMaxArguments> types;
    for (size_t i = 0, count = inputs.size() + outputs.size(); i < count; ++i) {
      const BufferArg& arg = argumentOf(inputs, outputs, i);
      types[i] = arg.valueType();
      if (!arg.isTransposed()) continue;
      fail("{} has the transposed flag; pass Array::transposed() instead",
           schema_.shapes->argument(i).name);
    }
    const auto isOf = [](const TypedKernel::Parameter& own, ValueType type) {
      return own.type == type;
    };
    for (const TypedKernel& kernel : twin_->kernels) {
      if (std::equal(kernel.parameters().begin(), kernel.parameters().end(), types.begin(), isOf))
        return kernel;
    }
    fail("no kernel has the types of {} -> {}", inputs.toString(), outputs.toString());
  }

  void copy(const Array& to, const Array& from) const {
    copyElements(twin_->device, to.data(), from.data(), sizeOfValuType(to.valueType()),
                 loopsOver(to, from));
  }

  // Returns why the kernel cannot take `arg` as it is, or else null.
  const char* describe(size_t number, const BufferArg& arg, const TypedKernel::Parameter& parameter,
                       TypedKernel::Argument& given) const {
    const Array& array = arg.array();
    given.data = array.data();
    given.adds = parameter.isOutput && arg.getArgType() == ADD_TO;
    const bool fits = parameter.isView
                          ? describeView(array, schema_.shapes->argument(number), given)
                          : array.isContiguous();
    if (array.size() == 0 || (fits && (!given.adds || parameter.adds))) return nullptr;
    return fits               ? "the kernel cannot add to it"
           : parameter.isView ? "its batch is not evenly spaced"
                              : "the kernel needs contiguous data";
  }

  Array scratchFor(size_t number, const Array& array, const char* reason) {
    CALL_LOG(1) << "  a scratch copy of " << schema_.shapes->argument(number).name << ": "
                << reason;
    Array scratch = Array::view(workspace_.take(array.bytes()), array.valueType(), array.shape());
    const size_t inputs = schema_.inputs.size();
    if (number < inputs || schema_.outputs[number - inputs].has(ArgSchema::kInPlace))
      copy(scratch, array);
    return scratch;
  }

  void run(const TypedKernel& kernel, const BufferArgs& inputs, const BufferArgs& outputs) {
    std::array<TypedKernel::Argument, TypedKernel::kMaxArguments> arguments;
    std::vector<Scratch> results;
    for (size_t i = 0, count = inputs.size() + outputs.size(); i < count; ++i) {
      const BufferArg& arg = argumentOf(inputs, outputs, i);
      const char* reason = describe(i, arg, kernel.parameters()[i], arguments[i]);
      if (reason == nullptr) continue;
      const Array scratch = scratchFor(i, arg.array(), reason);
      describe(i, scratch, kernel.parameters()[i], arguments[i]);
      if (i >= inputs.size()) results.push_back({arg, scratch, arg.getArgType() == ADD_TO});
    }
    const NamedSizes sizes = SizeBinder::sizesIn(*schema_.shapes, inputs, outputs);
    // What an earlier launch left behind is not this kernel's.
    if (twin_->launchError != nullptr) twin_->launchError();
    kernel.run(KernelCall(sizes, config_, workspace_), arguments.data());
    if (const char* error = twin_->launchError != nullptr ? twin_->launchError() : nullptr)
      fail("the kernel's launch failed: {}", error);
    for (const auto& [output, scratch, adds] : results) {
      if (adds) {
        addElements(twin_->device, scratch.valueType(), output.data(), scratch.data(),
                    loopsOver(output.array(), scratch));
      } else {
        copy(output.array(), scratch);
      }
    }
  }

  std::shared_ptr<Twin> twin_;
  const FunctionSchema& schema_;
  FuncConfig config_;
  Workspace workspace_;
};

}  // namespace

ClassRegistrar<FunctionBase>::Creator kernelCreator(DeviceType device,
                                                    std::function<FunctionSchema()> schema,
                                                    std::vector<TypedKernel> kernels,
                                                    LaunchErrorReader launchError) {
  auto twin = std::make_shared<Twin>(device, std::move(schema), std::move(kernels), launchError);
  return [twin] { return new KernelFunction(twin); };
}

}  // namespace paddle
