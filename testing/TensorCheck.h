// gtest assertions on whole arrays, matrices and vectors, which may lie on any device.
#pragma once

#include <gtest/gtest.h>

#include "paddle/math/Compare.h"
#include "paddle/math/Matrix.h"

namespace autotest {

/// The Array that the assertions compare.
///@{
inline const paddle::Array& arrayOf(const paddle::Array& array) { return array; }
template <class Typed>
const paddle::Array& arrayOf(const Typed& matrixOrVector) {
  return matrixOrVector.array();
}
///@}

/// One non-fatal failure unless they agree within `tolerance`. Unlike types or shapes throw.
template <class Expected, class Actual>
void TensorCheckErr(const Expected& expected, const Actual& actual,
                    const paddle::Tolerance& tolerance) {
  const paddle::Comparison result =
      paddle::compareArrays(arrayOf(expected), arrayOf(actual), tolerance);
  if (!result.passed) ADD_FAILURE() << result.report;
}

/// The same, within paddle::Tolerance::of() their type.
template <class Expected, class Actual>
void TensorCheckErr(const Expected& expected, const Actual& actual) {
  TensorCheckErr(expected, actual, paddle::Tolerance::of(arrayOf(expected).valueType()));
}

/// One non-fatal failure if any element differs under `!=`, so a NaN never passes.
///@{
void checkEqual(const paddle::Array& expected, const paddle::Array& actual);
template <class Expected, class Actual>
void TensorCheckEqual(const Expected& expected, const Actual& actual) {
  checkEqual(arrayOf(expected), arrayOf(actual));
}
///@}

}  // namespace autotest
