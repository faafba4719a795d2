#include "paddle/function/circuit/qasm/Expression.h"

#include <charconv>
#include <optional>

#include "paddle/function/circuit/AngleEvaluation.h"
#include "paddle/math/Fail.h"
#include "paddle/math/LockFree.h"

namespace paddle::qasm {
namespace {

std::optional<AngleOp::Kind> functionNamed(std::string_view word, int version) {
  const auto& functions = lasting([] {
    return std::unordered_map<std::string_view, AngleOp::Kind>{
        {"sin", AngleOp::kSin},     {"cos", AngleOp::kCos},     {"tan", AngleOp::kTan},
        {"exp", AngleOp::kExp},     {"ln", AngleOp::kLog},      {"sqrt", AngleOp::kSqrt},
        {"asin", AngleOp::kAsin},   {"acos", AngleOp::kAcos},   {"atan", AngleOp::kAtan},
        {"arcsin", AngleOp::kAsin}, {"arccos", AngleOp::kAcos}, {"arctan", AngleOp::kAtan},
        {"log", AngleOp::kLog},     {"abs", AngleOp::kAbs},     {"sign", AngleOp::kSign}};
  });
  const auto found = functions.find(word);
  const bool onlyIn3 = word == "log" || word == "abs" || word == "sign" || word.size() == 6;
  if (found == functions.end() || (onlyIn3 && version != 3)) return std::nullopt;
  return found->second;
}

std::optional<double> constantNamed(std::string_view word, int version) {
  if (word == "pi") return M_PI;
  if (version != 3) return std::nullopt;
  if (word == "π") return M_PI;
  if (word == "tau" || word == "τ") return 2 * M_PI;
  if (word == "euler" || word == "ℇ") return M_E;
  return std::nullopt;
}

// Each parse function returns whether its value is an integer of OpenQASM 3, which is then the one
// number at the end of the output.
class ExpressionParser {
 public:
  ExpressionParser(Lexer& lexer, const Scope& scope) : lexer_(lexer), scope_(scope) {}

  Expression parse() {
    sum();
    return std::move(out_);
  }

 private:
  bool sum() {
    bool integer = product();
    while (lexer_.peek().text == "+" || lexer_.peek().text == "-") {
      const Token sign = lexer_.take();
      integer =
          emit(sign, sign.text == "+" ? AngleOp::kAdd : AngleOp::kSubtract, product() && integer);
    }
    return integer;
  }

  bool product() {
    bool integer = signedPower();
    while (lexer_.peek().text == "*" || lexer_.peek().text == "/") {
      const Token sign = lexer_.take();
      integer = emit(sign, sign.text == "*" ? AngleOp::kMultiply : AngleOp::kDivide,
                     signedPower() && integer);
    }
    return integer;
  }

  bool signedPower() {
    const Token first = lexer_.peek();
    if (++depth_ > kMaxNesting) {
      first.refuse("the expression nests more than " + std::to_string(kMaxNesting) + " deep");
    }
    const bool integer = lexer_.accept("-")   ? emit(first, AngleOp::kNegate, signedPower())
                         : lexer_.accept("+") ? signedPower()
                                              : power();
    --depth_;
    return integer;
  }

  bool power() {
    const bool integer = atom();
    const Token sign = lexer_.peek();
    if (sign.text != "^" && sign.text != "**") return integer;
    if (!lexer_.accept(lexer_.version() == 3 ? "**" : "^")) {
      sign.refuse("a power is written ^ in OpenQASM 2, and ** in OpenQASM 3");
    }
    return emit(sign, AngleOp::kPower, signedPower() && integer);
  }

  bool atom() {
    if (lexer_.accept("(")) return closed(sum());
    if (lexer_.peek().kind == Token::kName) return named(lexer_.take());
    if (lexer_.peek().kind != Token::kReal && lexer_.peek().kind != Token::kInteger) {
      lexer_.refuseNext("a number or an expression");
    }
    const Token token = lexer_.take();
    long double wide = 0;
    double value = 0;
    const char* end = token.text.data() + token.text.size();
    // A number too small for double is 0, and the wider type tells it from one too large.
    if (std::from_chars(token.text.data(), end, value).ec != std::errc() &&
        (std::from_chars(token.text.data(), end, wide).ec != std::errc() || wide > 1)) {
      token.refuse("the number " + token.shown() + " is out of range");
    }
    out_.push_back({AngleOp::kNumber, 0, value});
    return token.kind == Token::kInteger && lexer_.version() == 3;
  }

  bool named(const Token& name) {
    const bool isCall = lexer_.peek().text == "(";
    if (const auto found = scope_.find(name.text); found != scope_.end() && !isCall) {
      out_.push_back({AngleOp::kParameter, found->second});
    } else if (const auto constant = constantNamed(name.text, lexer_.version())) {
      out_.push_back({AngleOp::kNumber, 0, *constant});
    } else if (const auto function = functionNamed(name.text, lexer_.version())) {
      lexer_.expect("(");
      closed(sum());
      out_.push_back({*function});
    } else if (name.text == "conj" && lexer_.version() == 3 && lexer_.accept("(")) {
      closed(sum());  // every angle is real
    } else {
      name.refuse(name.shown() + " is not a parameter, a constant or a function");
    }
    return false;
  }

  bool closed(bool integer) {
    lexer_.expect(")");
    return integer;
  }

  bool emit(const Token& sign, AngleOp::Kind kind, bool integer) {
    if (!integer) {
      out_.push_back({kind});
      return false;
    }
    const double last = out_.back().number;
    if (kind == AngleOp::kDivide && last == 0) sign.refuse("division by zero");
    if (kind >= AngleOp::kAdd) out_.pop_back();
    double& value = out_.back().number;
    // The specification truncates, but exporters that write 1/2 mean a half.
    if (kind == AngleOp::kDivide && std::fmod(value, last) != 0) {
      sign.refuse(fmt::format(
          "the integer division {0}/{1} has a remainder; write {0}.0/{1} for the fraction, or {2} "
          "for its whole part",
          value, last, std::trunc(value / last) + 0.0));
    }
    value = applyAngleOp(kind, value, last);
    return value == std::trunc(value);
  }

  Lexer& lexer_;
  const Scope& scope_;
  Expression out_;
  int depth_ = 0;
};

}  // namespace

Expression parseExpression(Lexer& lexer, const Scope& scope) {
  return ExpressionParser(lexer, scope).parse();
}

Angle evaluate(const Expression& expression, const std::vector<Angle>& values) {
  std::vector<Angle> stack;
  for (const AngleOp& op : expression) {
    if (op.kind <= AngleOp::kParameter) {
      if (!std::isfinite(op.number)) throw Exception("the expression is not a finite number");
      stack.push_back(op.kind == AngleOp::kNumber ? op.number : values[op.parameter]);
    } else if (op.kind < AngleOp::kAdd) {
      stack.back() = Angle::apply(op.kind, std::move(stack.back()));
    } else {
      stack.end()[-2] = Angle::apply(op.kind, std::move(stack.end()[-2]), stack.back());
      stack.pop_back();
    }
  }
  return std::move(stack.back());
}

bool isMathWord(std::string_view word, int version) {
  // In version 3, Qiskit lets a parameter or a register have the name of a function.
  return constantNamed(word, version) || (version != 3 && functionNamed(word, version));
}

}  // namespace paddle::qasm
