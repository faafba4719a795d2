// Casts, and the operations on truths, integers and real numbers.
#include <cmath>

#include "paddle/function/map/plan/Coder.h"
#include "paddle/math/base/Bits.h"

namespace paddle::map {
namespace {

Real narrowed(ValueType type, Real a) {
  if (type == workingTypeOf(type) || type == VALUE_TYPE_BOOL || type == VALUE_TYPE_UINT64) return a;
  return a.coder->add({Op::kNarrow, workingTypeOf(type), {a.at}, type});
}

Value cast(ValueType to, ValueType from, const Value& value) {
  Real a = value.re;
  if (from == VALUE_TYPE_UINT64 && !isIntegerType(to))
    a = realOfUint64(sizeOfValuType(to) == 2 ? VALUE_TYPE_DOUBLE : workingTypeOf(to), a);
  if (to == VALUE_TYPE_UINT64 && !isIntegerType(from)) return {uint64OfReal(a)};
  if (to == VALUE_TYPE_BOOL) return {isComplexType(from) ? (a != 0) | (value.im != 0) : a != 0};
  const ValueType working = workingTypeOf(to);
  if (isComplexType(to)) {
    const Real re = castTo(working, a);
    return {re, isComplexType(from) ? castTo(working, value.im) : re.constant(0)};
  }
  // A way through float32 would round twice.
  const bool isToHalf = working == VALUE_TYPE_FLOAT && to != working;
  const bool isWide = isToHalf && a.type() != working && sizeOfValuType(from) >= 4;
  return {narrowed(to, castTo(isWide ? VALUE_TYPE_DOUBLE : working, a))};
}

// The quotient rounds down, so the remainder has the divisor's sign. The steps are Python's.
Real divideDown(Op op, Real a, Real b) {
  const Real rest = apply(Op::kFmod, a, b);
  const Real borrows = (rest != 0) & ((rest < 0) != (b < 0));
  const Real remainder = where(borrows, rest + b, rest);
  if (isIntegerType(a.type()))
    return op == Op::kRemainder ? remainder : where(borrows, a / b + -1, a / b);
  if (op == Op::kRemainder) return where(rest == 0, apply(Op::kCopysign, rest, b), remainder);
  const Real near = (a - rest) / b;
  const Real quotient = where(borrows, near + -1, near);
  const Real below = apply(Op::kFloor, quotient);
  const Real whole = where(quotient - below > 0.5, below + 1, below);
  return where(b == 0, a / b, where(quotient == 0, apply(Op::kCopysign, quotient, a / b), whole));
}

// A count that is negative, or as large as the width, shifts every bit out.
Real shift(Op op, Real a, Real b) {
  const int width = 8 * sizeOfValuType(a.type());
  const Real inRange = (b > -1) & (b < width);
  if (op == Op::kShiftLeft) return where(inRange, apply(op, a, b), a.constant(0));
  return apply(op, a, where(inRange, b, b.constant(width - 1)));
}

// Those whose results are values of the operands' type already, or truths.
std::optional<Real> exactly(Op op, ValueType type, Real a, Real b, Real c) {
  const bool isWhole = isIntegerType(type);
  const auto truth = [&](double value) { return (a == a).constant(value); };
  switch (op) {
    case Op::kPositive:
    case Op::kReal:
    case Op::kConj:
      return a;
    case Op::kImag:
      return a.constant(0);
    case Op::kFloor:
    case Op::kCeil:
    case Op::kTrunc:
    case Op::kRint:
      return isWhole ? a : apply(op, a);
    case Op::kSign:
      return where(a > 0, a.constant(1),
                   where(a < 0, a.constant(-1), where(a == 0, a.constant(0), a)));
    case Op::kClip:
      return apply(Op::kMinimum, apply(Op::kMaximum, a, b), c);
    case Op::kWhere:
      return where(a, b, c);
    case Op::kGreater:
      return b < a;
    case Op::kGreaterEqual:
      return b <= a;
    case Op::kIsNan:
      return a != a;
    case Op::kIsInf:
      return isWhole ? truth(0) : apply(Op::kAbs, a) == INFINITY;
    case Op::kIsFinite:
      return isWhole ? truth(1) : apply(Op::kAbs, a) < INFINITY;
    default:
      if (isComparison(op) || op == Op::kMinimum || op == Op::kMaximum) return apply(op, a, b);
      return std::nullopt;
  }
}

Real unrounded(const Node& node, Real a, Real b) {
  const bool isBool = node.type == VALUE_TYPE_BOOL;
  switch (node.op) {
    case Op::kAdd:
      return isBool ? a | b : a + b;
    case Op::kInvert:
      return apply(Op::kXor, a, a.constant(isBool ? 1 : -1));
    case Op::kSquare:
    case Op::kAbs2:
      return a * a;
    case Op::kAngle:
      return apply(Op::kAtan2, a.constant(0), a);
    case Op::kFloorDivide:
    case Op::kRemainder:
      return divideDown(node.op, a, b);
    case Op::kShiftLeft:
    case Op::kShiftRight:
      return shift(node.op, a, b);
    case Op::kWholePower: {
      if (node.detail == 0) return a.constant(1);
      const Real power = wholePower(a, std::abs(node.detail), std::multiplies());
      return node.detail < 0 ? a.constant(1) / power : power;
    }
    default:
      return node.args.size() == 1 ? apply(node.op, a) : apply(node.op, a, b);
  }
}

}  // namespace

ValueType Real::type() const { return coder->code()[at].type; }

Real Real::constant(double value) const {
  Instruction instruction{Op::kConstant, type()};
  instruction.constant = value;
  return coder->add(instruction);
}

Real Coder::add(const Instruction& instruction) {
  const auto& [op, type, args, narrow, source, part, constant] = instruction;
  const auto [found, isNew] =
      known_.emplace(std::tuple(op, type, args, narrow, source, part, constant), code_.size());
  if (isNew) code_.push_back(instruction);
  return {this, found->second};
}

Value Coder::addParts(Instruction leaf, ValueType type) {
  leaf.type = workingTypeOf(type);
  leaf.narrow = type;
  const Real re = add(leaf);
  leaf.part = 1;
  return {re, isComplexType(type) ? add(leaf) : Real()};
}

Real castTo(ValueType working, Real a) {
  return a.type() == working ? a : a.coder->add({Op::kCast, working, {a.at}});
}

Real apply(Op op, Real a) { return a.coder->add({op, a.type(), {a.at}}); }

Real apply(Op op, Real a, Real b) {
  return a.coder->add({op, isComparison(op) ? VALUE_TYPE_INT32 : a.type(), {a.at, b.at}});
}

Real where(Real condition, Real a, Real b) {
  return a.coder->add({Op::kWhere, a.type(), {condition.at, a.at, b.at}});
}

Value lower(const Node& node, ValueType from, const std::vector<Value>& args) {
  if (node.op == Op::kStretch) return args[0];
  if (node.op == Op::kCast) return cast(node.type, from, args[0]);
  if (node.op == Op::kComplex) return {args[0].re, args[1].re};
  if (isComplexType(from)) return lowerComplex(node, args);
  const Real a = args[0].re;
  const Real b = args[args.size() > 1 ? 1 : 0].re;
  if (from == VALUE_TYPE_UINT64) {
    if (const std::optional<Real> value = lowerUint64(node.op, a, b, args.back().re))
      return {*value};
  }
  if (const std::optional<Real> value = exactly(node.op, from, a, b, args.back().re))
    return {*value};
  return {narrowed(node.type, unrounded(node, a, b))};
}

int64_t bitsOf(const Instruction& instruction, const Numbers& numbers) {
  long double value = instruction.constant;
  if (instruction.op == Op::kNumber) {
    const Number& number = *numbers[instruction.source];
    value = instruction.part == 0 ? number.real : number.imag;
    if (instruction.narrow == VALUE_TYPE_BOOL) value = number.value() != 0.0 ? 1 : 0;
    if (instruction.narrow == VALUE_TYPE_UINT64 && value >= 0x1p63L) value -= 0x1p64L;
    if (instruction.narrow == VALUE_TYPE_FLOAT16) value = float16(static_cast<double>(value));
    if (instruction.narrow == VALUE_TYPE_BFLOAT16) value = bfloat16(static_cast<double>(value));
  }
  return visitTypeAmong<int32_t, int64_t, float, double>(instruction.type, [&](auto zero) {
    using Bits = std::conditional_t<sizeof(zero) == 4, uint32_t, int64_t>;
    return int64_t{sameBits<Bits>(static_cast<decltype(zero)>(value))};
  });
}

}  // namespace paddle::map
