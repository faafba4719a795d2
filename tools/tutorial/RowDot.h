// RowDot: out[i] is the dot product of row i of a and row i of b.
#pragma once

#include "paddle_like/paddle_like.h"

// What the twins share. With a schema, the registry checks types, devices and overlaps.
class RowDot : public paddle::FunctionBase {
 public:
  const paddle::FunctionSchema* schema() const override;
  void check(const paddle::BufferArgs& inputs, const paddle::BufferArgs& outputs) override;
};
