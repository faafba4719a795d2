#pragma once

#include <unordered_map>
#include <vector>

#include "paddle/function/circuit/Angle.h"
#include "paddle/function/circuit/qasm/Lexer.h"

namespace paddle::qasm {

/// The most that parentheses, blocks, gate definitions or includes may nest.
constexpr int kMaxNesting = 256;

/// Names, and the number of each.
using Scope = std::unordered_map<std::string_view, int>;

/// In postfix order. Its parameters are numbers of the scope that it was parsed in.
using Expression = std::vector<AngleOp>;

Expression parseExpression(Lexer& lexer, const Scope& scope);
Angle evaluate(const Expression& expression, const std::vector<Angle>& values);

/// Whether the word is a constant or a function in expressions.
bool isMathWord(std::string_view word, int version);

}  // namespace paddle::qasm
