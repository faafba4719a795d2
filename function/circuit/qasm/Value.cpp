#include "paddle/function/circuit/qasm/Value.h"

#include <algorithm>
#include <charconv>

#include "paddle/function/circuit/FormulaEvaluation.h"
#include "paddle/math/base/Fail.h"

namespace paddle::qasm {
namespace {

using Op = FormulaOp;

constexpr size_t kMaxLiteralBits = 100000;

Formula resized(const Formula& bits, size_t size) {
  return bits.then({Op::kResize, static_cast<uint32_t>(size)});
}

Formula realOp(AngleOp::Kind kind, const Formula& x, const Formula& y) {
  return x.then({Op::kRealOperation, 64, kind}, y);
}

std::string withoutSeparators(std::string_view text) {
  std::string digits(text);
  digits.erase(std::remove(digits.begin(), digits.end(), '_'), digits.end());
  return digits;
}

double realLiteral(const std::string& digits) {
  long double wide = 0;
  double value = 0;
  const char* end = digits.data() + digits.size();
  // A number too small for double is 0, and the wider type tells it from one too large.
  if (std::from_chars(digits.data(), end, value).ec != std::errc() &&
      (std::from_chars(digits.data(), end, wide).ec != std::errc() || wide > 1)) {
    fail("the number {:?} is out of range", digits.substr(0, 40));
  }
  return value;
}

BitWords wordsOfDigits(std::string_view digits, unsigned base) {
  if (digits.empty()) fail("the number has no digit");
  if (digits.size() > kMaxLiteralBits)
    fail("the number is wider than the limit of {} classical bits", kMaxLiteralBits);
  BitWords words{0};
  for (const char& digit : digits) {
    uint64_t carry = 0;
    if (std::from_chars(&digit, &digit + 1, carry, static_cast<int>(base)).ec != std::errc())
      fail("{:?} is no digit in base {}", digit, base);
    for (uint64_t& word : words) {
      const __uint128_t product = static_cast<__uint128_t>(word) * base + carry;
      word = static_cast<uint64_t>(product);
      carry = static_cast<uint64_t>(product >> 64);
    }
    if (carry != 0) words.push_back(carry);
  }
  return words;
}

// An angle of n bits counts turns of 2 pi / 2^n.
Formula angleFrom(const Value& value, size_t width) {
  const Type& from = value.type;
  if (from.kind == Type::kBits && from.whole && from.width == width) return value.bits;
  const auto size = static_cast<uint32_t>(width);
  if (from.kind == Type::kAngle && from.width <= width)
    return value.bits.then({Op::kShiftLeft, size}, Formula(width - from.width, 64));
  if (from.kind == Type::kAngle) {
    const size_t dropped = from.width - width;
    const Formula half(uint64_t{1} << (dropped - 1), 64);
    return slice(value.bits.then({Op::kAdd, 64}, half), Formula(dropped, 64), width);
  }
  const Formula turns = realOp(AngleOp::kDivide, toReal(value).formula(), Formula::real(2 * M_PI));
  const Formula steps =
      realOp(AngleOp::kMultiply, turns, Formula::real(std::ldexp(1, static_cast<int>(width))));
  return realOp(AngleOp::kAdd, steps, Formula::real(0.5))
      .then({Op::kFloor, 64})
      .then({Op::kToInteger, size});
}

std::optional<Formula> integerFrom(const Value& value, const Type& type) {
  const auto size = static_cast<uint32_t>(type.width);
  const Type& from = value.type;
  if (from.kind == Type::kReal && type.kind != Type::kBits)
    return value.formula().then({Op::kToInteger, 64}).then({Op::kExtendSign, size, 64});
  if (type.kind == Type::kBits && (from.kind == Type::kAngle || from.kind == Type::kBits))
    return from.width == type.width ? std::optional(value.bits) : std::nullopt;
  if (from.kind == Type::kInt) return value.bits.then({Op::kExtendSign, size, from.width});
  return from.isInteger() ? std::optional(resized(value.bits, size)) : std::nullopt;
}

}  // namespace

size_t Type::bits() const {
  size_t total = width;
  for (const size_t extent : dims) total *= extent;
  return total;
}

std::string Type::name() const {
  constexpr const char* kNames[] = {"void",  "bool",  "bit",     "int",      "uint",
                                    "angle", "float", "complex", "duration", "qubit"};
  std::string text = kNames[kind];
  if (whole || (kind >= kInt && kind <= kAngle)) text += fmt::format("[{}]", width);
  for (const size_t extent : dims) text += fmt::format(", {}", extent);
  return dims.empty() ? text : "array[" + text + "]";
}

Value Value::real(const Angle& angle) {
  if (angle.isNumber()) return {{Type::kReal, 64}, Formula::real(angle.number())};
  return {{Type::kReal, 64}, Formula(), angle};
}

Value Value::pair(Type::Kind kind, const Formula& first, const Formula& second) {
  return {{kind, 128}, join({first, second})};
}

Value Value::ofQubits(std::vector<size_t> qubits, bool whole) {
  Value value{{Type::kQubits, qubits.size(), whole}};
  auto choices = std::make_shared<QubitChoices>(1);
  choices->front().qubits = std::move(qubits);
  value.qubits = std::move(choices);
  return value;
}

Value Value::ofLiteral(const Token& token) {
  const std::string digits = withoutSeparators(token.text);
  if (token.kind == Token::kReal) return real(realLiteral(digits));
  if (token.kind == Token::kString) {
    const size_t width = digits.size() - 2;
    return {{Type::kBits, width, true}, Formula(wordsOfDigits(digits.substr(1, width), 2), width)};
  }
  const char prefix = static_cast<char>(digits[1] | 0x20);
  const unsigned base = prefix == 'x' ? 16 : prefix == 'b' ? 2 : prefix == 'o' ? 8 : 10;
  const BitWords words = wordsOfDigits(std::string_view(digits).substr(base == 10 ? 0 : 2), base);
  const bool fits = words.size() == 1 && words[0] >> 63 == 0;
  const size_t width = fits ? 64 : 64 * words.size() - __builtin_clzll(words.back());
  Value value{{fits ? Type::kInt : Type::kUint, width}, Formula(words, width)};
  value.literal = true;
  return value;
}

std::optional<Angle> Value::angle() const {
  return isConstant() ? Angle(realOf(bits.number())) : symbolic;
}

// A pair's formula ends in a join, unless it comes from memory. Its halves are kept apart, so that
// a constant one is seen to be, and formulas do not double at each step.
Formula Value::part(int which) const {
  const std::vector<Op>& ops = bits.ops();
  if (ops.back().kind != Op::kJoin || ops.back().value != 64)
    return slice(bits, Formula(which == 0 ? 0 : 64, 64), 64);
  auto middle = ops.end() - 1;
  for (int missing = 1; missing > 0;) {
    const Op::Kind kind = (--middle)->kind;
    missing += kind >= Op::kJoin ? 1 : kind >= Op::kLoad ? 0 : -1;
  }
  return which == 0 ? Formula::fromOps({ops.begin(), middle})
                    : Formula::fromOps({middle, ops.end() - 1});
}

Formula slice(const Formula& bits, const Formula& first, size_t size) {
  if (first.isConstant() && !first.holds()) return resized(bits, size);
  return bits.then({Op::kShiftRight, static_cast<uint32_t>(size)}, first);
}

Formula join(const std::vector<Formula>& parts) {
  const auto range = [&](const auto& self, size_t first, size_t count) -> Formula {
    if (count <= 1) return count == 1 ? parts[first] : Formula(0, 0);
    const Formula low = self(self, first, count / 2);
    const Formula high = self(self, first + count / 2, count - count / 2);
    return low.then({Op::kJoin, static_cast<uint32_t>(low.size() + high.size()), low.size()}, high);
  };
  return range(range, 0, parts.size());
}

Value toReal(const Value& value) {
  const Type& type = value.type;
  if (type.kind == Type::kReal && type.dims.empty()) return value;
  if (type.kind == Type::kAngle && type.dims.empty()) {
    const double step = std::ldexp(2 * M_PI, -static_cast<int>(type.width));
    return {{Type::kReal, 64},
            realOp(AngleOp::kMultiply, value.bits.then({Op::kToReal, 64}), Formula::real(step))};
  }
  if (!type.isInteger()) fail("a real number is needed, but this is of the type {}", type.name());
  if (type.width > 64 && value.literal) {
    const BitWords words = value.bits.evaluate();
    double sum = 0;
    for (auto word = words.rbegin(); word != words.rend(); ++word)
      sum = std::ldexp(sum, 64) + static_cast<double>(*word);
    if (!std::isfinite(sum)) fail("the number is out of range");
    return Value::real(sum);
  }
  return {{Type::kReal, 64},
          wordOf(value).then({Op::kToReal, 64, type.kind == Type::kInt ? 1U : 0U})};
}

Formula truthOf(const Value& value) {
  const Type& type = value.type;
  if (type.kind == Type::kReal && type.dims.empty())
    return value.formula().then({Op::kRealEqual, 1}, Formula::real(0)).then({Op::kNot, 1});
  if (!type.isInteger() && (type.kind != Type::kAngle || !type.dims.empty()))
    fail("a value of the type {} is neither true nor false", type.name());
  return type.width == 1 ? value.bits : value.bits.then({Op::kNot, 1}).then({Op::kNot, 1});
}

Formula wordOf(const Value& value) {
  const Type& type = value.type;
  if (!type.isInteger()) fail("an integer is needed, but this is of the type {}", type.name());
  if (type.width > 64)
    fail("this arithmetic takes at most 64 bits, but a value has {}", type.width);
  if (type.kind != Type::kInt || type.width == 64) return resized(value.bits, 64);
  return value.bits.then({Op::kExtendSign, 64, type.width});
}

Value convert(const Value& value, const Type& type) {
  const Type& from = value.type;
  std::optional<Formula> bits;
  if (!type.dims.empty() || !from.dims.empty()) {
    if (from.kind == type.kind && from.width == type.width && from.dims == type.dims)
      bits = value.bits;
  } else if (type.kind == Type::kReal) {
    Value real = toReal(value);
    if (type.single && !real.symbolic) real.bits = real.bits.then({Op::kToSingle, 64});
    return real;
  } else if (type.kind == Type::kBool || (type.kind == Type::kBits && !type.whole && !from.whole)) {
    bits = truthOf(value);
  } else if (type.kind == Type::kAngle) {
    bits = angleFrom(value, type.width);
  } else if (type.isInteger()) {
    bits = integerFrom(value, type);
  } else if (from.kind == type.kind && type.kind != Type::kQubits) {
    bits = value.bits;
  } else if (type.kind == Type::kComplex) {
    bits = join({toReal(value).formula(), Formula::real(0)});
  }
  if (!bits) fail("a value of the type {} cannot become one of {}", from.name(), type.name());
  return {type, std::move(*bits)};
}

}  // namespace paddle::qasm
