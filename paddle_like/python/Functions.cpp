// The registry's functions.
#include <nanobind/stl/complex.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/set.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <utility>

#include "paddle/function/Function.h"
#include "paddle/function/ProgressScope.h"
#include "paddle/function/circuit/Program.h"
#include "paddle/function/map/MapByName.h"
#include "paddle/function/measure/ObservableList.h"
#include "paddle/math/Runtime.h"
#include "paddle/math/base/Fail.h"
#include "paddle/math/io/File.h"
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
  // Unless it `insists`, it returns false for an array that it cannot read.
  bool add(nb::handle item, ArgType argType, bool insists = true) {
    if (nb::isinstance<Sparse>(item)) {
      list.addArg(nb::cast<const Sparse&>(item).matrix, argType);
      return true;
    }
    const bool writable = argType != UNSPECIFIED;
    const std::optional<Array> array =
        insists ? viewOf(item, writable, owners) : tryViewOf(item, writable, owners);
    if (array) list.addArg(*array, argType);
    return array.has_value();
  }

  Owners owners;
  BufferArgs list;
};

// The types that argument `i` may have. The last may repeat.
const std::vector<ValueType>& typesOf(const std::vector<ArgSchema>& args, size_t i) {
  static const std::vector<ValueType> none;
  return args.empty() ? none : args[std::min(i, args.size() - 1)].types;
}

// Whether each input has a type that it may have, and shares it with the arguments that have the
// same choice.
bool typesAgree(const FunctionSchema& schema, const BufferArgs& inputs, const BufferArgs& outputs) {
  for (size_t i = 0; i < inputs.size(); ++i) {
    const ValueType type = inputs[i].valueType();
    const std::vector<ValueType>& choice = typesOf(schema.inputs, i);
    const auto differs = [&](const BufferArgs& others, const std::vector<ArgSchema>& schemas) {
      for (size_t k = 0; k < others.size(); ++k) {
        if (others[k].valueType() != type && typesOf(schemas, k) == choice) return true;
      }
      return false;
    };
    if (std::count(choice.begin(), choice.end(), type) == 0 || differs(inputs, schema.inputs) ||
        differs(outputs, schema.outputs))
      return false;
  }
  return true;
}

// The inputs, and then the outputs, with null for those that are not given.
std::vector<const BufferArg*> argumentsOf(const BufferArgs& inputs, const BufferArgs& outputs,
                                          const std::vector<bool>& given) {
  std::vector<const BufferArg*> all;
  all.reserve(inputs.size() + given.size());
  for (size_t i = 0; i < inputs.size(); ++i) all.push_back(&inputs[i]);
  size_t next = 0;
  for (const bool isGiven : given) all.push_back(isGiven ? &outputs[next++] : nullptr);
  return all;
}

// A function of the registry, for any number of calls at once: from other threads, from a signal's
// handler, or in the child of a fork. Each call brings its keys, and borrows an instance that no
// other is using. So none waits for another, and the GIL is the only lock.
class Function {
 public:
  explicit Function(std::string name) : name_(std::move(name)) {}
  Function(const Function&) = delete;
  Function& operator=(const Function&) = delete;

  void configure(const nb::dict& keys) { const Loan loan(*this, configOf(keys)); }

  // `arrays` has the inputs, and then the outputs. If there are none, `library` makes them, as it
  // does those of Map that are None. Unless the inputs are `promoted`, it returns None, having done
  // nothing, if their types do not fit.
  nb::object call(const nb::dict& keys, const nb::list& arrays, size_t inputCount, bool promoted,
                  nb::handle library, bool addTo, int gpu, uintptr_t stream) {
    const Loan loan(*this, configOf(keys));
    const ArgType argType = addTo ? ADD_TO : ASSIGN_TO;
    Arguments inputs;
    Arguments outputs;
    // For each output, whether the caller has brought it.
    std::vector<bool> given;
    for (const nb::handle item : arrays) {
      if (inputs.list.size() == inputCount) {
        given.push_back(!item.is_none() || typeOfFunction(name_) != "Map");
        if (given.back()) outputs.add(item, argType);
      } else if (!inputs.add(item, UNSPECIFIED, promoted)) {
        return nb::none();
      }
    }
    if (!promoted && loan.schema() != nullptr &&
        !typesAgree(*loan.schema(), inputs.list, outputs.list))
      return nb::none();
    nb::list results;
    if (outputs.list.size() < std::max<size_t>(given.size(), 1)) {
      const BufferArgs brought = std::exchange(outputs.list, {});
      const std::shared_ptr<const NewOutputs> fresh = newOutputs(
          loan, argumentsOf(inputs.list, brought, given), inputs.list, library, addTo, gpu);
      given.resize(brought.size() + fresh->each.size());
      auto next = fresh->each.begin();
      for (const bool isGiven : given) {
        if (isGiven) {
          outputs.list.addArg(brought[outputs.list.size() - results.size()]);
          continue;
        }
        const auto& [spec, allocate] = *next++;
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
    {
      const WithoutGil released;
      // Not earlier: a library that allocates may change the current GPU.
      const DeviceScope device(gpu, stream);
      std::optional<ProgressScope> progress;
      if (gpu < 0 || (outputs.list[0].numElements() >= kElementsToListen &&
                      !runtime::isCapturing(Stream().handle())))
        progress.emplace(SignalListener());
      loan.function().calc(inputs.list, outputs.list);
    }
    return std::move(results);
  }

  // For each input and then each output of a call, the names of the types that it may have.
  nb::tuple choicesOfType(const nb::dict& keys, size_t inputCount, size_t outputCount) {
    const Loan loan(*this, configOf(keys));
    if (loan.schema() == nullptr)
      fail("{} has no schema, so its arrays need types that it reads as they are", name_);
    nb::list choices;
    for (size_t i = 0; i < inputCount + outputCount; ++i) {
      nb::list names;
      for (const ValueType type : i < inputCount ? typesOf(loan.schema()->inputs, i)
                                                 : typesOf(loan.schema()->outputs, i - inputCount))
        names.append(valueTypeName(type));
      choices.append(nb::tuple(names));
    }
    return nb::tuple(choices);
  }

  // The seconds of one `calc` in C++, which a benchmark takes from those of a whole call.
  double timeCalc(const nb::dict& keys, const nb::list& inputList, const nb::list& outputList,
                  int calls, int gpu, uintptr_t stream) {
    const Loan loan(*this, configOf(keys));
    Arguments inputs;
    Arguments outputs;
    for (const nb::handle item : inputList) inputs.add(item, UNSPECIFIED);
    for (const nb::handle item : outputList) outputs.add(item, ASSIGN_TO);
    const DeviceScope device(gpu, stream);
    const auto start = std::chrono::steady_clock::now();
    {
      const WithoutGil released;
      for (int i = 0; i < calls; ++i) loan.function().calc(inputs.list, outputs.list);
    }
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / calls;
  }

 private:
  struct NewOutputs {
    std::vector<size_t> signature;
    nb::object address;
    std::vector<std::pair<OutputSpec, nb::object>> each;
  };

  struct Config {
    nb::dict keys;
    FuncConfig values;
    // Whether a key names files, such as a circuit's includes. Equal keys may then differ.
    bool readFiles = false;
    // For the last kind of call. Another thread may replace it while an output is allocated.
    std::shared_ptr<const NewOutputs> newOutputs;
  };

  struct Instance {
    std::unique_ptr<FunctionBase> function;
    std::shared_ptr<Config> config;
  };

  // An instance with the given config, which goes back when the call ends.
  class Loan {
   public:
    Loan(Function& owner, std::shared_ptr<Config> config) : idle_(owner.idle_) {
      if (idle_.empty()) idle_.push_back({FunctionBase::funcRegistrar_.createByType(owner.name_)});
      instance_ = std::move(idle_.back());
      idle_.pop_back();
      if (instance_.config == config) return;
      try {
        const FilesRead read;
        {
          const WithoutGil released;
          function().init(config->values);
        }
        config->readFiles = !read.paths().empty();
      } catch (...) {
        instance_.config = nullptr;
        idle_.push_back(std::move(instance_));
        throw;
      }
      instance_.config = std::move(config);
    }
    ~Loan() { idle_.push_back(std::move(instance_)); }
    Loan(const Loan&) = delete;
    Loan& operator=(const Loan&) = delete;

    FunctionBase& function() const { return *instance_.function; }
    // A plugin's function may have none.
    const FunctionSchema* schema() const { return function().schema(); }
    Config& config() const { return *instance_.config; }

   private:
    std::vector<Instance>& idle_;
    Instance instance_;
  };

  // The keys must not change afterwards.
  std::shared_ptr<Config> configOf(const nb::dict& keys) {
    std::shared_ptr<Config> config = lastConfig_;
    if (config && (keys.is(config->keys) || (!config->readFiles && keys.equal(config->keys))))
      return config;
    FuncConfig values;
    for (const auto& [name, value] : keys) {
      const auto key = nb::cast<std::string>(name);
      if (nb::isinstance<Program>(value) && key == "program") {
        values.set(key, nb::cast<const Program&>(value));
      } else if (nb::isinstance<Program>(value)) {
        values.set(key, nb::cast<const Program&>(value).circuits.at(0));
      } else if (nb::isinstance<ObservableList>(value)) {
        values.set(key, nb::cast<const ObservableList&>(value));
      } else if (!setAs<bool, int64_t, uint64_t, double, complex128, std::string,
                        std::vector<int64_t>, std::vector<double>>(values, key, value)) {
        fail(
            "{}: the key {} is {}, but must be a number of up to 64 bits, text or a list of "
            "real numbers",
            name_, key, nb::repr(value).c_str());
      }
    }
    return lastConfig_ = std::make_shared<Config>(Config{keys, std::move(values)});
  }

  std::shared_ptr<const NewOutputs> newOutputs(const Loan& loan,
                                               const std::vector<const BufferArg*>& all,
                                               const BufferArgs& inputs, nb::handle library,
                                               bool addTo, int gpu) const {
    std::vector<size_t> signature;
    signature.reserve(8 * (1 + all.size()));
    signature = {reinterpret_cast<size_t>(library.ptr()), addTo ? 1U : 0U,
                 static_cast<size_t>(gpu)};
    for (const BufferArg* arg : all) {
      signature.push_back(arg != nullptr ? arg->bufferType() : TENSOR_UNKNOWN);
      if (arg == nullptr) continue;
      const std::vector<size_t>& dims = arg->shape().dims();
      signature.insert(signature.end(), {arg->valueType(), dims.size()});
      signature.insert(signature.end(), dims.begin(), dims.end());
    }
    std::shared_ptr<const NewOutputs>& last = loan.config().newOutputs;
    if (last && signature == last->signature) return last;
    NewOutputs fresh{std::move(signature), library.attr("address")};
    for (const OutputSpec& spec : askSchema(loan, all, inputs)) {
      fresh.each.emplace_back(
          spec, library.attr("allocator")(nb::tuple(nb::cast(spec.shape.dims())),
                                          valueTypeName(spec.type), gpu, addTo || spec.isRead));
    }
    auto made = std::make_shared<const NewOutputs>(std::move(fresh));
    last = made;
    return made;
  }

  std::vector<OutputSpec> askSchema(const Loan& loan, const std::vector<const BufferArg*>& all,
                                    const BufferArgs& inputs) const {
    if (loan.schema() == nullptr) fail("{} has no schema, so the call needs out=", name_);
    const FunctionSchema& schema = *loan.schema();
    if (!schema.makesOutputs()) {
      fail("{} {}, so the call needs out=", name_,
           schema.output(0).has(ArgSchema::kInPlace) ? "changes its output in place"
                                                     : "does not say what its outputs are");
    }
    try {
      schema.checkInputs(inputs);
      if (all.size() == inputs.size()) return schema.outputSpecs(loan.config().values, inputs);
      std::vector<const Array*> arrays;
      arrays.reserve(all.size());
      for (const BufferArg* arg : all) arrays.push_back(arg != nullptr ? &arg->array() : nullptr);
      return mapOutputs(loan.config().values, inputs.size(), arrays);
    } catch (const Exception& error) {
      fail("{}: {}", name_, error.what());
    }
  }

  std::string name_;
  std::vector<Instance> idle_;
  std::shared_ptr<Config> lastConfig_;
};

std::vector<std::string> names() {
  std::vector<std::string> all;
  FunctionBase::funcRegistrar_.forEachType([&](const std::string& name) { all.push_back(name); });
  return all;
}

}  // namespace

void bindFunctions(nb::module_& module) {
  module.def("functions", names);
  module.def("has_function",
             [](const std::string& name) { return FunctionBase::funcRegistrar_.hasType(name); });
  module.def("map_names", [](const std::string& text, const std::set<std::string>& arrays,
                             const std::set<std::string>& numbers) {
    const MapNames found = mapNames(text, arrays, numbers);
    return std::pair(found.inputs, found.outputs);
  });
  nb::class_<Function>(module, "Function")
      .def(nb::init<std::string>())
      .def("configure", &Function::configure)
      .def("call", &Function::call, nb::call_guard<CallScope>())
      .def("choices_of_type", &Function::choicesOfType)
      .def("time_calc", &Function::timeCalc, nb::call_guard<CallScope>());
}

}  // namespace paddle::python
