// A size is shrunk by cutting every dimension that has it, so the smaller case keeps the numbers
// that failed. Without a statement of shapes, dimensions of equal extent count as one size.
#include "paddle/testing/Shrink.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <utility>

#include "paddle/function/Shapes.h"
#include "paddle/function/WatchedCall.h"

namespace paddle {
namespace {

constexpr int kMaxRuns = 400;

struct Dimension {
  /// Counts the inputs, and then the outputs.
  size_t argument;
  size_t dim;
};

struct Trial {
  Case item;
  CaseData data;

  size_t count() const { return data.inputs.size() + data.outputs.size(); }
  AnyArray& at(size_t number) {
    return number < data.inputs.size() ? data.inputs[number]
                                       : data.outputs[number - data.inputs.size()];
  }
  Array& array(size_t number) { return std::get<Array>(at(number)); }
};

class Shrinker {
 public:
  Shrinker(const std::string& expected, const std::string& actual, Trial trial)
      : expected_(expected),
        actual_(actual),
        function_(FunctionBase::funcRegistrar_.createByType(expected)),
        best_(std::move(trial)) {
    function_->init(best_.item.config);
    schema_ = function_->schema();
    shapes_ = schema_ != nullptr ? schema_->shapes.get() : nullptr;
  }

  // Empty if no smaller case fails.
  std::string shrink() {
    if (!canBeCut()) return "";
    groupDimensions();
    simplifyArguments();
    for (bool smaller = true; smaller;) {
      smaller = false;
      for (const auto& [name, dimensions] : sizes_) smaller = shrinkSize(dimensions) || smaller;
    }
    return faults_.empty() ? "" : describe();
  }

 private:
  const ArgSchema* described(size_t number) const {
    if (shapes_ == nullptr) return nullptr;
    return number < schema_->inputs.size() ? &schema_->inputs[number]
                                           : &schema_->output(number - schema_->inputs.size());
  }

  // Indices that a case has chosen would point outside a smaller array.
  bool canBeCut() {
    for (size_t i = 0; i < best_.count(); ++i) {
      if (!std::holds_alternative<Array>(best_.at(i))) return false;
      const ValueType type = best_.array(i).valueType();
      const bool isSampled = described(i) != nullptr && described(i)->sample;
      if ((type == VALUE_TYPE_INT32 || type == VALUE_TYPE_INT64) && i < best_.data.inputs.size() &&
          !isSampled && !best_.item.mayCancel)
        return false;
    }
    return true;
  }

  void groupDimensions() {
    for (size_t i = 0; i < best_.count(); ++i) {
      const std::vector<size_t>& dims = best_.array(i).shape().dims();
      for (size_t dim = 0; dim < dims.size(); ++dim) {
        std::string name = std::to_string(dims[dim]);
        if (shapes_ != nullptr) {
          const std::vector<size_t>& stated = shapes_->argument(i).sizes;
          const size_t batchRank = dims.size() - stated.size();
          name = dim < batchRank ? fmt::format("...{}", dim)
                                 : shapes_->sizes[stated[dim - batchRank]].name;
        }
        sizes_[name].push_back({i, dim});
      }
    }
  }

  void simplifyArguments() {
    const auto tryWith = [&](auto member, auto plain) {
      Trial trial = best_;
      bool changed = false;
      for (std::vector<CaseArg>* args : {&trial.item.inputs, &trial.item.outputs}) {
        for (CaseArg& arg : *args) changed = std::exchange(arg.*member, plain) != plain || changed;
      }
      if (changed) takeIfItFails(std::move(trial));
    };
    tryWith(&CaseArg::layout, Layout::kRowMajor);
    tryWith(&CaseArg::argType, ASSIGN_TO);
  }

  size_t extentOf(const std::vector<Dimension>& dimensions) {
    return best_.array(dimensions[0].argument).shape()[dimensions[0].dim];
  }

  // Tries 1, and then to take off a half, a quarter and so on.
  bool shrinkSize(const std::vector<Dimension>& dimensions) {
    const size_t start = extentOf(dimensions);
    if (start > 1 && tryExtent(dimensions, 1)) return true;
    for (size_t step = start / 2; step > 0; step /= 2) {
      while (step + 1 < extentOf(dimensions) &&
             tryExtent(dimensions, extentOf(dimensions) - step)) {
      }
    }
    return extentOf(dimensions) < start;
  }

  static void cut(Array& array, size_t dim, size_t extent) {
    array = array.slice(dim, 0, std::min(extent, array.shape()[dim])).to(Place::cpu());
  }

  bool tryExtent(const std::vector<Dimension>& dimensions, size_t extent) {
    if (runs_ >= kMaxRuns) return false;
    Trial trial = best_;
    for (const auto& [argument, dim] : dimensions) cut(trial.array(argument), dim, extent);
    try {
      fitToTheInputs(trial);
      const BufferArgs inputs = argsOf(trial.data.inputs, UNSPECIFIED);
      function_->check(inputs, argsOf(trial.data.outputs));
      if (shapes_ != nullptr)
        sampleAgain(trial, schema_->sizesOf(trial.item.config, inputs, argsOf(trial.data.outputs)));
    } catch (const Exception&) {
      return false;
    }
    const size_t before = extentOf(dimensions);
    return trial.array(dimensions[0].argument).shape()[dimensions[0].dim] < before &&
           takeIfItFails(std::move(trial));
  }

  // An output's size may follow from the inputs', as a minimum does.
  void fitToTheInputs(Trial& trial) const {
    if (schema_ == nullptr || !schema_->makesOutputs()) return;
    std::vector<OutputSpec> specs;
    try {
      specs = schema_->outputSpecs(trial.item.config, argsOf(trial.data.inputs, UNSPECIFIED));
    } catch (const Exception&) {
      return;
    }
    for (size_t i = 0; i < std::min(specs.size(), trial.data.outputs.size()); ++i) {
      auto& output = std::get<Array>(trial.data.outputs[i]);
      for (size_t dim = 0; dim < std::min(output.ndims(), specs[i].shape.ndims()); ++dim)
        cut(output, dim, specs[i].shape[dim]);
    }
  }

  void sampleAgain(Trial& trial, const NamedSizes& sizes) const {
    Random random(1);
    for (size_t i = 0; i < trial.count(); ++i) {
      if (!described(i)->sample) continue;
      Array& array = trial.array(i);
      array = valuesOf(CaseArg::random(array.valueType(), array.shape()).generate(random));
      described(i)->sample(array, random, sizes);
    }
  }

  bool takeIfItFails(Trial trial) {
    ++runs_;
    // A few numbers may well cancel where many did not.
    trial.item.mayCancel = true;
    CaseRun run = runCase(expected_, actual_, trial.item, trial.data);
    if (run.threw || run.faults.empty()) return false;
    faults_ = std::move(run.faults);
    best_ = std::move(trial);
    return true;
  }

  std::string describe() {
    std::vector<std::string> facts;
    for (size_t i = 0; shapes_ != nullptr && i < shapes_->sizes.size(); ++i) {
      const ShapeStatement::Size& size = shapes_->sizes[i];
      if (size.least != size.most)
        facts.push_back(fmt::format("{} = {}", size.name, extentOf(sizes_.at(size.name))));
    }
    const CaseArg& output = best_.item.outputs.at(0);
    Layout layout = output.layout;
    for (const CaseArg& input : best_.item.inputs)
      layout = input.layout != Layout::kRowMajor ? input.layout : layout;
    if (layout != Layout::kRowMajor)
      facts.push_back(fmt::format("the layout {}", layoutName(layout)));
    if (output.argType == ADD_TO) facts.emplace_back("ADD_TO");
    return fmt::format("the smallest case that still fails is {} -> {}{}{}: {}",
                       argsOf(best_.data.inputs).toString(), argsOf(best_.data.outputs).toString(),
                       facts.empty() ? "" : ", with ", fmt::join(facts, ", "),
                       fmt::join(faults_, "; "));
  }

  const std::string& expected_;
  const std::string& actual_;
  std::unique_ptr<FunctionBase> function_;
  const FunctionSchema* schema_;
  const ShapeStatement* shapes_;
  Trial best_;
  std::vector<std::string> faults_;
  std::map<std::string, std::vector<Dimension>> sizes_;
  int runs_ = 0;
};

}  // namespace

CaseRun runAndShrink(const std::string& expectedName, const std::string& actualName,
                     const Case& item, uint64_t seed) {
  std::optional<CaseData> data;
  try {
    data.emplace(item, seed);
  } catch (const std::exception& error) {
    return {0, {fmt::format("the case's data cannot be made: {}", error.what())}, {}, true};
  }
  CaseRun run = runCase(expectedName, actualName, item, *data);
  // Terms that cancel by chance do not do so again on other data, whereas a bug stays.
  const auto differsWith = [&](uint64_t other) {
    return runCase(expectedName, actualName, item, CaseData(item, other)).isInDoubt();
  };
  if (!run.excused.empty() && differsWith(~seed) && differsWith(~seed - 1))
    run.faults.insert(run.faults.begin(), run.excused.begin(), run.excused.end());
  if (run.threw || run.faults.empty()) return run;
  const WatchPause pause;
  std::string smallest = Shrinker(expectedName, actualName, {item, *std::move(data)}).shrink();
  if (!smallest.empty()) run.faults.push_back(std::move(smallest));
  return run;
}

}  // namespace paddle
