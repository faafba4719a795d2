// Right code gives the exact result for inputs that are slightly off, and the more so the longer
// its sums are. So an element passes if it is near the twin's, or else if nudging the inputs that
// far shows that its terms cancel. For long sums the twin runs in double precision, so that its own
// rounding neither hides an error nor adds to one.
#include "paddle/function/check/Judge.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <utility>

#include "paddle/function/check/Nudge.h"
#include "paddle/function/check/Widen.h"
#include "paddle/math/base/Fail.h"
#include "paddle/math/base/Log.h"
#include "paddle/math/base/Machine.h"

namespace paddle {
namespace {

// From this many terms on, the twin's own rounding matters.
constexpr double kLongSum = 256;
// What the length of a sum can excuse at most. A float32 sum of 10^7 equal terms, taken in blocks
// of a thousand, stays within it; code that loses more has lost what a user would notice.
constexpr double kMostForLength = 0x1p-11;
// The same for the share of an output's largest element, so that it cannot hide a smaller sum.
constexpr double kMostOfLargest = 0x1p-17;
// The same for the share of the terms' sizes: what equal terms lose within such blocks.
constexpr double kMostOfTerms = 0x1p-15;
// One ordinary number, and two that a maximum or a minimum would pick. They fit in float16.
constexpr std::array<double, 3> kStandIns = {0.625, 6e4, -6e4};

std::vector<Array> onHost(const BufferArgs& args) {
  std::vector<Array> arrays;
  arrays.reserve(args.size());
  for (size_t i = 0; i < args.size(); ++i) arrays.push_back(args[i].array().to(Place::cpu()));
  return arrays;
}

bool accepts(FunctionBase& function, const CallRecord& call) {
  const LiveCall live(call, DEVICE_TYPE_CPU);
  try {
    function.check(live.inputs, live.outputs);
    return true;
  } catch (const Exception&) {
    return false;
  }
}

// A host's twin may refuse numbers other than the caller's. Those then explain nothing.
template <class Probe>
void unlessRefused(const Probe& probe) {
  try {
    probe();
  } catch (const Exception& error) {
    CALL_LOG(1) << "  the twin refuses changed inputs: " << error.what();
  }
}

// Calls `explain(output, doubts)` for each, and drops those that it settles.
template <class Explain>
void explainEach(std::map<size_t, Doubts>& doubts, const Explain& explain) {
  for (auto entry = doubts.begin(); entry != doubts.end();) {
    explain(entry->first, entry->second);
    entry = entry->second.count() == 0 ? doubts.erase(entry) : std::next(entry);
  }
}

}  // namespace

std::string twinOf(const std::string& name) {
  const auto& registrar = FunctionBase::funcRegistrar_;
  const std::string type = typeOfFunction(name);
  const auto has = [&](const char* suffix) { return registrar.hasType(type + suffix); };
  if (type.empty() || name == type + "-REF") return "";
  if (name == type + "-GPU" && has("-CPU")) return type + "-CPU";
  if (name == type + "-CPU" && has("-GPU") && gpuCount() > 0) return type + "-GPU";
  if (has("-REF")) return type + "-REF";
  const auto function = registrar.createByType(name);
  return function->schema() != nullptr && takesBothPrecisions(*function->schema()) ? name : "";
}

Judge::Judge(const CallRecord& call, const std::string& twin, double maxReferenceOps)
    : call_(call), original_(call, DEVICE_TYPE_CPU) {
  setTwin(twin);
  const bool isNarrow = std::any_of(call.outputs.begin(), call.outputs.end(),
                                    [](const auto& output) { return isNarrowType(output.type); });
  if (isNarrow && (twin == call.function || (!rules_.fault && longestSum() >= kLongSum)))
    raisePrecision(maxReferenceOps);
}

void Judge::setTwin(const std::string& name) {
  twinName_ = name;
  twin_ = FunctionBase::funcRegistrar_.createByType(name);
  twin_->init(call_.config);
  rules_ = twin_->schema() != nullptr ? twin_->schema()->crossCheck : CrossCheckRules();
}

void Judge::raisePrecision(double maxReferenceOps) {
  if (twin_->schema() != nullptr) wide_ = widened(call_, *twin_->schema());
  if (wide_ && accepts(*twin_, *wide_)) return;
  wide_.reset();
  const std::string twin = twinName_;
  const std::string reference = typeOfFunction(twin) + "-REF";
  if (twin == reference || !FunctionBase::funcRegistrar_.hasType(reference)) return;
  setTwin(reference);
  if (referenceOps() > maxReferenceOps) setTwin(twin);
}

double Judge::referenceOps() const {
  if (twinName_ != typeOfFunction(twinName_) + "-REF") return 0;
  if (rules_.referenceOps)
    return rules_.referenceOps(call_.config, original_.inputs, original_.outputs);
  return static_cast<double>(twin_->ops(original_.inputs, original_.outputs));
}

// The results are rounded to the types that the caller's have.
std::vector<Array> Judge::runTwin(const CallRecord& call) const {
  const LiveCall live(call, deviceOfFunction(twinName_));
  twin_->calc(live.inputs, live.outputs);
  std::vector<Array> results;
  results.reserve(live.outputs.size());
  for (size_t i = 0; i < live.outputs.size(); ++i) {
    const Array& result = live.outputs[i].array();
    const ValueType type = call_.outputs[i].type;
    results.push_back(result.valueType() == type ? result.to(Place::cpu()) : result.convert(type));
  }
  return results;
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

// Sums are taken in the outputs' precision, and in at least single. Errors of random sign grow as
// the root of the terms. Those of equal terms grow as the terms, by at most half a last place each.
Allowance Judge::allowance() const {
  double stored =
      rules_.workingType
          ? machineEpsilon(rules_.workingType(call_.config, original_.inputs, original_.outputs))
          : 0;
  for (const CallRecord::Argument& output : call_.outputs)
    stored = std::max(stored, machineEpsilon(output.type));
  const double summed = std::min<double>(stored, FLT_EPSILON);
  for (const CallRecord::Argument& input : call_.inputs) {
    if (!input.format || input.parts.size() > 2)
      stored = std::max(stored, machineEpsilon(input.type));
  }
  const double terms = longestSum();
  const double base = std::max(2 * stored, 16 * std::min<double>(stored, FLT_EPSILON));
  const double forLength = std::min(kMostForLength, (std::sqrt(terms) + terms / 2) * summed);
  Allowance allowed;
  allowed.ofResult = base + forLength;
  allowed.ofWeightedTerms = 16 * summed + forLength;
  allowed.ofTerms = std::min(kMostOfTerms, terms / 16 * summed);
  allowed.ofInputsInSums = std::min(kMostForLength / 4, (std::sqrt(terms) + terms / 16) * summed);
  allowed.ofInputs = base + allowed.ofInputsInSums;
  // Where a method mixes elements, as gates do, they can cancel in steps that no nudge shows.
  const FunctionSchema* schema = twin_->schema();
  const bool mixes = rules_.mixesRows || (schema != nullptr && !schema->outputs.empty() &&
                                          schema->outputs[0].has(ArgSchema::kInPlace));
  if (!rules_.sumsOfProducts && !rules_.fault)
    allowed.ofLargest = base + (mixes ? forLength : std::min(forLength, kMostOfLargest));
  for (const auto& [key, value] : call_.config.values())
    allowed.gain = std::max(allowed.gain, std::abs(value.as<complex128>().value_or(0)));
  return allowed;
}

// With all of an input alike, a sum is so many times one term. So a few such calls show whether the
// terms have one sign, and the result must then lie among theirs.
bool Judge::sumsLikeSignedTerms(const std::vector<Array>& expected) const {
  if (rules_.sumsOfProducts || rules_.mixesRows || rules_.termSizes || rules_.fault ||
      longestSum() < kLongSum)
    return false;
  const auto numbersIn = [](const std::vector<Array>& results) {
    std::vector<double> numbers;
    for (const Array& result : results) {
      const std::vector<double> own = result.convert(VALUE_TYPE_DOUBLE).toVector<double>();
      numbers.insert(numbers.end(), own.begin(), own.end());
    }
    return numbers;
  };
  const auto isComplex = [](const CallRecord::Argument& arg) { return isComplexType(arg.type); };
  if (std::any_of(call_.inputs.begin(), call_.inputs.end(), isComplex) ||
      std::any_of(call_.outputs.begin(), call_.outputs.end(), isComplex))
    return false;
  const std::vector<double> sums = numbersIn(expected);
  std::vector<double> least(sums.size(), INFINITY);
  std::vector<double> most(sums.size());
  for (const double place : samplePlaces(call_)) {
    const std::vector<double> terms = numbersIn(runTwin(withOnePlace(twinsCall(), place)));
    for (size_t i = 0; i < sums.size(); ++i) {
      const double term = sums[i] < 0 ? -terms[i] : terms[i];
      if (!(term >= 0)) return false;
      least[i] = std::min(least[i], term);
      most[i] = std::max(most[i], term);
    }
  }
  for (size_t i = 0; i < sums.size(); ++i) {
    if (std::abs(sums[i]) < least[i] / 2 || std::abs(sums[i]) > 2 * most[i]) return false;
  }
  return true;
}

Judge::OpenDoubts Judge::doubtsIn(const std::vector<Array>& actual,
                                  const std::vector<Array>& expected,
                                  const Allowance& allowed) const {
  const auto ask = [&](const auto& question) {
    using Answer = typename std::decay_t<decltype(question)>::result_type;
    return question ? question(call_.config, original_.inputs, original_.outputs) : Answer();
  };
  const std::vector<int64_t> scratch = ask(rules_.scratch);
  const std::vector<double> sizes = ask(rules_.termSizes);
  auto unused = sizes.begin();
  OpenDoubts doubts;
  for (size_t i = 0; i < actual.size(); ++i) {
    const auto own = unused;
    unused += std::min(static_cast<ptrdiff_t>(actual[i].size()), sizes.end() - own);
    if (std::count(scratch.begin(), scratch.end(), i) > 0) continue;
    Doubts found(expected[i], actual[i], allowed, {own, unused});
    if (found.count() > 0) doubts.emplace(i, std::move(found));
  }
  return doubts;
}

// Many short runs of equal terms each lose a little in one direction. Their partial sums stay
// small, so no nudge shows that if the terms have their signs from several factors.
void Judge::explainByTerms(OpenDoubts& doubts) const {
  const std::vector<Array> sizes = runTwin(withoutSigns(twinsCall(), 1));
  std::vector<Array> doubled;
  if (!rules_.sumsOfProducts) doubled = runTwin(withoutSigns(twinsCall(), 2));
  explainEach(doubts, [&](size_t output, Doubts& open) {
    open.explainByTerms(sizes[output],
                        doubled.empty() ? std::nullopt : std::optional(doubled[output]));
  });
}

// A NaN or an infinity reaches the results that change when a number takes its place. One method
// multiplies it by a zero that another skips, so that is also tried without the zeros.
void Judge::excuseNonFinite(OpenDoubts& doubts, const std::vector<Array>& expected) const {
  const auto remain = [&] {
    return std::any_of(doubts.begin(), doubts.end(),
                       [](const auto& entry) { return entry.second.hasNonFinite(); });
  };
  const auto probe = [&](const CallRecord& call, const std::vector<Array>& with, double standIn) {
    if (!remain()) return;
    const std::vector<Array> without = runTwin(withoutNonFinite(call, standIn));
    explainEach(doubts, [&](size_t output, Doubts& open) {
      open.excuseReached(with[output], without[output], rules_.mixesRows);
    });
  };
  probe(twinsCall(), expected, kStandIns[0]);
  if (!remain()) return;
  const CallRecord filled = withoutZeros(twinsCall());
  const std::vector<Array> with = runTwin(filled);
  for (const double standIn : kStandIns) probe(filled, with, standIn);
}

std::string Judge::faultIn(const BufferArgs& outputs) const {
  const std::vector<Array> actual = onHost(outputs);
  const std::vector<Array> expected = runTwin(twinsCall());
  Allowance allowed = allowance();
  OpenDoubts doubts = doubtsIn(actual, expected, allowed);
  // Then a nudge shows only how sensitive each term is, and no length of a sum adds to that.
  unlessRefused([&] {
    if (doubts.empty() || !sumsLikeSignedTerms(expected)) return;
    allowed.ofInputs = (allowed.ofInputs - std::exchange(allowed.ofInputsInSums, 0)) / 4;
    doubts = doubtsIn(actual, expected, allowed);
  });
  unlessRefused([&] { excuseNonFinite(doubts, expected); });

  std::string reason;
  if (rules_.fault && !doubts.empty()) {
    BufferArgs results;
    for (const Array& result : actual) results.addArg(result);
    reason = rules_.fault(call_.config, original_.inputs, results);
    if (reason.empty()) return "";
  }
  const size_t rounds = rules_.fault || allowed.ofInputs == 0 ? 0 : nudgeCount(call_);
  for (size_t round = 0; round < rounds && !doubts.empty(); ++round) {
    const std::vector<Array> moved = runTwin(nudged(twinsCall(), allowed.ofInputs, round));
    explainEach(doubts, [&](size_t output, Doubts& open) { open.explainBy(moved[output]); });
  }
  if (rounds > 0 && !doubts.empty() && longestSum() >= kLongSum)
    unlessRefused([&] { explainByTerms(doubts); });
  if (doubts.empty()) return "";
  return fmt::format("in output {}, {}{}{}", doubts.begin()->first, doubts.begin()->second.report(),
                     reason.empty() ? "" : "; ", reason);
}

}  // namespace paddle
