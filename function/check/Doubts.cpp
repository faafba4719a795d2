#include "paddle/function/check/Doubts.h"

#include <fmt/format.h>

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "paddle/math/Compare.h"
#include "paddle/math/Where.h"
#include "paddle/math/base/Arithmetic.h"

namespace paddle {
namespace {

// An error may be this many times what a nudge does, since no pattern fits the data exactly.
constexpr double kMargin = 4;
// A sum of like-signed terms moves by the nudge's share of itself, times the power in which the
// input appears. Only what goes beyond this power shows cancellation.
constexpr double kHighestPower = 4;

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

}  // namespace

// Calls `visit(at, size, error, movement)`, where the last two are distances from the twin's.
template <class Visit>
void Doubts::forEachOpen(const Array& moved, const Visit& visit) const {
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

Doubts::Doubts(Array expected, Array actual, const Allowance& allowance,
               std::vector<double> termSizes)
    : expected_(std::move(expected)),
      actual_(std::move(actual)),
      allowance_(isIntegerType(expected_.valueType()) ? Allowance() : allowance),
      termSizes_(std::move(termSizes)),
      open_(expected_.size(), true) {
  const bool isHalf = expected_.valueType() == VALUE_TYPE_FLOAT16;
  // bfloat16 has the range of float32.
  const bool isWide = alignOfValueType(expected_.valueType()) == sizeof(double);
  floor_ = isHalf ? 0x1p-23 : allowance_.gain * (isWide ? DBL_MIN : FLT_MIN);
  ceiling_ = isHalf ? 60000 : (isWide ? DBL_MAX : FLT_MAX) / 64;
  forEachOpen(expected_, [&](size_t, double size, double, double) {
    floor_ = std::max(floor_, allowance_.ofLargest * size);
  });
  explainBy(expected_);
}

bool Doubts::hasNonFinite() const {
  bool found = false;
  forEachOpen(expected_, [&](size_t, double, double error, double) { found |= std::isinf(error); });
  return found;
}

void Doubts::explainBy(const Array& moved) {
  const double inSums =
      allowance_.ofInputs > 0 ? allowance_.ofInputsInSums / allowance_.ofInputs : 0;
  count_ = 0;
  forEachOpen(moved, [&](size_t at, double size, double error, double movement) {
    // Near the largest number, one order of a sum may overflow where another does not.
    const bool overflows =
        std::isinf(error) && (size > ceiling_ || movement > ceiling_ * allowance_.ofInputs);
    // The share of the result already holds the rounding of a sum that does not cancel.
    const double counted = inSums * std::min(movement, kHighestPower * allowance_.ofInputs * size);
    const double terms =
        at < termSizes_.size() && std::isfinite(termSizes_[at]) ? termSizes_[at] : 0;
    const double allowed = std::max(floor_, allowance_.ofResult * size) +
                           allowance_.ofWeightedTerms * terms + kMargin * (movement - counted);
    open_[at] = !overflows && error > allowed;
    count_ += open_[at] ? 1 : 0;
  });
}

void Doubts::explainByTerms(const Array& sizes, const std::optional<Array>& doubled) {
  const auto sizeAt = [](const Array& array, size_t at) {
    return visitType(array.valueType(),
                     [&](auto zero) { return distance(array.data<decltype(zero)>()[at], zero); });
  };
  forEachOpen(expected_, [&](size_t at, double size, double error, double) {
    const double terms = sizeAt(sizes, at);
    const double degree = doubled ? std::log2(sizeAt(*doubled, at) / terms) : 1;
    const bool isSum =
        std::isfinite(terms) && degree > 0.5 && std::abs(degree - std::round(degree)) < 1e-6;
    if (!isSum || error > allowance_.ofResult * size + allowance_.ofTerms * terms) return;
    open_[at] = false;
    --count_;
  });
}

void Doubts::excuseReached(const Array& with, const Array& without, bool wholeRows) {
  if (count_ == 0) return;
  const size_t length = wholeRows && with.ndims() > 0 ? with.shape().dims().back() : 1;
  std::vector<bool> reached(open_.size() / length);
  visitType(with.valueType(), [&](auto zero) {
    const auto* first = with.data<decltype(zero)>();
    const auto* second = without.data<decltype(zero)>();
    for (size_t at = 0; at < open_.size(); ++at) {
      // A twin need not give the same bits twice.
      const double change = distance(first[at], second[at]);
      if (std::isinf(change) || change > allowance_.ofResult * distance(first[at], zero))
        reached[at / length] = true;
    }
  });
  forEachOpen(expected_, [&](size_t at, double, double error, double) {
    if (!std::isinf(error) || !reached[at / length]) return;
    open_[at] = false;
    --count_;
  });
}

std::string Doubts::report() const {
  std::pair<double, size_t> worst;
  forEachOpen(expected_, [&](size_t at, double, double error, double) {
    if (error > worst.first) worst = {error, at};
  });
  return fmt::format("{} of {} elements differ; the worst, at {}, is {} instead of {}{}", count_,
                     open_.size(), indexText(expected_.shape(), worst.second),
                     elementText(actual_, worst.second), elementText(expected_, worst.second),
                     whereText(expected_.shape(), open_));
}

}  // namespace paddle
