#pragma once
#include "paddle_like/paddle_like.h"
using paddle::InputView, paddle::KernelCall, paddle::OutputView;

inline paddle::FunctionSchema rowDotSchema() {
  return paddle::schemaOf<float, double>("The dot product of each pair of rows.",
                                         "a: (..., m, n), b: (..., m, n) -> out: (..., m)");
}
