// Right code gives the exact result for inputs that are slightly off, and the more so the longer
// its sums are. So an element passes if it is near the twin's, or else if nudging the inputs that
// far moves the twin's own result about as much.
#include "paddle/function/check/Judge.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "paddle/function/check/Nudge.h"
#include "paddle/math/Arithmetic.h"
#include "paddle/math/Fail.h"
#include "paddle/math/Loops.h"
#include "paddle/math/Machine.h"

namespace paddle {
namespace {

// One nudge may happen to leave an element where it was. That twelve do is too rare to meet.
constexpr int kRounds = 12;
constexpr double kReach = 4;

// Whether overflow ends in an infinity or a NaN depends on the order of operations.
template <class T>
double distance(T x, T y) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<double>(std::abs(static_cast<long double>(x) - y));
  } else if (isFinite(widenValue(x)) && isFinite(widenValue(y))) {
    return std::abs(widenValue(x) - widenValue(y));
  } else {
    return isFinite(widenValue(x)) || isFinite(widenValue(y)) ? INFINITY : 0;
  }
}

// The elements of one output that differ from the twin's by more than is explained so far.
class Doubts {
 public:
  Doubts(Array expected, Array actual, const Allowance& allowance)
      : expected_(std::move(expected)),
        actual_(std::move(actual)),
        allowance_(allowance),
        open_(expected_.size(), true) {
    if (isIntegerType(expected_.valueType())) allowance_ = {};
    const size_t partBytes = alignOfValueType(expected_.valueType());
    floor_ = partBytes == 2 ? 0x1p-23 : allowance_.gain * (partBytes == 4 ? FLT_MIN : DBL_MIN);
    ceiling_ = partBytes == 2 ? 60000 : (partBytes == 4 ? FLT_MAX : DBL_MAX) / 64;
    forEachOpen(expected_, [&](size_t, double size, double, double) {
      if (!allowance_.eachAlone) floor_ = std::max(floor_, allowance_.ofResult * size);
    });
    explainBy(expected_);
  }

  size_t count() const { return count_; }

  void explainBy(const Array& moved) {
    count_ = 0;
    forEachOpen(moved, [&](size_t at, double size, double error, double movement) {
      // Near the largest number, one order of a sum may overflow where another does not.
      const bool excused = std::isinf(error) && (allowance_.tainted || size > ceiling_ ||
                                                 movement > ceiling_ * allowance_.ofInputs);
      open_[at] = !excused && error > floor_ + allowance_.ofResult * size + kReach * movement;
      count_ += open_[at] ? 1 : 0;
    });
  }

  std::string report() const {
    std::pair<double, size_t> worst;
    forEachOpen(expected_, [&](size_t at, double, double error, double) {
      if (error > worst.first) worst = {error, at};
    });
    return fmt::format("{} of {} elements differ; the worst, at {}, is {} instead of {}", count_,
                       open_.size(), indexText(expected_.shape(), worst.second),
                       elementText(actual_, worst.second), elementText(expected_, worst.second));
  }

 private:
  // Calls `visit(at, size, error, movement)`, where the last two are distances from the twin's.
  template <class Visit>
  void forEachOpen(const Array& moved, const Visit& visit) const {
    visitType(expected_.valueType(), [&](auto zero) {
      using T = decltype(zero);
      const T* expected = expected_.data<T>();
      const T* actual = actual_.data<T>();
      const T* other = moved.data<T>();
      for (size_t at = 0; at < open_.size(); ++at) {
        if (!open_[at]) continue;
        const double size =
            distance(isFinite(widenValue(expected[at])) ? expected[at] : actual[at], zero);
        visit(at, std::isfinite(size) ? size : 0, distance(expected[at], actual[at]),
              distance(expected[at], other[at]));
      }
    });
  }

  Array expected_, actual_;
  Allowance allowance_;
  double floor_;
  double ceiling_;
  std::vector<bool> open_;
  size_t count_ = 0;
};

std::vector<Array> onHost(const BufferArgs& args) {
  std::vector<Array> arrays;
  arrays.reserve(args.size());
  for (size_t i = 0; i < args.size(); ++i) arrays.push_back(args[i].array().to(Place::cpu()));
  return arrays;
}

}  // namespace

std::string twinOf(const std::string& name) {
  const std::string type = typeOfFunction(name);
  const auto has = [&](const char* suffix) {
    return FunctionBase::funcRegistrar_.hasType(type + suffix);
  };
  if (type.empty() || name == type + "-REF") return "";
  if (name == type + "-GPU" && has("-CPU")) return type + "-CPU";
  if (name == type + "-CPU" && has("-GPU") && gpuCount() > 0) return type + "-GPU";
  return has("-REF") ? type + "-REF" : "";
}

Judge::Judge(const CallRecord& call, std::string twin)
    : call_(call),
      twinName_(std::move(twin)),
      twin_(FunctionBase::funcRegistrar_.createByType(twinName_)),
      original_(call, DEVICE_TYPE_CPU) {
  twin_->init(call.config);
  if (twin_->schema() != nullptr) rules_ = twin_->schema()->crossCheck;
}

double Judge::referenceOps() const {
  if (twinName_ != typeOfFunction(twinName_) + "-REF") return 0;
  if (rules_.referenceOps)
    return rules_.referenceOps(call_.config, original_.inputs, original_.outputs);
  return static_cast<double>(twin_->ops(original_.inputs, original_.outputs));
}

std::vector<Array> Judge::runTwin(const CallRecord& call) const {
  const LiveCall live(call, deviceOfFunction(twinName_));
  twin_->calc(live.inputs, live.outputs);
  return onHost(live.outputs);
}

double Judge::longestSum() const {
  if (rules_.longestSum)
    return rules_.longestSum(call_.config, original_.inputs, original_.outputs);
  size_t results = 1;
  for (size_t i = 0; i < original_.outputs.size(); ++i)
    results = std::max(results, original_.outputs[i].numElements());
  size_t longest = twin_->ops(original_.inputs, original_.outputs) / 2 / results;
  if (longest > 0) return static_cast<double>(longest);
  // Without a count of operations, a sum may run along any dimension, or over a share of an input.
  for (const CallRecord::Argument& input : call_.inputs) {
    longest = std::max(longest, input.parts.back().shape.getElements() / results);
    for (const size_t extent : input.shape.dims()) longest = std::max(longest, extent);
  }
  return static_cast<double>(longest);
}

bool Judge::readsNonFinite() const {
  std::vector<Array> read;
  read.reserve(original_.inputs.size() + 1);
  for (size_t i = 0; i < original_.inputs.size(); ++i) read.push_back(original_.inputs[i].array());
  const FunctionSchema* schema = twin_->schema();
  if (schema != nullptr && !schema->outputs.empty() && schema->outputs[0].has(ArgSchema::kInPlace))
    read.push_back(original_.outputs[0].array());
  return std::any_of(read.begin(), read.end(), [](const Array& array) {
    if (array.data() == nullptr) return false;
    Loops loops;
    for (size_t dim = 0; dim < array.ndims(); ++dim) {
      if (array.strides()[dim] != 0)
        appendLoop(loops, {array.shape()[dim], {array.strides()[dim]}});
    }
    bool found = false;
    visitType(array.valueType(), [&](auto zero) {
      const auto* values = array.data<decltype(zero)>();
      forEachStep(loops, 0, loopCount(loops),
                  [&](const LoopOffsets& at) { found |= !isFinite(widenValue(values[at[0]])); });
    });
    return found;
  });
}

// Sums are taken in the outputs' precision, and in at least single. Errors of random sign grow as
// the root of the terms. Those of equal terms grow as the terms, by at most half a last place each.
Allowance Judge::allowance() const {
  double stored = 0;
  for (const CallRecord::Argument& output : call_.outputs)
    stored = std::max(stored, machineEpsilon(output.type));
  const double summed = std::min<double>(stored, FLT_EPSILON);
  for (const CallRecord::Argument& input : call_.inputs) {
    if (!input.format || input.parts.size() > 2)
      stored = std::max(stored, machineEpsilon(input.type));
  }
  const double terms = longestSum();
  const double base =
      std::max(2 * stored, 16 * std::min<double>(stored, FLT_EPSILON)) + std::sqrt(terms) * summed;
  Allowance allowed{std::min(0.5, base + terms * summed / 2),
                    std::min(0.1, base + terms * summed / 16)};
  allowed.eachAlone = rules_.sumsOfProducts || rules_.fault;
  for (const auto& [key, value] : call_.config.values())
    allowed.gain = std::max(allowed.gain, std::abs(value.as<complex128>().value_or(0)));
  return allowed;
}

bool Judge::isCoarse() const { return !rules_.fault && allowance().ofResult > 0.1; }

std::string Judge::faultIn(const BufferArgs& outputs) const {
  const std::vector<Array> actual = onHost(outputs);
  const std::vector<Array> expected = runTwin(call_);
  Allowance allowed = allowance();
  allowed.tainted = readsNonFinite();
  const std::vector<int64_t> scratch =
      rules_.scratch ? rules_.scratch(call_.config, original_.inputs, original_.outputs)
                     : std::vector<int64_t>();
  std::map<size_t, Doubts> doubts;
  for (size_t i = 0; i < actual.size(); ++i) {
    if (std::count(scratch.begin(), scratch.end(), i) > 0) continue;
    Doubts found(expected[i], actual[i], allowed);
    if (found.count() > 0) doubts.emplace(i, std::move(found));
  }

  std::string reason;
  if (rules_.fault && !doubts.empty()) {
    BufferArgs results;
    for (const Array& result : actual) results.addArg(result);
    reason = rules_.fault(call_.config, original_.inputs, results);
    if (reason.empty()) return "";
  }
  for (int round = 0; round < kRounds && !doubts.empty() && !rules_.fault && allowed.ofInputs > 0;
       ++round) {
    const std::vector<Array> moved = runTwin(nudged(call_, allowed.ofInputs, round));
    for (auto entry = doubts.begin(); entry != doubts.end();) {
      entry->second.explainBy(moved[entry->first]);
      entry = entry->second.count() == 0 ? doubts.erase(entry) : std::next(entry);
    }
  }
  if (doubts.empty()) return "";
  return fmt::format("in output {}, {}{}{}", doubts.begin()->first, doubts.begin()->second.report(),
                     reason.empty() ? "" : "; ", reason);
}

}  // namespace paddle
