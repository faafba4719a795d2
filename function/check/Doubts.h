// The elements of one output that differ from the twin's by more than is explained so far.
#pragma once

#include <optional>
#include <vector>

#include "paddle/math/Array.h"

namespace paddle {

/// How far rounding may take an element from the twin's.
struct Allowance {
  /// Shares of the element itself, and of the output's largest.
  double ofResult = 0;
  double ofLargest = 0;
  /// Shares of the sum of its terms' sizes, as the schema gives it and as the twin finds it.
  double ofWeightedTerms = 0;
  double ofTerms = 0;
  /// The share by which inputs are nudged, and the part of it that stands for long sums.
  double ofInputs = 0;
  double ofInputsInSums = 0;
  /// The largest factor that a key may put on a sum that underflowed.
  double gain = 1;
};

/// Every array is contiguous, on the host, and of the output's type and shape.
class Doubts {
 public:
  /// `termSizes` is empty, or as `CrossCheckRules::termSizes` gives it.
  Doubts(Array expected, Array actual, const Allowance& allowance, std::vector<double> termSizes);

  size_t count() const { return count_; }
  /// Whether an element is in doubt for being finite on one side only.
  bool hasNonFinite() const;

  /// `moved` is the twin's result for nudged inputs.
  void explainBy(const Array& moved);
  /// `sizes` is the twin's result for inputs without their signs. It counts as the sum of the
  /// terms' sizes where doubling those inputs multiplied it by a power of two, which gave
  /// `doubled`.
  void explainByTerms(const Array& sizes, const std::optional<Array>& doubled);
  /// Takes the twin's results with and without the NaNs and infinities that came in. Those reach
  /// the elements that differ, or with `wholeRows` all along their last dimension, and there it
  /// depends on the method whether a result is finite.
  void excuseReached(const Array& with, const Array& without, bool wholeRows);

  std::string report() const;

 private:
  template <class Visit>
  void forEachOpen(const Array& moved, const Visit& visit) const;

  Array expected_, actual_;
  Allowance allowance_;
  std::vector<double> termSizes_;
  double floor_;
  double ceiling_;
  std::vector<bool> open_;
  size_t count_ = 0;
};

}  // namespace paddle
