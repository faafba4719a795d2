#include <algorithm>

#include "paddle/function/circuit/FormulaEvaluation.h"
#include "paddle/function/circuit/qasm/Reader.h"
#include "paddle/math/base/Fail.h"

namespace paddle::qasm {
namespace {

using E = Expression;

// Whether evaluating it may write instructions, which a false && must then skip.
bool hasEffects(const Expression& expression) {
  if (expression.kind == E::kCall || expression.kind == E::kMeasure) return true;
  if (expression.kind == E::kIndex && expression.items.back().kind != E::kLiteral) return true;
  return std::any_of(expression.items.begin(), expression.items.end(), [](const Expression& item) {
    return item.joiner.isOneOf({"/", "%"}) || hasEffects(item);
  });
}

Value withUnit(const Value& number, const Token& unit) {
  const Formula zero = Formula::real(0);
  const Formula real = toReal(number).bits;
  if (unit.text == "im") return Value::pair(Type::kComplex, zero, real);
  if (unit.text == "dt") return Value::pair(Type::kDuration, zero, real);
  const double perSecond = unit.text == "s"    ? 1
                           : unit.text == "ms" ? 1e3
                           : unit.text == "ns" ? 1e9
                                               : 1e6;
  return Value::pair(Type::kDuration, Formula::real(realOf(real.number()) / perSecond), zero);
}

}  // namespace

Value Reader::evaluate(const Expression& expression) {
  // In a gate's body, the call has the place that tells the user most.
  if (gateBodies_ > 0 && expression.kind != E::kName) return evaluateHere(expression);
  return expression.token.locate([&] { return evaluateHere(expression); });
}

Value Reader::evaluateHere(const Expression& expression) {
  const Token& token = expression.token;
  const std::vector<Expression>& items = expression.items;
  switch (expression.kind) {
    case E::kLiteral: {
      if (token.kind == Token::kHardwareQubit) return physicalQubit(token);
      Value value = Value::ofLiteral(token);
      return inAngle_ && dialect_.version != 3 ? toReal(value) : std::move(value);
    }
    case E::kUnit:
      return withUnit(evaluate(items[0]), token);
    case E::kName:
    case E::kIndex: {
      Symbol symbol = resolve(expression);
      if (auto* value = std::get_if<Value>(&symbol)) return std::move(*value);
      return memory_.load(std::get<Reference>(symbol));
    }
    case E::kUnary:
      return applyUnary(token.text, evaluate(items[0]));
    case E::kChain:
      return evaluateChain(expression);
    case E::kPower: {
      const Value base = heldAcross(evaluate(items[0]), items[1]);
      return applyBinary("**", base, evaluate(items[1]));
    }
    case E::kCall:
      return evaluateCall(expression);
    case E::kCast: {
      const Type type = typeOf(items[0]);
      const Setting plain(inAngle_, inAngle_ && !type.isInteger());
      const Value operand = evaluate(items[1]);
      // Programs count with int[1](bit), and mean 0 or 1.
      const bool counts = type.kind == Type::kInt && type.width == 1 && operand.type.width == 1;
      Value value = convert(operand, counts ? Type{Type::kInt, 64} : type);
      value.wraps = type.kind == Type::kUint;
      return value;
    }
    case E::kMeasure:
      return measure(expression, nullptr);
    case E::kUnknownDuration:
      return Value::pair(Type::kDuration, Formula::real(NAN), Formula::real(NAN));
    default:
      fail("a value is needed here");
  }
}

Value Reader::heldAcross(Value value, const Expression& later) {
  const auto calls = [&](const auto& self, const Expression& part) -> bool {
    return (part.kind == E::kCall && defs_.count(part.token.text) > 0) ||
           std::any_of(part.items.begin(), part.items.end(),
                       [&](const Expression& item) { return self(self, item); });
  };
  if (!value.bits.isConstant() && calls(calls, later)) value.bits = memory_.freeze(value.bits);
  return value;
}

Value Reader::evaluateChain(const Expression& chain) {
  if (chain.items.back().joiner.text == "++") {
    Symbol symbol = concatenate(chain);
    if (auto* value = std::get_if<Value>(&symbol)) return std::move(*value);
    return memory_.load(std::get<Reference>(symbol));
  }
  Value left = evaluate(chain.items[0]);
  for (auto item = chain.items.begin() + 1; item != chain.items.end(); ++item) {
    const Token& sign = item->joiner;
    left = heldAcross(std::move(left), *item);
    left = sign.isOneOf({"&&", "||"}) ? shortCircuit(left, *item)
                                      : combine(sign, sign.text, left, evaluate(*item));
  }
  return left;
}

Value Reader::shortCircuit(const Value& left, const Expression& right) {
  const bool isAnd = right.joiner.text == "&&";
  const Formula first = truthOf(left);
  if (first.isConstant())
    return Value::boolean(first.holds() == isAnd ? truthOf(evaluate(right)) : first);
  if (!hasEffects(right)) return applyBinary(right.joiner.text, left, evaluate(right));
  Statement whole{Statement::kExpression, right.joiner};
  whole.items.push_back(right);
  settleFor(whole);
  const Reference result = newVariable({Type::kBool, 1});
  memory_.store(result, Value::boolean(first));
  const Formula stored = memory_.load(result).bits;
  const size_t skip = out_.jumpUnless(isAnd ? stored : stored.then({FormulaOp::kNot, 1}));
  const Setting inside(branches_, branches_ + 1);
  memory_.store(result, Value::boolean(truthOf(evaluate(right))));
  out_.land(skip);
  return Value::boolean(stored);
}

Value Reader::combine(const Token& sign, std::string_view text, const Value& x, const Value& y) {
  if ((text != "/" && text != "%") || !(y.type.isInteger() || y.type.kind == Type::kAngle))
    return applyBinary(text, x, y);
  if (y.isConstant() && !y.bits.holds()) fail("division by zero");
  if (!y.isConstant()) out_.require(y.bits, sign.place() + ": division by zero");
  // The specification truncates, but exporters that write 1/2 in an angle mean a half.
  if (inAngle_ && text == "/" && x.type.isInteger() && y.type.isInteger() && x.type.width <= 64) {
    const Value rest = applyBinary("%", x, y);
    if (!rest.isConstant()) {
      out_.require(applyUnary("!", rest).bits,
                   sign.place() +
                       ": an integer division in an angle has a remainder; cast an "
                       "operand to float, or the quotient to int");
    } else if (rest.bits.holds()) {
      const auto numberOf = [](const Value& z) { return static_cast<int64_t>(wordOf(z).number()); };
      sign.refuse(fmt::format(
          "the integer division {0}/{1} has a remainder; write {0}.0/{1} for the fraction, or {2} "
          "for its whole part",
          numberOf(x), numberOf(y), numberOf(x) / numberOf(y)));
    }
  }
  return applyBinary(text, x, y);
}

Value Reader::evaluateCall(const Expression& call) {
  const Token& name = call.token;
  if (const auto def = defs_.find(name.text); def != defs_.end()) {
    std::vector<const Expression*> arguments;
    arguments.reserve(call.items.size());
    for (const Expression& item : call.items) arguments.push_back(&item);
    return this->call(name, def->second, arguments);
  }
  std::vector<Value> arguments;
  arguments.reserve(call.items.size());
  for (const Expression& item : call.items) arguments.push_back(heldAcross(evaluate(item), call));
  std::optional<Value> result = applyFunction(name.text, arguments, dialect_.version);
  if (!result) name.refuse("the function " + name.shown() + " is not defined");
  return std::move(*result);
}

Value Reader::evaluateAs(const Expression& expression, const Type& type) {
  if (expression.kind != E::kList) {
    const Value value = evaluate(expression);
    // Quantinuum's registers are integers, whatever their widths.
    const bool resizes = dialect_.version != 3 && value.type.kind == Type::kBits;
    return expression.token.locate([&] {
      return convert(resizes ? convert(value, {Type::kUint, type.width}) : value, type);
    });
  }
  if (type.dims.empty() || type.dims[0] != expression.items.size()) {
    expression.token.refuse(
        fmt::format("a list of {} values is no {}", expression.items.size(), type.name()));
  }
  Type element = type;
  element.dims.erase(element.dims.begin());
  std::vector<Formula> parts;
  parts.reserve(expression.items.size());
  for (const Expression& item : expression.items)
    parts.push_back(heldAcross(evaluateAs(item, element), expression).formula());
  return {type, join(parts)};
}

Angle Reader::angleOf(const Expression& expression) {
  const Setting inside(inAngle_, true);
  const Value real = toReal(evaluate(expression));
  if (std::optional<Angle> angle = real.angle()) return std::move(*angle);
  if (gateBodies_ > 0) fail("in a gate's body, an angle may only be arithmetic on its parameters");
  return out_.computeAngle(real.bits);
}

int64_t Reader::constantOf(const Expression& expression, const char* what) {
  const Setting plain(inAngle_, false);
  const Value value = evaluate(expression);
  if (!value.type.isInteger() || !value.isConstant())
    expression.token.refuse(fmt::format("{} must be an integer that is known in advance", what));
  if (value.literal && value.type.kind == Type::kUint) return INT64_MAX;
  return static_cast<int64_t>(wordOf(value).number());
}

Type Reader::typeOf(const Expression& expression) {
  constexpr size_t kMaxBits = size_t{1} << 24;
  const Token& word = expression.token;
  const std::vector<Expression>& items = expression.items;
  const auto sizeOf = [&](const Expression& size, int64_t least) {
    const int64_t value = constantOf(size, "a size");
    if (value < least) size.token.refuse(fmt::format("a size cannot be {}", value));
    return static_cast<size_t>(value);
  };
  if (word.isOneOf({"complex"})) return {Type::kComplex, 128};
  if (word.isOneOf({"duration", "stretch"})) return {Type::kDuration, 128};
  if (word.text == "bool") return {Type::kBool, 1};
  const bool sized = !items.empty();
  if (word.isOneOf({"qubit", "qreg"}))
    return {Type::kQubits, sized ? sizeOf(items[0], 0) : 1, sized};
  Type type;
  if (word.text == "array") {
    if (items.size() < 2) word.refuse("an array needs a type and a size");
    type = typeOf(items[0]);
    if (type.kind == Type::kQubits || !type.dims.empty() || type.width == 0)
      word.refuse("there is no array of " + type.name());
    for (size_t at = 1; at < items.size() && type.bits() <= kMaxBits; ++at)
      type.dims.push_back(std::min(sizeOf(items[at], 1), kMaxBits + 1));
  } else if (word.isOneOf({"bit", "creg"})) {
    type = {Type::kBits, sized ? sizeOf(items[0], 0) : 1, sized};
  } else {
    const size_t width = sized ? sizeOf(items[0], 1) : 64;
    if (word.isOneOf({"float", "angle"}) && width > 64)
      word.refuse(fmt::format("{}[{}] is not supported; the widest has 64 bits", word.text, width));
    if (word.text == "float") return {Type::kReal, 64, false, width <= 32};
    type = {word.text == "int"    ? Type::kInt
            : word.text == "uint" ? Type::kUint
                                  : Type::kAngle,
            width};
  }
  if (type.bits() > kMaxBits)
    word.refuse(fmt::format("a variable passes the limit of {} bits", kMaxBits));
  return type;
}

void Reader::assign(const Statement& statement) {
  const Token& sign = statement.word;
  const Expression& source = statement.items[1];
  const Symbol symbol = resolve(statement.items[0]);
  const auto* target = std::get_if<Reference>(&symbol);
  if (target == nullptr || !target->writable) {
    const Expression* name = statement.items.data();
    while (name->kind == E::kIndex) name = name->items.data();
    const bool isQuantum = target == nullptr && std::get<Value>(symbol).qubits;
    name->token.refuse(name->token.shown() +
                       (isQuantum ? " is quantum, but classical bits are needed here"
                                  : " cannot be changed here"));
  }
  if (!sign.isOneOf({"=", "->"})) {
    const Value right = evaluate(source);
    const std::string_view operation = sign.text.substr(0, sign.text.size() - 1);
    memory_.store(*target,
                  convert(combine(sign, operation, memory_.load(*target), right), target->type));
  } else if (source.kind == E::kMeasure) {
    measure(source, target);
  } else {
    memory_.store(*target, evaluateAs(source, target->type));
  }
}

}  // namespace paddle::qasm
