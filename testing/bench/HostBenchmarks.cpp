// Times a host's twins without a line of benchmark code.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "paddle/function/Shapes.h"
#include "paddle/function/WatchedCall.h"
#include "paddle/function/check/Bandwidth.h"
#include "paddle/function/check/CrossCheck.h"
#include "paddle/function/check/Replay.h"
#include "paddle/math/base/Fail.h"
#include "paddle/testing/ShapeCases.h"
#include "paddle/testing/Sweep.h"
#include "paddle/testing/bench/BenchRunner.h"

namespace paddle {
namespace {

constexpr double kDefaultElements = 1 << 24;

std::map<std::string, size_t> parseSizes(const std::string& text) {
  std::map<std::string, size_t> sizes;
  std::istringstream list(text);
  for (std::string item; std::getline(list, item, ',');) {
    std::istringstream words(item);
    std::string name;
    int64_t value = -1;
    if (!std::getline(words, name, '=') || !(words >> value) || !words.eof() || value < 0)
      fail("--sizes has {:?}, but needs a name and a whole number, as in n=1024", item);
    sizes[name] = value;
  }
  return sizes;
}

// The sizes that are not given are alike, and so large that an argument has about 2^24 elements.
CaseRecipe recipeFor(const FunctionSchema& schema, ValueType type, const FuncConfig& config,
                     const std::map<std::string, size_t>& given) {
  const ShapeStatement& shapes = *schema.shapes;
  const auto isFree = [&](const ShapeStatement::Size& size) {
    return given.count(size.name) == 0 && size.most == ShapeStatement::Size().most;
  };
  // The batch counts as a size where it alone can make the call large.
  bool batched = false;
  size_t rank = 0;
  for (size_t i = 0; i < shapes.argumentCount(); ++i) {
    const std::vector<size_t>& own = shapes.argument(i).sizes;
    rank = std::max<size_t>(rank, std::count_if(own.begin(), own.end(), [&](size_t size) {
                              return isFree(shapes.sizes[size]);
                            }));
    batched = batched || shapes.argument(i).batched;
  }
  const bool growsBatch = batched && given.empty() && rank <= 1;
  double most = kDefaultElements;
  for (size_t i = 0; i < shapes.argumentCount(); ++i) {
    const ShapeStatement::Argument& arg = shapes.argument(i);
    const auto valueOf = [&](const std::string& name, size_t otherwise) {
      return std::max(1.0, static_cast<double>(given.count(name) > 0 ? given.at(name) : otherwise));
    };
    double room = kDefaultElements / (arg.batched ? valueOf("batch", 1) : 1);
    int free = arg.batched && growsBatch ? 1 : 0;
    for (const size_t number : arg.sizes) {
      const ShapeStatement::Size& size = shapes.sizes[number];
      free += isFree(size) ? 1 : 0;
      room /= isFree(size) ? 1 : valueOf(size.name, size.most);
    }
    if (free > 0) most = std::min(most, std::pow(room, 1.0 / free));
  }
  const size_t each = std::max(1L, std::lround(most));
  CaseRecipe recipe{type, config};
  if (growsBatch) recipe.batch = {each};
  if (batched && given.count("batch") > 0) recipe.batch = {given.at("batch")};
  for (const ShapeStatement::Size& size : shapes.sizes)
    recipe.sizes.push_back(given.count(size.name) > 0 ? given.at(size.name) : each);
  return recipe;
}

Measurement measure(const std::string& name, const Case& item) {
  const WatchPause pause;
  const Place place = Place::current(deviceOfFunction(name));
  CaseData data(item, 1);
  size_t bytes = 0;
  for (std::vector<AnyArray>* arrays : {&data.inputs, &data.outputs}) {
    for (AnyArray& array : *arrays) {
      bytes += valuesOf(array).bytes();
      array = copyTo(array, place);
    }
  }
  // A wrong result has no speed.
  const CallRecord record =
      recordCall(name, item.config, argsOf(data.inputs, UNSPECIFIED), argsOf(data.outputs));
  Replay replay(record, name);
  replay.run();
  const Replay::Verdict verdict = replay.judge(CrossCheckOptions().maxReferenceOps);
  if (!verdict.twin.empty() && !verdict.fault.empty())
    fail("it differs from {}: {}", verdict.twin, verdict.fault);

  const BoundCall call(name, item.config, data.inputs, data.outputs);
  const double seconds = medianSeconds(place.type, 11, {std::cref(call)})[0];
  Measurement result{seconds, {{"GB/s", static_cast<double>(bytes) / seconds / 1e9}}};
  if (const double bandwidth = measuredBandwidth(place); bandwidth > 0)
    result.counters["bandwidth_share"] = static_cast<double>(bytes) / seconds / bandwidth;
  if (call.ops() > 0) result.counters["Gop/s"] = static_cast<double>(call.ops()) / seconds / 1e9;
  return result;
}

std::vector<Case> casesToTime(const FunctionSchema& schema,
                              const std::map<std::string, size_t>& sizes) {
  if (!schema.shapes || schema.sweepConfigs.empty())
    return schema.cases ? schema.cases() : std::vector<Case>();
  std::vector<Case> cases;
  for (const ValueType type : schema.shapes->types)
    cases.push_back(caseOf(schema, recipeFor(schema, type, schema.sweepConfigs[0], sizes)));
  return cases;
}

}  // namespace

void addHostBenchmarks(const std::string& sizesText) {
  const std::map<std::string, size_t> sizes = parseSizes(sizesText);
  std::map<std::string, size_t> unused = sizes;
  unused.erase("batch");
  for (const std::string& type : hostFunctionTypes()) {
    for (const auto& [suffix, prefix] : {std::pair{"-CPU", "cpu"}, {"-GPU", "gpu"}}) {
      const std::string name = type + suffix;
      if (!FunctionBase::funcRegistrar_.hasType(name)) continue;
      const auto function = FunctionBase::funcRegistrar_.createByType(name);
      const FunctionSchema* schema = function->schema();
      if (schema == nullptr) continue;
      for (size_t i = 0; schema->shapes && i < schema->shapes->sizes.size(); ++i)
        unused.erase(schema->shapes->sizes[i].name);
      for (const Case& item : casesToTime(*schema, sizes)) {
        addBenchmark(fmt::format("{}/{}/{}", prefix, type, item.name),
                     [=] { return measure(name, item); });
      }
    }
  }
  if (!unused.empty()) fail("--sizes names {}, which no function has", unused.begin()->first);
}

}  // namespace paddle
