// A sum's rounding error grows with its partial sums, which depend on the order of its terms. The
// patterns between them show how large those can be. All but the scattered one change one input at
// a time, since the changes to two factors could cancel.
#include "paddle/function/check/Nudge.h"

#include <algorithm>
#include <cmath>

#include "paddle/math/Random.h"
#include "paddle/math/base/Loops.h"

namespace paddle {
namespace {

using Part = CallRecord::Part;
/// Whether the numbers at `index`, along a dimension of `extent`, shrink instead of growing.
using Pattern = bool (*)(size_t index, size_t extent);

constexpr std::array<Pattern, 5> kPatterns = {
    // For sums that rise and then fall.
    [](size_t index, size_t extent) { return 100 * index >= 57 * extent; },
    [](size_t index, size_t extent) { return 100 * index >= 21 * extent; },
    [](size_t index, size_t extent) { return 100 * index >= 87 * extent; },
    // For the partial sums in the lanes of a vector or a warp.
    [](size_t index, size_t) { return index % 2 == 1; },
    [](size_t index, size_t) { return (0x9e3779b9U >> index % 32) % 2 == 1; },
};

// A scattered nudge may happen to leave a result where it was. That all do is too rare to meet.
// The first few settle most calls, so they come before the patterns.
constexpr size_t kScattered = 10;
constexpr size_t kScatteredFirst = 2;

std::vector<Part> floatingParts(const std::vector<CallRecord::Argument>& arguments) {
  std::vector<Part> parts;
  for (const CallRecord::Argument& argument : arguments) {
    const Part& part = argument.parts.back();
    if (part.block && !isIntegerType(part.type)) parts.push_back(part);
  }
  return parts;
}

// Walks an array's distinct elements in row-major order, and knows a pattern's sign at each.
class Walk {
 public:
  Walk(const Part& part, Pattern pattern) : pattern_(pattern) {
    for (size_t dim = 0; dim < part.shape.ndims(); ++dim) {
      if (part.strides[dim] != 0) loops_.push_back({part.shape[dim], {part.strides[dim]}});
    }
    index_.resize(loops_.size());
  }

  // Calls `visit(offset, sign)`.
  template <class Visit>
  void forEach(const Visit& visit) {
    forEachStep(loops_, 0, loopCount(loops_),
                [&](const LoopOffsets& at) { visit(at[0], pattern_ != nullptr ? nextSign() : 1); });
  }

 private:
  double nextSign() {
    double sign = 1;
    bool carries = true;
    for (size_t dim = loops_.size(); dim-- > 0;) {
      if (pattern_(index_[dim], loops_[dim].extent)) sign = -sign;
      if (carries) carries = ++index_[dim] == loops_[dim].extent;
      if (carries) index_[dim] = 0;
    }
    return sign;
  }

  Pattern pattern_;
  Loops loops_;
  std::vector<size_t> index_;
};

template <class Visit>
void visitFloatingType(ValueType type, const Visit& visit) {
  visitTypeAmong<float16, bfloat16, float, double, complex64, complex128>(type, visit);
}

// The call with `change(x, sign)` for each real or imaginary part x of these arrays.
template <class Change>
CallRecord changed(const CallRecord& call, const std::vector<Part>& parts, Pattern pattern,
                   const Change& change) {
  CallRecord result = call;
  for (const Part& part : parts) {
    const Array& before = call.blocks[*part.block].bytes;
    Array& after = result.blocks[*part.block].bytes;
    if (after.data() == before.data()) after = before.to(Place::cpu());
    visitFloatingType(part.type, [&](auto zero) {
      using T = decltype(zero);
      const auto* from = reinterpret_cast<const T*>(before.data<uint8_t>() + part.offset);
      auto* to = reinterpret_cast<T*>(after.data<uint8_t>() + part.offset);
      Walk(part, pattern).forEach([&](int64_t at, double sign) {
        const complex128 value = widenValue(from[at]);
        to[at] = narrowValue<T>(
            {change(value.real(), sign), kIsComplex<T> ? change(value.imag(), sign) : 0});
      });
    });
  }
  return result;
}

// Outputs count too, since a function may read them.
template <class Change>
CallRecord allChanged(const CallRecord& call, const Change& change) {
  std::vector<Part> parts = floatingParts(call.outputs);
  for (const Part& part : floatingParts(call.inputs)) parts.push_back(part);
  return changed(call, parts, nullptr, [&](double x, double) { return change(x); });
}

// In row-major order, and of complex numbers the real parts.
std::vector<double> numbersOf(const CallRecord& call, const Part& part) {
  std::vector<double> numbers;
  visitType(part.type, [&](auto zero) {
    const uint8_t* bytes = call.blocks[*part.block].bytes.data<uint8_t>() + part.offset;
    Walk(part, nullptr).forEach([&](int64_t at, double) {
      numbers.push_back(std::real(widenValue(reinterpret_cast<const decltype(zero)*>(bytes)[at])));
    });
  });
  return numbers;
}

}  // namespace

std::vector<double> samplePlaces(const CallRecord& call) {
  std::vector<double> places = {0, 0.137, 0.301, 0.443, 0.571, 0.719, 0.883, 0.997};
  for (const Part& input : floatingParts(call.inputs)) {
    const std::vector<double> numbers = numbersOf(call, input);
    const auto [least, greatest] = std::minmax_element(numbers.begin(), numbers.end());
    for (const ptrdiff_t at : {least - numbers.begin(), greatest - numbers.begin()})
      places.push_back((static_cast<double>(at) + 0.5) / static_cast<double>(numbers.size()));
  }
  return places;
}

CallRecord withOnePlace(const CallRecord& call, double place) {
  CallRecord result = call;
  for (const Part& input : floatingParts(call.inputs)) {
    const std::vector<double> numbers = numbersOf(call, input);
    const double number = numbers[static_cast<size_t>(place * static_cast<double>(numbers.size()))];
    result = changed(result, {input}, nullptr, [&](double, double) { return number; });
  }
  return result;
}

size_t nudgeCount(const CallRecord& call) {
  return kScattered + (1 + kPatterns.size()) * floatingParts(call.inputs).size();
}

CallRecord nudged(const CallRecord& call, double share, size_t round) {
  const size_t patterned = nudgeCount(call) - kScattered;
  if (round < kScatteredFirst || round >= kScatteredFirst + patterned) {
    Random random(round);
    return allChanged(call, [&](double x) { return x * (1 + random.uniform(-share, share)); });
  }
  const std::vector<Part> inputs = floatingParts(call.inputs);
  const size_t pattern = (round - kScatteredFirst) / inputs.size();
  const Part& input = inputs[(round - kScatteredFirst) % inputs.size()];
  // All upwards, which shows the whole size of terms that have their signs from this input.
  if (pattern == 0) {
    return changed(call, {input}, nullptr,
                   [&](double x, double) { return x * (1 + std::copysign(share, x)); });
  }
  return changed(call, {input}, kPatterns.at(pattern - 1),
                 [&](double x, double sign) { return x * (1 + sign * share); });
}

CallRecord withoutSigns(const CallRecord& call, double factor) {
  return allChanged(call, [&](double x) { return factor * std::abs(x); });
}

CallRecord withoutNonFinite(const CallRecord& call, double standIn) {
  return allChanged(call, [&](double x) { return std::isfinite(x) ? x : standIn; });
}

CallRecord withoutZeros(const CallRecord& call) {
  return allChanged(call, [](double x) { return x == 0 ? 0.375 : x; });
}

}  // namespace paddle
