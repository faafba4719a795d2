// The order in which to multiply a statement's operands, two at a time.
#pragma once

#include "paddle/function/product/plan/Program.h"

namespace paddle::contract {

/// Up to this many operands, the order has the fewest multiplications.
constexpr size_t kMaxOptimalOperands = 12;

/// Operands are numbered from 0, and each merge's result takes the next number.
struct Merge {
  size_t left;
  size_t right;
  /// The indices that the result keeps.
  uint64_t mask;
};

std::vector<Merge> contractionOrder(const Step& step);

}  // namespace paddle::contract
