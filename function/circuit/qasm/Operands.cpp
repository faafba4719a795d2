#include "paddle/function/circuit/qasm/Operands.h"

#include <fmt/format.h>

#include <charconv>
#include <optional>

namespace paddle::qasm {
namespace {

// Lowest first. A number too long for `size` bits may come back as any such number.
std::vector<bool> bitsOfDecimal(std::string_view digits, size_t size) {
  digits.remove_prefix(std::min(digits.find_first_not_of('0'), digits.size()));
  std::vector<bool> bits;
  if (digits.size() > size / 3 + 1) {
    bits.assign(size + 1, true);
    return bits;
  }
  std::vector<uint32_t> limbs;
  for (const char digit : digits) {
    uint64_t carry = digit - '0';
    for (uint32_t& limb : limbs) {
      carry += uint64_t{limb} * 10;
      limb = static_cast<uint32_t>(carry);
      carry >>= 32;
    }
    if (carry != 0) limbs.push_back(static_cast<uint32_t>(carry));
  }
  for (size_t i = 0; i < 32 * limbs.size(); ++i) bits.push_back((limbs[i / 32] >> i % 32 & 1) != 0);
  while (!bits.empty() && !bits.back()) bits.pop_back();
  return bits;
}

}  // namespace

size_t parseCount(Lexer& lexer, const char* what) {
  const std::string_view digits = lexer.expect(Token::kInteger, what).text;
  size_t value = SIZE_MAX;
  std::from_chars(digits.data(), digits.data() + digits.size(), value);
  return value;
}

Range parseOperand(Lexer& lexer, const Symbols& symbols, const Token& name, bool quantum) {
  const Range* range = symbols.findRegister(name.text);
  if (range == nullptr) name.refuse("the register " + name.shown() + " is not defined");
  if (range->quantum != quantum) {
    name.refuse(name.shown() + (quantum ? " is classical, but qubits are needed here"
                                        : " is quantum, but classical bits are needed here"));
  }
  if (!lexer.accept("[")) return *range;
  const Token number = lexer.peek();
  const size_t index = parseCount(lexer, "an index");
  if (index >= range->size) {
    number.refuse(fmt::format("the index {} is out of range for {}, which has {} elements",
                              number.text.substr(0, 40), name.shown(), range->size));
  }
  if (lexer.peek().text == ":") lexer.peek().refuse("a slice of a register is not supported");
  lexer.expect("]");
  return {quantum, range->first + index, 1, false};
}

Condition parseCondition(Lexer& lexer, const Symbols& symbols) {
  const bool isNot = lexer.version() == 3 && lexer.accept("!");
  const auto refuseUnless = [&](Token::Kind kind) {
    if (lexer.version() != 3 || lexer.peek().kind == kind) return;
    lexer.peek().refuse(
        lexer.peek().shown() +
        " is not supported here; a condition compares one register or bit with a number");
  };
  refuseUnless(Token::kName);
  const Range bits =
      parseOperand(lexer, symbols, lexer.expect(Token::kName, "a classical register"), false);
  Condition condition{bits.first, bits.size, {}, !isNot};
  if (!isNot && (lexer.peek().text == "==" || lexer.peek().text == "!=")) {
    condition.negated = lexer.take().text == "!=";
    if (lexer.version() == 3 && (lexer.peek().text == "true" || lexer.peek().text == "false")) {
      if (lexer.take().text == "true") condition.value = {true};
    } else {
      refuseUnless(Token::kInteger);
      condition.value = bitsOfDecimal(lexer.expect(Token::kInteger, "an integer").text, bits.size);
    }
  } else if (lexer.version() != 3) {
    lexer.refuseNext("'=='");
  }
  if (lexer.peek().kind == Token::kSymbol && lexer.peek().text != ")") {
    lexer.peek().refuse(lexer.peek().shown() + " is not supported in a condition; one == or != is");
  }
  return condition;
}

size_t repeatsOf(const Token& statement, const std::vector<Range>& operands) {
  std::optional<size_t> repeats;
  for (const Range& operand : operands) {
    if (!operand.whole) continue;
    if (repeats.value_or(operand.size) != operand.size) {
      statement.refuse(
          fmt::format("the registers have different sizes, {} and {}", *repeats, operand.size));
    }
    repeats = operand.size;
  }
  return repeats.value_or(1);
}

}  // namespace paddle::qasm
