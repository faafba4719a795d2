#pragma once

#include "paddle/function/circuit/Condition.h"
#include "paddle/function/circuit/qasm/Symbols.h"

namespace paddle::qasm {

constexpr size_t kMaxClbits = 100000;

/// What stands between the parentheses of an `if`.
Condition parseCondition(Lexer& lexer, const Symbols& symbols);

}  // namespace paddle::qasm
