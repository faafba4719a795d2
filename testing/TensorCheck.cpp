#include "paddle/testing/TensorCheck.h"

#include <algorithm>

namespace autotest {

void checkEqual(const paddle::Array& expected, const paddle::Array& actual) {
  const paddle::Comparison result = compareArrays(expected, actual, paddle::Tolerance::exact());
  if (!result.passed) {
    ADD_FAILURE() << result.report;
    return;
  }
  const paddle::Array host = actual.hostContiguous();
  const auto nans = visitType(host.valueType(), [&](auto zero) {
    const auto* values = host.data<decltype(zero)>();
    return std::count_if(values, values + host.size(),
                         [](auto x) { return std::isnan(std::abs(paddle::widenValue(x))); });
  });
  if (nans > 0) ADD_FAILURE() << nans << " of " << host.size() << " elements are NaN on both sides";
}

}  // namespace autotest
