#include "paddle/function/circuit/qasm/Operands.h"

#include <fmt/format.h>

#include <charconv>
#include <optional>

#include "paddle/math/Bits.h"

namespace paddle::qasm {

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

std::vector<int> qubitsAt(const Token& gate, const std::vector<Range>& operands, size_t turn) {
  std::vector<int> qubits;
  for (const Range& range : operands) {
    const auto qubit = static_cast<int>(range.element(turn));
    if (hasBit(maskOf(qubits), qubit))
      gate.refuse(fmt::format("qubit {} is repeated in {}", qubit, gate.text));
    qubits.push_back(qubit);
  }
  return qubits;
}

}  // namespace paddle::qasm
