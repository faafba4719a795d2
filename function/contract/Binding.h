// Matches an expression's terms with a call's arguments, and checks their extents.
#pragma once

#include "paddle/function/Schema.h"
#include "paddle/function/contract/Notation.h"
#include "paddle/function/product/plan/Program.h"

namespace paddle::contract {

/// One buffer for each argument, and one step for each statement.
Program bind(const Notation& notation, const BufferArgs& inputs, const BufferArgs& outputs);

/// Throws if an output has an index whose extent no operand gives.
std::vector<OutputSpec> outputsFor(const Notation& notation, const BufferArgs& inputs);

}  // namespace paddle::contract
