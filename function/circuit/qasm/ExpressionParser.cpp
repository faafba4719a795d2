#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "paddle/function/circuit/qasm/Syntax.h"

namespace paddle::qasm {
namespace {

// How tightly a binary operator binds, or -1.
int strengthOf(const Token& token) {
  constexpr std::pair<std::string_view, int> kOperators[] = {
      {"++", 0}, {"||", 1}, {"&&", 2}, {"|", 3},  {"^", 4},  {"&", 5},  {"==", 6},
      {"!=", 6}, {"<", 7},  {"<=", 7}, {">", 7},  {">=", 7}, {"<<", 8}, {">>", 8},
      {"+", 9},  {"-", 9},  {"*", 10}, {"/", 10}, {"%", 10}};
  if (token.kind != Token::kSymbol) return -1;
  for (const auto& [text, strength] : kOperators) {
    if (token.text[0] == text[0] && token.text == text) return strength;
  }
  return -1;
}

Expression around(Expression::Kind kind, const Token& token, Expression first) {
  Expression whole{kind, token};
  whole.items.reserve(2);
  whole.items.push_back(std::move(first));
  return whole;
}

}  // namespace

Parser::Nested::Nested(Parser& parser) : depth_(parser.depth_) {
  if (++depth_ > kMaxNesting)
    parser.lexer_.peek().refuse(fmt::format("this nests more than {} deep", kMaxNesting));
}

bool Parser::startsType() const {
  return dialect_.version == 3 &&
         lexer_.peek().isOneOf({"qubit", "bit", "bool", "int", "uint", "float", "angle", "complex",
                                "duration", "stretch", "array"});
}

Expression Parser::expression(int least) {
  Expression left = unary();
  bool chained = false;
  for (int strength = 0; (strength = strengthOf(lexer_.peek())) >= least;) {
    const Token joiner = lexer_.take();
    if (!std::exchange(chained, true)) left = around(Expression::kChain, joiner, std::move(left));
    left.items.push_back(expression(strength + 1));
    left.items.back().joiner = joiner;
  }
  return left;
}

Expression Parser::angle() {
  inAngle_ = true;
  Expression result = expression();
  inAngle_ = false;
  return result;
}

Expression Parser::unary() {
  const Nested nested(*this);
  if (lexer_.accept("+")) return unary();
  if (lexer_.peek().isOneOf({"-", "!", "~"})) {
    const Token sign = lexer_.take();
    return around(Expression::kUnary, sign, unary());
  }
  Expression base = indexed(atom());
  const Token sign = lexer_.peek();
  if (sign.text != "**" && (sign.text != "^" || !inAngle_)) return base;
  if (inAngle_ && sign.text != (dialect_.version == 3 ? "**" : "^"))
    sign.refuse("a power is written ^ in OpenQASM 2, and ** in OpenQASM 3");
  lexer_.take();
  Expression power = around(Expression::kPower, sign, std::move(base));
  power.items.push_back(unary());
  return power;
}

Expression Parser::atom() {
  const Token token = lexer_.peek();
  if (token.text == "(") return enclosed("(", ")");
  if (lexer_.accept("{") || lexer_.accept("[")) {
    Expression items{Expression::kList, token};
    list(token.text == "{" ? "}" : "]", [&] { items.items.push_back(expression()); });
    return items;
  }
  if (startsType()) {
    Expression cast = around(Expression::kCast, token, type());
    cast.items.push_back(enclosed("(", ")"));
    return cast;
  }
  if (token.kind == Token::kEnd || token.kind == Token::kSymbol)
    lexer_.refuseNext("a number or an expression");
  lexer_.take();
  if (token.kind != Token::kName) {
    if (!lexer_.peek().isOneOf({"im", "dt", "ns", "us", "µs", "μs", "ms", "s"}))
      return {Expression::kLiteral, token};
    return around(Expression::kUnit, lexer_.take(), {Expression::kLiteral, token});
  }
  if (token.text == "measure") return around(Expression::kMeasure, token, operand());
  if (!lexer_.accept("(")) return {Expression::kName, token};
  if (token.text == "durationof") {
    block();
    lexer_.expect(")");
    return {Expression::kUnknownDuration, token};
  }
  Expression call{Expression::kCall, token};
  list(")", [&] { call.items.push_back(expression()); });
  return call;
}

Expression Parser::indexed(Expression base) {
  if (lexer_.peek().text != "[") return base;
  const Nested nested(*this);
  const bool outer = std::exchange(inAngle_, false);
  Expression index = around(Expression::kIndex, lexer_.take(), std::move(base));
  list("]", [&] { index.items.push_back(rangeOrExpression()); });
  if (index.items.size() == 1) index.token.refuse("an index is missing");
  inAngle_ = outer;
  return indexed(std::move(index));
}

Expression Parser::operand() {
  if (lexer_.peek().kind == Token::kHardwareQubit && dialect_.version == 3)
    return {Expression::kLiteral, lexer_.take()};
  return indexed({Expression::kName, lexer_.expect(Token::kName, "a qubit or a classical bit")});
}

Expression Parser::rangeOrExpression() {
  const auto part = [&] {
    return lexer_.peek().isOneOf({":", "]", ","}) ? Expression() : expression();
  };
  Expression first = lexer_.peek().text == ":" ? Expression() : expression();
  if (lexer_.peek().text != ":") return first;
  Expression range = around(Expression::kRange, lexer_.take(), std::move(first));
  range.items.push_back(part());
  if (lexer_.accept(":")) {
    range.items.push_back(part());
  } else {
    range.items.emplace(range.items.begin() + 1);
  }
  return range;
}

Expression Parser::type() {
  const Nested nested(*this);
  if (!startsType()) lexer_.refuseNext("a type");
  Expression result{Expression::kType, lexer_.take()};
  if (!lexer_.accept("[")) return result;
  if (!result.token.isOneOf({"array", "complex"})) {
    result.items.push_back(expression());
    lexer_.expect("]");
    return result;
  }
  result.items.push_back(type());
  while (lexer_.accept(",")) {
    // A subroutine's array may state only its rank, as "#dim = 2".
    const Token first = lexer_.peek();
    if (lexer_.accept("#")) {
      lexer_.expect("dim");
      lexer_.expect("=");
    }
    result.items.push_back(expression());
    result.items.back().joiner = first;
  }
  lexer_.expect("]");
  return result;
}

Expression Parser::enclosed(std::string_view opening, std::string_view closing) {
  lexer_.expect(opening);
  Expression inner = expression();
  lexer_.expect(closing);
  return inner;
}

}  // namespace paddle::qasm
