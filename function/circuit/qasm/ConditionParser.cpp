#include "paddle/function/circuit/qasm/ConditionParser.h"

#include <fmt/format.h>

#include <map>

#include "paddle/function/circuit/qasm/Operands.h"
#include "paddle/math/LockFree.h"

namespace paddle::qasm {
namespace {

using Op = Condition::Op;

// Lowest first.
std::vector<bool> bitsOfDecimal(const Token& token) {
  if (token.text.size() > kMaxClbits / 3)
    token.refuse(
        fmt::format("the number is wider than the limit of {} classical bits", kMaxClbits));
  std::vector<uint32_t> limbs;
  for (const char digit : token.text) {
    uint64_t carry = digit - '0';
    for (uint32_t& limb : limbs) {
      carry += uint64_t{limb} * 10;
      limb = static_cast<uint32_t>(carry);
      carry >>= 32;
    }
    if (carry != 0) limbs.push_back(static_cast<uint32_t>(carry));
  }
  std::vector<bool> bits;
  bits.reserve(32 * limbs.size());
  for (size_t i = 0; i < 32 * limbs.size(); ++i) bits.push_back((limbs[i / 32] >> i % 32 & 1) != 0);
  while (!bits.empty() && !bits.back()) bits.pop_back();
  return bits;
}

class ConditionParser {
 public:
  ConditionParser(Lexer& lexer, const Symbols& symbols) : lexer_(lexer), symbols_(symbols) {}

  Condition parse() {
    if (lexer_.version() == 3) {
      expression(0);
    } else {
      bits();
      const bool unequal = lexer_.accept("!=");
      if (!unequal) lexer_.expect("==");
      number();
      out_.ops.push_back({unequal ? Op::kUnequal : Op::kEqual});
    }
    return std::move(out_);
  }

 private:
  // Takes the operators that bind at least as tightly as `least`.
  void expression(int least) {
    const auto& operators = lasting([] {
      return std::map<std::string_view, std::pair<Op::Kind, int>>{
          {"||", {Op::kOr, 0}},         {"&&", {Op::kAnd, 1}},     {"|", {Op::kBitOr, 2}},
          {"^", {Op::kBitXor, 3}},      {"&", {Op::kBitAnd, 4}},   {"==", {Op::kEqual, 5}},
          {"!=", {Op::kUnequal, 5}},    {"<", {Op::kLess, 6}},     {"<=", {Op::kAtMost, 6}},
          {">", {Op::kGreater, 6}},     {">=", {Op::kAtLeast, 6}}, {"<<", {Op::kShiftLeft, 7}},
          {">>", {Op::kShiftRight, 7}}, {"+", {Op::kAdd, 8}},      {"-", {Op::kSubtract, 8}}};
    });
    operand();
    while (lexer_.peek().kind == Token::kSymbol && lexer_.peek().text != ")" &&
           lexer_.peek().text != "]") {
      const auto found = operators.find(lexer_.peek().text);
      if (found == operators.end()) refuseUnsupported();
      const auto [kind, strength] = found->second;
      if (strength < least) return;
      lexer_.take();
      expression(strength + 1);
      out_.ops.push_back({kind});
    }
  }

  void operand() {
    const Token token = lexer_.peek();
    if (++depth_ > kMaxNesting)
      token.refuse(fmt::format("the condition nests more than {} deep", kMaxNesting));
    if (lexer_.accept("!") || lexer_.accept("~")) {
      operand();
      out_.ops.push_back({token.text == "!" ? Op::kNot : Op::kInvert});
    } else if (token.text == "(") {
      enclosed("(", ")");
    } else if (lexer_.accept("bool")) {
      enclosed("(", ")");
      out_.ops.insert(out_.ops.end(), 2, {Op::kNot});
    } else if (lexer_.accept("uint")) {
      cast(token);
    } else if (lexer_.accept("true") || lexer_.accept("false")) {
      out_.ops.insert(out_.ops.end(),
                      {{Op::kNumber, 0, 0, {token.text == "true"}}, {Op::kResize, 0, 1}});
    } else if (token.kind == Token::kInteger) {
      number();
    } else if (token.kind == Token::kName && !isUnsupportedWord(token.text)) {
      bits();
    } else {
      refuseUnsupported();
    }
    if (lexer_.peek().text == "[") {
      enclosed("[", "]");
      out_.ops.insert(out_.ops.end(), {{Op::kShiftRight}, {Op::kResize, 0, 1}});
    }
    --depth_;
  }

  void enclosed(std::string_view opening, std::string_view closing) {
    lexer_.expect(opening);
    expression(0);
    lexer_.expect(closing);
  }

  void cast(const Token& word) {
    lexer_.expect("[");
    const size_t width = parseCount(lexer_, "a width");
    if (width > kMaxClbits)
      word.refuse(fmt::format("the width passes the limit of {} bits", kMaxClbits));
    lexer_.expect("]");
    enclosed("(", ")");
    out_.ops.push_back({Op::kResize, 0, width});
  }

  void bits() {
    const Range range =
        parseOperand(lexer_, symbols_, lexer_.expect(Token::kName, "a classical register"), false);
    out_.ops.push_back({Op::kBits, range.first, range.size});
  }

  void number() {
    out_.ops.push_back(
        {Op::kNumber, 0, 0, bitsOfDecimal(lexer_.expect(Token::kInteger, "an integer"))});
  }

  [[noreturn]] void refuseUnsupported() const {
    lexer_.peek().refuse(lexer_.peek().shown() + " is not supported in a condition");
  }

  Lexer& lexer_;
  const Symbols& symbols_;
  Condition out_;
  int depth_ = 0;
};

}  // namespace

Condition parseCondition(Lexer& lexer, const Symbols& symbols) {
  return ConditionParser(lexer, symbols).parse();
}

}  // namespace paddle::qasm
