// The conditions of a program's branches.
#pragma once

#include <cstddef>
#include <vector>

namespace paddle {

/// What an `if` tests: an expression in unsigned integers of any width, in postfix order.
struct Condition {
  /// One operation of the expression.
  struct Op {
    /// Those from kNot on take one operand, and those from kOr on take two.
    enum Kind {
      kBits,        ///< The classical bits from `first` on, as a number of `size` bits.
      kNumber,      ///< The constant `number`.
      kNot,         ///< !x.
      kInvert,      ///< ~x.
      kResize,      ///< x, cut or extended to `size` bits.
      kOr,          ///< x || y.
      kAnd,         ///< x && y.
      kBitOr,       ///< x | y.
      kBitXor,      ///< x ^ y.
      kBitAnd,      ///< x & y.
      kEqual,       ///< x == y.
      kUnequal,     ///< x != y.
      kLess,        ///< x < y.
      kAtMost,      ///< x <= y.
      kGreater,     ///< x > y.
      kAtLeast,     ///< x >= y.
      kShiftLeft,   ///< x << y, in the width of x.
      kShiftRight,  ///< x >> y.
      kAdd,         ///< x + y, which wraps around.
      kSubtract,    ///< x - y, which wraps around.
    };

    /// What the operation does.
    Kind kind = kBits;
    /// The lowest classical bit that kBits reads.
    size_t first = 0;
    /// The width of the result of kBits or kResize.
    size_t size = 0;
    /// The constant of kNumber, lowest bit first.
    std::vector<bool> number;
  };

  /// The expression, with each operation after its operands.
  std::vector<Op> ops;

  /// Whether its value is not 0, for these values of all the program's classical bits.
  bool holds(const std::vector<bool>& bits) const;
};

}  // namespace paddle
