// Parses the qubits and classical bits that statements name.
#pragma once

#include "paddle/function/circuit/qasm/Symbols.h"

namespace paddle::qasm {

/// The integer's value, or SIZE_MAX if it is larger.
size_t parseCount(Lexer& lexer, const char* what);

/// A register or one element of it, whose name has been taken.
Range parseOperand(Lexer& lexer, const Symbols& symbols, const Token& name, bool quantum);

/// How often a statement repeats over its whole registers. Throws if their sizes differ.
size_t repeatsOf(const Token& statement, const std::vector<Range>& operands);

/// The qubits of one of a gate's repeats. Throws if two are the same.
std::vector<int> qubitsAt(const Token& gate, const std::vector<Range>& operands, size_t turn);

/// Parses `item` until `closing`, which it takes. Commas separate, and one may trail.
template <class Item>
void parseList(Lexer& lexer, std::string_view closing, const Item& item) {
  while (!lexer.accept(closing)) {
    item();
    if (!lexer.accept(",")) return lexer.expect(closing);
  }
}

}  // namespace paddle::qasm
