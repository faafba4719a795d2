#include "paddle/testing/Sweep.h"

#include <cstring>
#include <deque>

#include "paddle/testing/GuardedArray.h"

namespace paddle {
namespace {

// The two sides get different poisons, so that an element which neither writes still differs.
constexpr int kNanByte = 0xff;
constexpr int kGarbageByte = 0x5a;

// FNV-1a, which unlike std::hash is the same everywhere.
uint64_t seedFor(const std::string& name, uint64_t seed) {
  for (const unsigned char c : name) seed = (seed ^ c) * 0x100000001b3;
  return seed;
}

std::vector<AnyArray> generate(const std::vector<CaseArg>& args, Random& random) {
  std::vector<AnyArray> contents;
  contents.reserve(args.size());
  for (const CaseArg& arg : args) contents.push_back(arg.generate(random));
  return contents;
}

AnyArray poisoned(const AnyArray& contents, int byte) {
  const Array values(valuesOf(contents).valueType(), valuesOf(contents).shape());
  std::memset(values.data(), byte, values.bytes());
  return withValues(contents, values);
}

// The arguments of one call, each between guards.
class GuardedCall {
 public:
  explicit GuardedCall(Place place) : place_(place) {}

  void add(BufferArgs& list, const CaseArg& arg, const AnyArray& contents,
           GuardedArray::Role role) {
    const auto guarded = [&](const Array& part, GuardedArray::Role partRole) {
      return arrays_.emplace_back(part, arg.layout, arg.onHost ? Place::cpu() : place_, partRole)
          .array();
    };
    const auto* sparse = std::get_if<SparseArray>(&contents);
    if (sparse == nullptr) return list.addArg(guarded(valuesOf(contents), role), arg.argType);
    std::optional<Array> values;
    if (sparse->valueKind() == FLOAT_VALUE) values = guarded(sparse->values(), role);
    list.addArg(SparseArray(sparse->valueType(), sparse->shape()[0], sparse->shape()[1],
                            sparse->format(), guarded(sparse->offsets(), GuardedArray::kInput),
                            guarded(sparse->indices(), GuardedArray::kInput), values),
                arg.argType);
  }

  void reportDamage(const std::string& name, std::vector<std::string>& faults) const {
    for (const GuardedArray& array : arrays_) {
      if (const auto damage = array.damage()) faults.push_back(name + " " + *damage);
    }
  }

 private:
  Place place_;
  std::deque<GuardedArray> arrays_;
};

class CaseRunner {
 public:
  CaseRunner(const Case& item, uint64_t seed)
      : item_(item),
        random_(seedFor(item.name, seed)),
        inputs_(generate(item.inputs, random_)),
        outputs_(generate(item.outputs, random_)) {}

  // Returns the outputs of the first call.
  std::vector<Array> run(const std::string& name, int poison, int calls,
                         std::vector<std::string>& faults) const {
    const auto function = FunctionBase::funcRegistrar_.createByType(name);
    function->init(item_.config);
    GuardedCall call(Place::current(deviceOfFunction(name)));
    BufferArgs inputs;
    for (size_t i = 0; i < inputs_.size(); ++i) {
      call.add(inputs, item_.inputs[i], inputs_[i], GuardedArray::kInput);
    }
    std::vector<Array> results;
    for (int round = 0; round < calls; ++round) {
      BufferArgs outputs;
      for (size_t i = 0; i < outputs_.size(); ++i) {
        const CaseArg& arg = item_.outputs[i];
        const bool isRead = arg.isRead || arg.argType == ADD_TO;
        call.add(outputs, arg, isRead ? outputs_[i] : poisoned(outputs_[i], poison),
                 GuardedArray::kOutput);
      }
      function->calc(inputs, outputs);
      for (size_t i = 0; i < outputs.size(); ++i) {
        const Array result = outputs[i].array().to(Place::cpu());
        if (round == 0) results.push_back(result);
        if (std::memcmp(result.data(), results[i].data(), result.bytes()) != 0) {
          faults.push_back(name + " gave other bits when it was called again");
        }
      }
    }
    call.reportDamage(name, faults);
    return results;
  }

 private:
  const Case& item_;
  Random random_;
  std::vector<AnyArray> inputs_;
  std::vector<AnyArray> outputs_;
};

}  // namespace

std::vector<Case> casesOf(const std::string& type) {
  if (!FunctionBase::funcRegistrar_.hasType(type + "-CPU")) return {};
  const auto function = FunctionBase::funcRegistrar_.createByType(type + "-CPU");
  const FunctionSchema* schema = function->schema();
  return schema != nullptr && schema->cases ? schema->cases() : std::vector<Case>();
}

CaseRun runCase(const std::string& expectedName, const std::string& actualName, const Case& item,
                uint64_t seed) {
  VLOG(3) << "case " << item.name << ": " << actualName << " against " << expectedName;
  CaseRun run;
  try {
    const CaseRunner runner(item, seed);
    const std::vector<Array> expected = runner.run(expectedName, kGarbageByte, 1, run.faults);
    const std::vector<Array> actual = runner.run(actualName, kNanByte, 2, run.faults);
    for (size_t i = 0; i < actual.size(); ++i) {
      run.outputs.push_back(
          {expected[i], actual[i], item.tolerance.value_or(Tolerance::of(actual[i].valueType()))});
    }
  } catch (const Exception& error) {
    run.faults.emplace_back(error.what());
  }
  return run;
}

}  // namespace paddle
