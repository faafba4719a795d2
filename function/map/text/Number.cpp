#include "paddle/function/map/text/Number.h"

#include <algorithm>
#include <cfloat>
#include <charconv>
#include <cmath>

#include "paddle/math/base/Fail.h"

namespace paddle::map {
namespace {

Number truth(bool value) { return {Kind::kBool, value ? 1.0L : 0.0L}; }
Number realNumber(double value) { return {Kind::kReal, value}; }
Number complexNumber(complex128 value) { return {Kind::kComplex, value.real(), value.imag()}; }

Number checkedInteger(long double value) {
  if (!(std::abs(value) <= DBL_MAX)) fail("an integer is too large for any type");
  return {Kind::kInteger, value};
}

// Removes a number from the front of `text`.
template <class T>
std::optional<T> take(std::string_view& text) {
  const size_t skipped = text.size() > 1 && text[0] == '+' && text[1] != '-' ? 1 : 0;
  T value = 0;
  const auto [end, error] = std::from_chars(text.begin() + skipped, text.end(), value);
  if (error != std::errc()) return std::nullopt;
  text.remove_prefix(end - text.begin());
  return value;
}

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(' ')));
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

template <class T>
T remainderOf(T a, T b) {
  const T rest = std::fmod(a, b);
  return rest == 0 ? std::copysign(rest, b) : (rest < 0) != (b < 0) ? rest + b : rest;
}

// Those that real numbers and integers share.
template <class T>
T arithmetic(Op op, T a, T b) {
  switch (op) {
    case Op::kAdd:
      return a + b;
    case Op::kSubtract:
      return a - b;
    case Op::kMultiply:
      return a * b;
    case Op::kNegative:
      return -a;
    case Op::kPower:
      return std::pow(a, b);
    case Op::kDivide:
      return a / b;
    default:
      if constexpr (!kIsComplex<T>) {
        if (op == Op::kRemainder) return remainderOf(a, b);
        if (op == Op::kFloorDivide) return std::round((a - remainderOf(a, b)) / b);
      }
      return a;
  }
}

long double onBits(Op op, const Number& a, const Number& b) {
  if (std::max(std::abs(a.real), std::abs(b.real)) >= 0x1p64L)
    fail("an operation on bits needs integers below 2^64");
  const auto x = static_cast<__int128_t>(a.real);
  const auto y = static_cast<__int128_t>(b.real);
  if (op == Op::kInvert) return ~x;
  if (op <= Op::kXor) return op == Op::kAnd ? x & y : op == Op::kOr ? x | y : x ^ y;
  if (y < 0) fail("a shift is by the negative number {}", y);
  return op == Op::kShiftRight
             ? x >> std::min<__int128_t>(y, 64)
             : std::ldexp(a.real, static_cast<int>(std::min<__int128_t>(y, 20000)));
}

bool compare(Op op, const Number& a, const Number& b) {
  const bool equal = a.real == b.real && a.imag == b.imag;
  if (op == Op::kEqual || op == Op::kNotEqual) return equal == (op == Op::kEqual);
  if (equal) return op == Op::kLessEqual || op == Op::kGreaterEqual;
  return op <= Op::kLessEqual ? a.real < b.real : a.real > b.real;
}

}  // namespace

bool Number::fits(ValueType type) const {
  if (type == VALUE_TYPE_BOOL) return real == 0 || real == 1;
  const long double count = 2.0L * (uint64_t{1} << (8 * sizeOfValuType(type) - 1));
  const long double least = isUnsignedType(type) ? 0 : -count / 2;
  return real >= least && real < least + count;
}

std::optional<Number> readNumber(std::string_view text) {
  if (text == "true" || text == "True") return truth(true);
  if (text == "false" || text == "False") return truth(false);
  if (text.find_first_not_of("+-0123456789") == std::string_view::npos) {
    const std::optional<long double> whole = take<long double>(text);
    if (!whole || !text.empty()) return std::nullopt;
    return Number{Kind::kInteger, *whole + 0};
  }
  const auto isUnit = [&] { return text == "j" || text == "i"; };
  const std::optional<double> first = take<double>(text);
  if (!first) return std::nullopt;
  if (text.empty()) return realNumber(*first);
  if (isUnit()) return complexNumber({0, *first});
  if (text[0] != '+' && text[0] != '-') return std::nullopt;
  const std::optional<double> second = take<double>(text);
  if (!second || !isUnit()) return std::nullopt;
  return complexNumber({*first, *second});
}

std::map<std::string, Number> readNumbers(const std::string& text) {
  std::map<std::string, Number> numbers;
  for (std::string_view rest = text; !trimmed(rest).empty();) {
    const std::string_view item = rest.substr(0, rest.find(','));
    rest.remove_prefix(std::min(rest.size(), item.size() + 1));
    const size_t equals = item.find('=');
    const std::optional<Number> number = equals == std::string_view::npos
                                             ? std::nullopt
                                             : readNumber(trimmed(item.substr(equals + 1)));
    if (!number) fail("the key numbers must be like \"a=0.5, n=3\", but has {:?}", item);
    const std::string name(trimmed(item.substr(0, equals)));
    if (!numbers.emplace(name, *number).second) fail("the key numbers has {:?} twice", name);
  }
  return numbers;
}

Number applyOperator(const Operation& operation, const Number& a, const Number& b) {
  const Op op = operation.op;
  const Kind kind = std::max(a.kind, b.kind);
  if (kind > operation.most)
    fail("{} does not take {} numbers", operation.name, kind == Kind::kReal ? "real" : "complex");
  if (isComparison(op)) return truth(compare(op, a, b));
  if (op == Op::kInvert && kind == Kind::kBool) return truth(a.real == 0);
  if (operation.most == Kind::kInteger)
    return op <= Op::kXor ? Number{kind, onBits(op, a, b)} : checkedInteger(onBits(op, a, b));

  const bool divides = op == Op::kDivide || op == Op::kFloorDivide || op == Op::kRemainder;
  if ((divides && b.value() == 0.0) || (op == Op::kPower && a.value() == 0.0 && b.real < 0))
    fail("a number is divided by zero");
  const bool isWhole = b.imag == 0 && b.real == std::floor(b.real);
  if (op == Op::kPower && kind == Kind::kComplex && isWhole && std::abs(b.real) <= 100) {
    complex128 power = 1;
    for (int i = 0; i < std::abs(b.real); ++i) power *= a.value();
    return complexNumber(b.real < 0 ? 1.0 / power : power);
  }
  if (kind == Kind::kComplex || (op == Op::kPower && a.real < 0 && !isWhole))
    return complexNumber(arithmetic(op, a.value(), b.value()));
  if (kind == Kind::kReal || op == Op::kDivide || (op == Op::kPower && b.real < 0))
    return realNumber(arithmetic(op, a.value().real(), b.value().real()));
  // A product of rounded integers is as good as a real number, but a difference is not.
  const bool needsDigits = divides || op == Op::kAdd || op == Op::kSubtract;
  if (needsDigits && std::max(std::abs(a.real), std::abs(b.real)) > 0x1p64L)
    fail("{} needs integers of at most 2^64; write a real number, such as 1e30", operation.name);
  // Adding 0 drops the sign of a zero, which an integer does not have.
  return checkedInteger(arithmetic(op, a.real, b.real) + 0);
}

}  // namespace paddle::map
