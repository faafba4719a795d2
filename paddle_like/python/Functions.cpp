// The registry's functions.
#include <nanobind/stl/complex.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <mutex>

#include "paddle/function/Function.h"
#include "paddle/function/ProgressScope.h"
#include "paddle/function/circuit/qasm/Program.h"
#include "paddle/math/Fail.h"
#include "paddle/math/Runtime.h"
#include "paddle_like/python/Module.h"

namespace paddle::python {
namespace {

// Listening for signals makes a GPU call wait for the device, which only a large one hides.
constexpr size_t kElementsToListen = size_t{1} << 26;

// Sets the key to the first of the types that the value has.
template <class... Types>
bool setAs(FuncConfig& config, const std::string& key, nb::handle source) {
  const auto attempt = [&](auto value) {
    return nb::try_cast(source, value, false) && (config.set(key, value), true);
  };
  return (attempt(Types()) || ...);
}

// Arguments from Python, with what keeps them alive.
struct Arguments {
  void add(nb::handle item, ArgType argType) {
    if (nb::isinstance<Sparse>(item))
      return list.addArg(nb::cast<const Sparse&>(item).matrix, argType);
    list.addArg(viewOf(item, argType != UNSPECIFIED, owners), argType);
  }

  Owners owners;
  BufferArgs list;
};

class Function {
 public:
  explicit Function(const std::string& name)
      : name_(name), function_(FunctionBase::funcRegistrar_.createByType(name)) {}

  void configure(const nb::dict& keys) {
    FuncConfig config;
    for (const auto& [name, value] : keys) {
      const auto key = nb::cast<std::string>(name);
      if (nb::isinstance<Program>(value)) {
        config.set(key, nb::cast<const Program&>(value).circuits.at(0));
      } else if (!setAs<bool, int64_t, uint64_t, double, complex128, std::string,
                        std::vector<int64_t>>(config, key, value)) {
        fail(
            "{}: the key {} is {}, but must be a number of up to 64 bits, text or a list of "
            "integers",
            name_, key, nb::repr(value).c_str());
      }
    }
    withoutGil([&] { function_->init(config); });
    config_ = config;
    newOutputs_.reset();
  }

  // `arrays` has the inputs, and then the outputs. If there are none, `library` makes them.
  nb::list call(const nb::list& arrays, size_t inputCount, nb::handle library, bool addTo, int gpu,
                uintptr_t stream) {
    const DeviceScope device(gpu, stream);
    const ArgType argType = addTo ? ADD_TO : ASSIGN_TO;
    Arguments inputs;
    Arguments outputs;
    for (const nb::handle item : arrays) {
      inputs.list.size() < inputCount ? inputs.add(item, UNSPECIFIED) : outputs.add(item, argType);
    }
    nb::list results;
    if (outputs.list.size() == 0) {
      const std::shared_ptr<const NewOutputs> fresh = newOutputs(inputs.list, library, addTo, gpu);
      for (const auto& [spec, allocate] : fresh->each) {
        const nb::object result = allocate();
        results.append(result);
        if (fresh->address.is_none()) {
          outputs.add(result, argType);
        } else {
          outputs.list.addArg(
              Array::view(PyLong_AsVoidPtr(fresh->address(result).ptr()), spec.type, spec.shape),
              argType);
        }
      }
    }
    withoutGil([&] {
      std::optional<ProgressScope> progress;
      if (gpu < 0 || (outputs.list[0].numElements() >= kElementsToListen &&
                      !runtime::isCapturing(Stream().handle())))
        progress.emplace(SignalListener());
      function_->calc(inputs.list, outputs.list);
    });
    return results;
  }

  // The seconds of one `calc` in C++, which a benchmark takes from those of a whole call.
  double timeCalc(const nb::list& inputList, const nb::list& outputList, int calls, int gpu,
                  uintptr_t stream) {
    Arguments inputs;
    Arguments outputs;
    for (const nb::handle item : inputList) inputs.add(item, UNSPECIFIED);
    for (const nb::handle item : outputList) outputs.add(item, ASSIGN_TO);
    const DeviceScope device(gpu, stream);
    const auto start = std::chrono::steady_clock::now();
    withoutGil([&] {
      for (int i = 0; i < calls; ++i) function_->calc(inputs.list, outputs.list);
    });
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / calls;
  }

 private:
  struct NewOutputs {
    std::vector<size_t> signature;
    nb::object address;
    std::vector<std::pair<OutputSpec, nb::object>> each;
  };

  // Kept for the last kind of call. Another thread may replace it while an output is allocated.
  std::shared_ptr<const NewOutputs> newOutputs(const BufferArgs& inputs, nb::handle library,
                                               bool addTo, int gpu) {
    std::vector<size_t> signature;
    signature.reserve(8 * (1 + inputs.size()));
    signature = {reinterpret_cast<size_t>(library.ptr()), addTo ? 1U : 0U,
                 static_cast<size_t>(gpu)};
    for (size_t i = 0; i < inputs.size(); ++i) {
      const std::vector<size_t>& dims = inputs[i].shape().dims();
      signature.insert(signature.end(),
                       {inputs[i].bufferType(), inputs[i].valueType(), dims.size()});
      signature.insert(signature.end(), dims.begin(), dims.end());
    }
    if (newOutputs_ && signature == newOutputs_->signature) return newOutputs_;
    NewOutputs fresh{std::move(signature), library.attr("address")};
    for (const OutputSpec& spec : askSchema(inputs)) {
      fresh.each.emplace_back(
          spec, library.attr("allocator")(nb::tuple(nb::cast(spec.shape.dims())),
                                          valueTypeName(spec.type), gpu, addTo || spec.isRead));
    }
    return newOutputs_ = std::make_shared<NewOutputs>(std::move(fresh));
  }

  std::vector<OutputSpec> askSchema(const BufferArgs& inputs) const {
    const FunctionSchema* schema = function_->schema();
    if (schema == nullptr || !schema->outputSpecs)
      fail("{} changes its output in place, so the call needs out=", name_);
    try {
      schema->checkInputs(inputs);
      return schema->outputSpecs(config_, inputs);
    } catch (const Exception& error) {
      fail("{}: {}", name_, error.what());
    }
  }

  // Python threads that share a function take turns.
  template <class Work>
  void withoutGil(const Work& work) {
    const nb::gil_scoped_release release;
    const std::lock_guard<std::mutex> lock(mutex_);
    work();
  }

  std::string name_;
  std::unique_ptr<FunctionBase> function_;
  std::mutex mutex_;
  FuncConfig config_;
  std::shared_ptr<const NewOutputs> newOutputs_;
};

std::vector<std::string> names() {
  std::vector<std::string> all;
  FunctionBase::funcRegistrar_.forEachType([&](const std::string& name) { all.push_back(name); });
  return all;
}

}  // namespace

void bindFunctions(nb::module_& module) {
  module.def("functions", names);
  nb::class_<Function>(module, "Function")
      .def(nb::init<const std::string&>())
      .def("configure", &Function::configure)
      .def("call", &Function::call)
      .def("time_calc", &Function::timeCalc);
}

}  // namespace paddle::python
