#pragma once

#include <cstddef>
#include <vector>

namespace paddle {

/// What an `if` tests: an expression in unsigned integers of any width, in postfix order.
struct Condition {
  struct Op {
    enum Kind {
      kBits,
      kNumber,
      // Of one operand.
      kNot,
      kInvert,
      kResize,
      // Of two.
      kOr,
      kAnd,
      kBitOr,
      kBitXor,
      kBitAnd,
      kEqual,
      kUnequal,
      kLess,
      kAtMost,
      kGreater,
      kAtLeast,
      kShiftLeft,
      kShiftRight,
      kAdd,
      kSubtract,
    };

    Kind kind = kBits;
    /// The classical bits that kBits reads. kResize gives its operand `size` bits.
    size_t first = 0;
    size_t size = 0;
    /// Lowest bit first.
    std::vector<bool> number;
  };

  std::vector<Op> ops;

  bool holds(const std::vector<bool>& bits) const;
};

}  // namespace paddle
