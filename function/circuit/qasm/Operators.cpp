#include <algorithm>
#include <complex>

#include "paddle/function/circuit/FormulaEvaluation.h"
#include "paddle/function/circuit/qasm/Value.h"
#include "paddle/math/base/Fail.h"

namespace paddle::qasm {
namespace {

using Op = FormulaOp;
using Sign = std::string_view;

bool isOneOf(Sign sign, std::initializer_list<Sign> signs) {
  return std::find(signs.begin(), signs.end(), sign) != signs.end();
}

bool compares(Sign sign) { return isOneOf(sign, {"==", "!=", "<", "<=", ">", ">="}); }

[[noreturn]] void refuse(Sign sign, const Value& x, const Value& y) {
  fail("{} does not take the types {} and {}", sign, x.type.name(), y.type.name());
}

Value compare(Sign sign, const Formula& x, const Formula& y, bool real) {
  const Op equal{real ? Op::kRealEqual : Op::kEqual, 1};
  const Op less{real ? Op::kRealLess : Op::kLess, 1};
  const Formula holds = sign == "==" || sign == "!="  ? x.then(equal, y)
                        : sign == "<" || sign == ">=" ? x.then(less, y)
                                                      : y.then(less, x);
  return Value::boolean(isOneOf(sign, {"!=", "<=", ">="}) ? holds.then({Op::kNot, 1}) : holds);
}

Value onReals(Sign sign, const Value& x, const Value& y) {
  if (compares(sign)) return compare(sign, x.formula(), y.formula(), true);
  if (sign == "%") return {{Type::kReal, 64}, x.formula().then({Op::kRealModulo, 64}, y.formula())};
  if (!isOneOf(sign, {"+", "-", "*", "/", "**"})) refuse(sign, x, y);
  const AngleOp::Kind kind = sign == "+"   ? AngleOp::kAdd
                             : sign == "-" ? AngleOp::kSubtract
                             : sign == "*" ? AngleOp::kMultiply
                             : sign == "/" ? AngleOp::kDivide
                                           : AngleOp::kPower;
  std::optional<Angle> first = x.angle();
  const std::optional<Angle> second = y.angle();
  if (first && second) return Value::real(Angle::apply(kind, std::move(*first), *second));
  return {{Type::kReal, 64}, x.formula().then({Op::kRealOperation, 64, kind}, y.formula())};
}

// Plain arithmetic, in which a duration that is not known stays NaN.
Formula calculate(const Formula& x, AngleOp::Kind kind, const Formula& y) {
  return x.then({Op::kRealOperation, 64, kind}, y);
}

Value partByPart(Type::Kind type, AngleOp::Kind kind, const Value& x, const Formula& first,
                 const Formula& second) {
  return Value::pair(type, calculate(x.part(0), kind, first), calculate(x.part(1), kind, second));
}

Value onComplex(Sign sign, const Value& x, const Value& y) {
  if (sign == "+" || sign == "-") {
    return partByPart(Type::kComplex, sign == "+" ? AngleOp::kAdd : AngleOp::kSubtract, x,
                      y.part(0), y.part(1));
  }
  const auto dot = [](const Value& a, const Value& b, int turn, AngleOp::Kind kind) {
    return calculate(calculate(a.part(turn), AngleOp::kMultiply, b.part(0)), kind,
                     calculate(a.part(1 - turn), AngleOp::kMultiply, b.part(1)));
  };
  if (sign == "*")
    return Value::pair(Type::kComplex, dot(x, y, 0, AngleOp::kSubtract),
                       dot(x, y, 1, AngleOp::kAdd));
  if (sign == "/") {
    const Formula norm = dot(y, y, 0, AngleOp::kAdd);
    const Value product =
        Value::pair(Type::kComplex, dot(x, y, 0, AngleOp::kAdd), dot(x, y, 1, AngleOp::kSubtract));
    return partByPart(Type::kComplex, AngleOp::kDivide, product, norm, norm);
  }
  if (sign == "==" || sign == "!=") {
    const Formula first = compare(sign, x.part(0), y.part(0), true).bits;
    return Value::boolean(first.then({sign == "==" ? Op::kAnd : Op::kOr, 1},
                                     compare(sign, x.part(1), y.part(1), true).bits));
  }
  if (sign != "**") refuse(sign, x, y);
  if (!x.isConstant() || !y.isConstant()) fail("a complex power needs constants");
  const auto numberOf = [](const Value& z) {
    return std::complex(realOf(z.part(0).number()), realOf(z.part(1).number()));
  };
  const std::complex<double> power = std::pow(numberOf(x), numberOf(y));
  return Value::pair(Type::kComplex, Formula::real(power.real()), Formula::real(power.imag()));
}

Value onDurations(Sign sign, const Value& x, const Value& y) {
  if (x.type.kind != y.type.kind) {
    if (sign == "*" && y.type.kind == Type::kDuration) return onDurations(sign, y, x);
    if (!isOneOf(sign, {"*", "/"}) || y.type.kind == Type::kDuration) refuse(sign, x, y);
    // The unit that a duration lacks stays known to be 0.
    const auto scaled = [&](const Formula& part) {
      if (part.isConstant() && !part.holds()) return part;
      return calculate(part, sign == "*" ? AngleOp::kMultiply : AngleOp::kDivide,
                       toReal(y).formula());
    };
    return Value::pair(Type::kDuration, scaled(x.part(0)), scaled(x.part(1)));
  }
  if (sign == "+" || sign == "-") {
    return partByPart(Type::kDuration, sign == "+" ? AngleOp::kAdd : AngleOp::kSubtract, x,
                      y.part(0), y.part(1));
  }
  if (sign != "/" && !compares(sign)) refuse(sign, x, y);
  for (const int unit : {0, 1}) {
    const auto lacksOther = [&](const Value& time) {
      const Formula other = time.part(1 - unit);
      return other.isConstant() && realOf(other.number()) == 0;
    };
    if (lacksOther(x) && lacksOther(y))
      return onReals(sign, {{Type::kReal, 64}, x.part(unit)}, {{Type::kReal, 64}, y.part(unit)});
  }
  fail("{} needs durations that are known, and both in seconds or both in dt", sign);
}

Op::Kind integerOp(Sign sign) {
  constexpr std::pair<Sign, Op::Kind> kKinds[] = {
      {"+", Op::kAdd},    {"-", Op::kSubtract},   {"*", Op::kMultiply},   {"/", Op::kDivide},
      {"%", Op::kModulo}, {"**", Op::kPower},     {"&", Op::kBitAnd},     {"|", Op::kBitOr},
      {"^", Op::kBitXor}, {"<<", Op::kShiftLeft}, {">>", Op::kShiftRight}};
  for (const auto& [text, kind] : kKinds) {
    if (sign == text) return kind;
  }
  fail("{} does not take integers", sign);
}

Value onAngles(Sign sign, const Value& x, const Value& y) {
  if (sign == "*" && x.type.kind != Type::kAngle) return onAngles(sign, y, x);
  const bool both = x.type.kind == y.type.kind;
  const Type& first = x.type.kind == Type::kAngle ? x.type : y.type;
  const Type type = both && y.type.width > x.type.width ? y.type : first;
  const auto size = static_cast<uint32_t>(type.width);
  if (compares(sign)) return compare(sign, convert(x, type).bits, convert(y, type).bits, false);
  if (isOneOf(sign, {"+", "-", "&", "|", "^"}) || (both && sign == "/")) {
    return {{sign == "/" ? Type::kUint : Type::kAngle, type.width},
            convert(x, type).bits.then({integerOp(sign), size}, convert(y, type).bits)};
  }
  if (y.type.isInteger() && isOneOf(sign, {"*", "/", "<<", ">>"}))
    return {type, x.bits.then({integerOp(sign), size}, wordOf(y))};
  return onReals(sign, toReal(x), toReal(y));
}

int64_t signedValue(const Value& constant) {
  return static_cast<int64_t>(wordOf(constant).number());
}

// A literal takes the width of the other operand, or more if it needs that.
size_t widthBeside(const Value& x, const Value& other) {
  if (!x.literal || x.type.width > 64) return x.type.width;
  const uint64_t number = x.bits.number();
  const bool negative = x.type.kind == Type::kInt && number >> 63 != 0;
  const uint64_t size = negative ? ~number : number;
  return std::max<size_t>(other.type.width, size == 0 ? 1 : 64 - __builtin_clzll(size));
}

bool wraps(const Value& x) { return x.wraps || (x.type.kind == Type::kBits && x.type.whole); }

// Whether the operation works on the operands' own bits, and not on signed numbers of 64.
bool keepsWidth(Sign sign, const Value& x, const Value& y) {
  if (x.type.width > 64 || y.type.width > 64) return true;
  if (x.literal && y.literal) return false;
  const auto isUnsigned = [](const Value& z) { return z.literal || z.type.kind != Type::kInt; };
  const bool isEquality = sign == "==" || sign == "!=";
  // Programs test int[2](c) == 2, and mean the bits.
  if (isEquality && (x.literal || y.literal) && signedValue(x.literal ? x : y) >= 0)
    return widthBeside(x, y) == widthBeside(y, x);
  if (!isUnsigned(x) || !isUnsigned(y)) return false;
  if (isOneOf(sign, {"&", "|", "^"})) return true;
  if (x.literal || y.literal)
    return (compares(sign) || sign == "+" || sign == "-") && wraps(x.literal ? y : x);
  // Single bits are counted, as in C.
  const auto isSized = [](const Value& z) { return z.type.whole || z.type.kind == Type::kUint; };
  return compares(sign) || (isOneOf(sign, {"+", "-", "*"}) && (isSized(x) || isSized(y)));
}

Value shift(Sign sign, const Value& x, const Value& y) {
  const auto size = static_cast<uint32_t>(x.type.width);
  const Op op{integerOp(sign), size};
  Value result = x;
  result.literal = x.literal && y.literal;
  result.bits = x.bits.then(op, y.bits);
  if (x.type.kind == Type::kInt && sign == ">>" && size > 0) {
    const Formula fill = slice(x.bits, Formula(size - 1, 64), 1).then({Op::kExtendSign, size, 1});
    result.bits =
        x.bits.then({Op::kBitXor, size}, fill).then(op, y.bits).then({Op::kBitXor, size}, fill);
  }
  return result;
}

// Whether constants give what no integer of 64 bits holds.
bool leavesIntegers(Sign sign, const Value& x, const Value& y) {
  if (sign == "**" && y.isConstant() && y.type.kind == Type::kInt && signedValue(y) < 0)
    return true;
  if (!x.literal || !y.literal || !isOneOf(sign, {"+", "-", "*", "/", "**"})) return false;
  if (x.type.kind != Type::kInt || y.type.kind != Type::kInt) return true;
  if (sign == "/") return false;
  return std::abs(realOf(onReals(sign, toReal(x), toReal(y)).bits.number())) >= 0x1p63;
}

Value onIntegers(Sign sign, const Value& x, const Value& y) {
  if (sign == "<<" || sign == ">>") return shift(sign, x, y);
  if (leavesIntegers(sign, x, y)) return onReals(sign, toReal(x), toReal(y));
  if (keepsWidth(sign, x, y)) {
    const Type plain{Type::kUint, std::max(widthBeside(x, y), widthBeside(y, x))};
    const Formula first = convert(x, plain).bits;
    const Formula second = convert(y, plain).bits;
    if (compares(sign)) return compare(sign, first, second, false);
    Value result = x.literal || (!y.literal && y.type.width > x.type.width) ? y : x;
    if (result.type.width != plain.width) result.type = plain;
    result.bits = first.then({integerOp(sign), static_cast<uint32_t>(plain.width)}, second);
    result.wraps = wraps(x) || wraps(y);
    result.literal = false;
    return result;
  }
  const auto isFull = [](const Value& z) {
    return z.type.kind != Type::kInt && z.type.width == 64;
  };
  const bool isSigned = !isFull(x) && !isFull(y);
  if (compares(sign)) {
    const Formula top(isSigned ? uint64_t{1} << 63 : 0, 64);
    return compare(sign, wordOf(x).then({Op::kBitXor, 64}, top),
                   wordOf(y).then({Op::kBitXor, 64}, top), false);
  }
  Value result{{isSigned ? Type::kInt : Type::kUint, 64},
               wordOf(x).then({integerOp(sign), 64, isSigned ? 1U : 0U}, wordOf(y))};
  result.literal = x.literal && y.literal;
  return result;
}

}  // namespace

Value applyUnary(Sign sign, const Value& x) {
  if (sign == "!") return Value::boolean(truthOf(x).then({Op::kNot, 1}));
  const bool isAngle = x.type.kind == Type::kAngle && x.type.dims.empty();
  if (sign == "~") {
    if (!x.type.isInteger() && !isAngle) fail("~ does not take the type {}", x.type.name());
    Value result = x;
    result.bits = x.bits.then({Op::kInvert, static_cast<uint32_t>(x.type.width)});
    return result;
  }
  if (x.symbolic) return Value::real(-*x.symbolic);
  Value minusOne = Value::integer(-1);
  minusOne.literal = true;
  return applyBinary("*", minusOne, x);
}

Value applyBinary(Sign sign, const Value& x, const Value& y) {
  if (sign == "&&" || sign == "||")
    return Value::boolean(truthOf(x).then({sign == "&&" ? Op::kAnd : Op::kOr, 1}, truthOf(y)));
  const auto either = [&](Type::Kind kind) { return x.type.kind == kind || y.type.kind == kind; };
  if (!x.type.dims.empty() || !y.type.dims.empty() || either(Type::kVoid) || either(Type::kQubits))
    refuse(sign, x, y);
  if (either(Type::kDuration)) return onDurations(sign, x, y);
  if (either(Type::kComplex)) {
    const Type type{Type::kComplex, 128};
    return onComplex(sign, convert(x, type), convert(y, type));
  }
  if (either(Type::kAngle)) return onAngles(sign, x, y);
  if (either(Type::kReal)) return onReals(sign, toReal(x), toReal(y));
  return onIntegers(sign, x, y);
}

}  // namespace paddle::qasm
