#include "paddle/testing/Sweep.h"

#include <fmt/format.h>

#include <cmath>
#include <cstring>
#include <deque>

#include "paddle/function/WatchedCall.h"
#include "paddle/function/check/Judge.h"
#include "paddle/testing/GuardedArray.h"
#include "paddle/testing/ShapeCases.h"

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

Array repeatFirst(const Array& array) {
  Strides strides = array.strides();
  if (!strides.empty()) strides[0] = 0;
  return Array::view(array.data(), array.valueType(), array.shape(), strides);
}

std::vector<AnyArray> generate(const std::vector<CaseArg>& args, Random& random) {
  std::vector<AnyArray> contents;
  contents.reserve(args.size());
  for (const CaseArg& arg : args) {
    contents.push_back(arg.generate(random));
    if (arg.layout == Layout::kBroadcast)
      contents.back() = repeatFirst(valuesOf(contents.back())).to(Place::cpu());
  }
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
      const Layout layout = arg.layout == Layout::kBroadcast ? Layout::kRowMajor : arg.layout;
      return arrays_.emplace_back(part, layout, arg.onHost ? Place::cpu() : place_, partRole)
          .array();
    };
    const auto* sparse = std::get_if<SparseArray>(&contents);
    if (sparse == nullptr && arg.layout == Layout::kBroadcast)
      return list.addArg(repeatFirst(guarded(valuesOf(contents), role)));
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

// Returns the outputs of the first call.
std::vector<Array> run(const std::string& name, const Case& item, const CaseData& data, int poison,
                       int calls, std::vector<std::string>& faults) {
  const auto function = FunctionBase::funcRegistrar_.createByType(name);
  function->init(item.config);
  GuardedCall call(Place::current(deviceOfFunction(name)));
  BufferArgs inputs;
  for (size_t i = 0; i < data.inputs.size(); ++i)
    call.add(inputs, item.inputs[i], data.inputs[i], GuardedArray::kInput);
  std::vector<Array> results;
  for (int round = 0; round < calls; ++round) {
    BufferArgs outputs;
    for (size_t i = 0; i < data.outputs.size(); ++i) {
      const CaseArg& arg = item.outputs[i];
      const bool isRead = arg.isRead || arg.argType == ADD_TO;
      call.add(outputs, arg, isRead ? data.outputs[i] : poisoned(data.outputs[i], poison),
               GuardedArray::kOutput);
    }
    function->calc(inputs, outputs);
    for (size_t i = 0; i < outputs.size(); ++i) {
      const Array result = outputs[i].array().to(Place::cpu());
      if (round == 0) results.push_back(result);
      if ((function->schema() == nullptr || function->schema()->givesSameBits) &&
          std::memcmp(result.data(), results[i].data(), result.bytes()) != 0) {
        faults.push_back(fmt::format("{} gave other bits in {} when it was called again", name,
                                     outputName(function->schema(), i)));
      }
    }
  }
  call.reportDamage(name, faults);
  return results;
}

bool isOnlyRounding(const std::string& expectedName, const std::string& actualName,
                    const Case& item, const CaseData& data, const std::vector<Array>& expected,
                    const std::vector<Array>& actual) {
  const WatchPause pause;
  BufferArgs outputs;
  for (size_t i = 0; i < data.outputs.size(); ++i)
    outputs.addArg(data.outputs[i], item.outputs[i].argType);
  CallRecord call = recordCall(actualName, item.config, argsOf(data.inputs, UNSPECIFIED), outputs);
  for (CallRecord::Block& block : call.blocks) block.staysOnHost = false;
  // The judge may run in a higher precision, so the fault may be the expected side's.
  const Judge judge(call, expectedName);
  return judge.faultIn(argsOf({actual.begin(), actual.end()})).empty() &&
         judge.faultIn(argsOf({expected.begin(), expected.end()})).empty();
}

std::vector<std::string> differences(const std::string& name, const Case& item,
                                     const std::vector<Array>& expected,
                                     const std::vector<Array>& actual, double& error) {
  std::vector<std::string> found;
  for (size_t i = 0; i < actual.size(); ++i) {
    const Comparison result = compareArrays(
        expected[i], actual[i], item.tolerance.value_or(Tolerance::of(actual[i].valueType())));
    error = std::max(error, result.error);
    if (result.passed) continue;
    const auto function = FunctionBase::funcRegistrar_.createByType(name);
    function->init(item.config);
    found.push_back(fmt::format("in {}, {}", outputName(function->schema(), i), result.report));
  }
  return found;
}

}  // namespace

std::vector<Case> casesOf(const std::string& type) {
  for (const char* suffix : {"-CPU", "-REF", "-GPU"}) {
    if (!FunctionBase::funcRegistrar_.hasType(type + suffix)) continue;
    const auto function = FunctionBase::funcRegistrar_.createByType(type + suffix);
    const FunctionSchema* schema = function->schema();
    if (schema == nullptr) continue;
    std::vector<Case> cases = schema->shapes ? casesFromShapes(*schema) : std::vector<Case>();
    for (Case& item : schema->cases ? schema->cases() : std::vector<Case>())
      cases.push_back(std::move(item));
    return cases;
  }
  return {};
}

std::vector<TwinPair> pairsOf(const std::string& type) {
  const auto has = [&](const char* suffix) {
    return FunctionBase::funcRegistrar_.hasType(type + suffix);
  };
  std::vector<TwinPair> pairs;
  if (has("-CPU") && has("-REF")) pairs.push_back({"CpuVsRef", type + "-REF", type + "-CPU"});
  if (has("-GPU") && has("-CPU")) {
    pairs.push_back({"GpuVsCpu", type + "-CPU", type + "-GPU"});
  } else if (has("-GPU") && has("-REF")) {
    pairs.push_back({"GpuVsRef", type + "-REF", type + "-GPU"});
  }
  return pairs;
}

CaseData::CaseData(const Case& item, uint64_t seed) {
  Random random(seedFor(item.name, seed));
  inputs = generate(item.inputs, random);
  outputs = generate(item.outputs, random);
}

CaseRun runCase(const std::string& expectedName, const std::string& actualName, const Case& item,
                const CaseData& data) {
  VLOG(3) << "case " << item.name << ": " << actualName << " against " << expectedName;
  CaseRun result;
  try {
    const auto expected = run(expectedName, item, data, kGarbageByte, 1, result.faults);
    const auto actual = run(actualName, item, data, kNanByte, 2, result.faults);
    const auto found = differences(actualName, item, expected, actual, result.error);
    // The cross-check takes a NaN and an infinity as alike, which the sweep must not.
    const bool excused = !found.empty() && item.mayCancel && std::isfinite(result.error) &&
                         isOnlyRounding(expectedName, actualName, item, data, expected, actual);
    std::vector<std::string>& list = excused ? result.excused : result.faults;
    list.insert(list.begin(), found.begin(), found.end());
  } catch (const std::exception& error) {
    result.faults.emplace_back(error.what());
    result.threw = true;
  }
  return result;
}

}  // namespace paddle
