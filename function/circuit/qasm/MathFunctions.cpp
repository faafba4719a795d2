#include <complex>

#include "paddle/function/circuit/FormulaEvaluation.h"
#include "paddle/function/circuit/qasm/Value.h"
#include "paddle/math/base/Fail.h"

namespace paddle::qasm {
namespace {

using Op = FormulaOp;

std::optional<AngleOp::Kind> realFunctionNamed(std::string_view name, int version) {
  struct Entry {
    std::string_view name;
    AngleOp::Kind kind;
    int since;
  };
  constexpr Entry kFunctions[] = {
      {"sin", AngleOp::kSin, 2},     {"cos", AngleOp::kCos, 2},     {"tan", AngleOp::kTan, 2},
      {"exp", AngleOp::kExp, 2},     {"ln", AngleOp::kLog, 2},      {"sqrt", AngleOp::kSqrt, 2},
      {"asin", AngleOp::kAsin, 2},   {"acos", AngleOp::kAcos, 2},   {"atan", AngleOp::kAtan, 2},
      {"arcsin", AngleOp::kAsin, 3}, {"arccos", AngleOp::kAcos, 3}, {"arctan", AngleOp::kAtan, 3},
      {"log", AngleOp::kLog, 3},     {"abs", AngleOp::kAbs, 3},     {"sign", AngleOp::kSign, 3}};
  for (const Entry& entry : kFunctions) {
    if (entry.name == name && version >= entry.since) return entry.kind;
  }
  return std::nullopt;
}

Value applyReal(AngleOp::Kind kind, const Value& x) {
  if (x.type.kind == Type::kComplex && x.type.dims.empty()) {
    if (!x.isConstant() || (kind != AngleOp::kExp && kind != AngleOp::kSqrt))
      fail("of a complex number, only exp and sqrt of a constant are supported");
    const std::complex z(realOf(x.part(0).number()), realOf(x.part(1).number()));
    const std::complex<double> result = kind == AngleOp::kExp ? std::exp(z) : std::sqrt(z);
    return Value::pair(Type::kComplex, Formula::real(result.real()), Formula::real(result.imag()));
  }
  const Value real = toReal(x);
  if (const std::optional<Angle> angle = real.angle())
    return Value::real(Angle::apply(kind, *angle));
  return {real.type, real.bits.then({Op::kRealFunction, 64, kind})};
}

Value floorOf(const Value& x) {
  return {{Type::kReal, 64}, toReal(x).formula().then({Op::kFloor, 64})};
}

Value rotated(const Value& x, const Value& distance, bool left) {
  if (!x.type.isInteger()) fail("a rotation does not take the type {}", x.type.name());
  const Value width = Value::integer(static_cast<int64_t>(x.type.width));
  const Value rest = applyBinary("%", {width.type, wordOf(distance)}, width);
  const Value by = applyBinary("%", applyBinary("+", rest, width), width);
  const Value other = applyBinary("-", width, by);
  const auto size = static_cast<uint32_t>(x.type.width);
  return {x.type, x.bits.then({Op::kShiftLeft, size}, (left ? by : other).bits)
                      .then({Op::kBitOr, size},
                            x.bits.then({Op::kShiftRight, size}, (left ? other : by).bits))};
}

Value sizeOf(const std::vector<Value>& arguments) {
  if (arguments.empty() || arguments.size() > 2 || arguments[0].type.dims.empty() ||
      !(arguments.size() == 1 || arguments[1].isConstant()))
    fail("sizeof takes an array, and perhaps a constant for its dimension");
  const std::vector<size_t>& dims = arguments[0].type.dims;
  const uint64_t dimension = arguments.size() == 2 ? wordOf(arguments[1]).number() : 0;
  if (dimension >= dims.size()) fail("the array has only {} dimensions", dims.size());
  return Value::integer(static_cast<int64_t>(dims[dimension]));
}

}  // namespace

std::optional<Value> constantNamed(std::string_view name, int version) {
  if (name == "pi") return Value::real(M_PI);
  if (version != 3) return std::nullopt;
  if (name == "π") return Value::real(M_PI);
  if (name == "tau" || name == "τ") return Value::real(2 * M_PI);
  if (name == "euler" || name == "ℇ") return Value::real(M_E);
  if (name == "true" || name == "false") return Value::boolean(Formula(name == "true" ? 1 : 0));
  return std::nullopt;
}

std::optional<Value> applyFunction(std::string_view name, const std::vector<Value>& arguments,
                                   int version) {
  const auto of = [&](size_t count) -> const Value& {
    if (arguments.size() != count)
      fail("{} takes {} arguments, but got {}", name, count, arguments.size());
    return arguments[0];
  };
  if (const auto kind = realFunctionNamed(name, version)) return applyReal(*kind, of(1));
  if (version != 3) return std::nullopt;
  if (name == "sizeof") return sizeOf(arguments);
  if (name == "floor") return floorOf(of(1));
  if (name == "ceiling") return applyUnary("-", floorOf(applyUnary("-", toReal(of(1)))));
  if (name == "real" || name == "imag") {
    return Value{{Type::kReal, 64},
                 convert(of(1), {Type::kComplex, 128}).part(name == "real" ? 0 : 1)};
  }
  // Qiskit writes it of angles.
  if (name == "conj") return toReal(of(1));
  if (name == "popcount") {
    if (!of(1).type.isInteger()) fail("popcount does not take the type {}", of(1).type.name());
    return Value{{Type::kInt, 64}, of(1).bits.then({Op::kCountOnes, 64})};
  }
  if (name != "mod" && name != "pow" && name != "rotl" && name != "rotr") return std::nullopt;
  const Value& x = of(2);
  if (name[0] == 'r') return rotated(x, arguments[1], name == "rotl");
  return applyBinary(name == "mod" ? "%" : "**", x, arguments[1]);
}

}  // namespace paddle::qasm
