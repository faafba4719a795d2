// A softmax with two planted bugs, which docs/finding-bugs.md tracks down. Do not copy it.
#pragma once

#include "paddle_like/paddle_like.h"

inline paddle::FunctionSchema softmaxSchema() {
  return paddle::schemaOf<float>("The softmax of each row.", "x: (..., n) -> y: (..., n)");
}
