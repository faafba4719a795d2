// The classical side of a program: a shot's memory of bits, and expressions in them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "paddle/function/circuit/Angle.h"

namespace paddle {

/// A string of bits, 64 to a word, with the lowest first. A shot's classical memory is one.
using BitWords = std::vector<uint64_t>;

/// One operation of a Formula. A value is an unsigned number of `size` bits, to which the result is
/// cut. A real number is the 64 bits of a double.
struct FormulaOp {
  /// Those from kLoad on take one operand x, and those from kJoin on take x and y. Those from
  /// kMultiply on, and from kToReal to kRealFunction, take at most 64 bits.
  enum Kind : uint32_t {
    kNumber,         ///< The constant `value`.
    kParameter,      ///< The real value of the program's parameter `value`.
    kBits,           ///< The memory's bits from `value` on.
    kLoad,           ///< Those from `value + x` on, or 0 if they end past `value + span`.
    kNot,            ///< !x.
    kInvert,         ///< ~x.
    kResize,         ///< x.
    kExtendSign,     ///< x, read as a signed number of `value` bits.
    kCountOnes,      ///< How many bits of x are 1.
    kToReal,         ///< x as a real number. It is signed if `value` is 1.
    kToInteger,      ///< The real x without its fraction, modulo 2^64.
    kToSingle,       ///< The real x, rounded to single precision.
    kFloor,          ///< The real x, rounded down.
    kRealFunction,   ///< The AngleOp::Kind `value` of the real x.
    kJoin,           ///< The `value` bits of x, and above them y.
    kOr,             ///< x || y.
    kAnd,            ///< x && y.
    kBitOr,          ///< x | y.
    kBitXor,         ///< x ^ y.
    kBitAnd,         ///< x & y.
    kEqual,          ///< x == y.
    kLess,           ///< x < y.
    kShiftLeft,      ///< x << y.
    kShiftRight,     ///< x >> y.
    kAdd,            ///< x + y.
    kSubtract,       ///< x - y.
    kMultiply,       ///< x * y.
    kDivide,         ///< x / y, or 0 if y is. Both are signed, of 64 bits, if `value` is 1.
    kModulo,         ///< x % y, likewise.
    kPower,          ///< x to the power y.
    kRealOperation,  ///< The AngleOp::Kind `value` of the real x and y.
    kRealModulo,     ///< The remainder of the real x / y, with the sign of x.
    kRealLess,       ///< x < y for real numbers.
    kRealEqual,      ///< x == y for real numbers.
  };

  Kind kind = kNumber;  ///< What the operation does.
  uint32_t size = 0;    ///< The width of its result.
  uint64_t value = 0;   ///< As its kind says.
  uint64_t span = 0;    ///< For kLoad, the length of the array that it reads.
};

/// An expression in a shot's classical bits. What does not depend on them is worked out at once.
class Formula {
 public:
  /// A constant of `size` bits, to which it is cut.
  ///@{
  explicit Formula(uint64_t number = 0, size_t size = 1);
  Formula(const BitWords& number, size_t size);
  ///@}
  /// A real constant.
  static Formula real(double number);
  /// The real value of an angle, which may depend on the program's parameters.
  static Formula of(const Angle& angle);
  /// The memory's bits from `first` on.
  static Formula bits(size_t first, size_t size);
  /// From operations in postfix order. Throws if they are no expression.
  static Formula fromOps(const std::vector<FormulaOp>& ops);

  /// An operation on this formula, or on it and `y`.
  ///@{
  Formula then(FormulaOp op) const;
  Formula then(FormulaOp op, const Formula& y) const;
  ///@}

  /// The width of its value.
  size_t size() const { return ops_.back().size; }
  /// Whether it reads neither memory nor parameters.
  bool isConstant() const { return constant_; }
  /// Whether no value on the way has more than 64 bits, and at most 32 wait at once.
  bool isNarrow() const;
  /// Each operation after its operands.
  const std::vector<FormulaOp>& ops() const { return ops_; }

  /// The same with values for the parameters, which `evaluate` cannot read.
  Formula withParameters(const std::vector<double>& values) const;
  /// Its value for this memory.
  BitWords evaluate(const BitWords& memory = {}) const;
  /// The lowest 64 bits of that.
  uint64_t number(const BitWords& memory = {}) const;
  /// Whether its value is not 0.
  bool holds(const BitWords& memory = {}) const;

 private:
  std::vector<FormulaOp> ops_;
  bool constant_ = true;
  bool wide_ = false;
  int depth_ = 1;
};

}  // namespace paddle
