#pragma once

#include "paddle/function/product/plan/Aliasing.h"

namespace paddle::contract {

/// Afterwards each step has at most two inputs and no extent of 0, its output overlaps neither, and
/// with two inputs both have every summed index. Identical arguments have become one buffer.
void lower(Program& program, const Aliasing& aliasing);

}  // namespace paddle::contract
