// Reads the words of a command line.
#pragma once

#include <string>
#include <vector>

#include "paddle/function/Schema.h"

namespace paddle {

/// Splits at commas. Empty text is an empty list.
std::vector<std::string> splitList(const std::string& text);

/// "MulOp" for "MulOp" or for a registry name such as "MulOp-GPU". Throws for anything else.
std::string functionTypeOf(const std::string& word);

/// Reads "a=0.3,b=-1".
std::map<std::string, double> parseNamedNumbers(const std::string& text);

/// Turns KEY=VALUE words into a config, in the types that the schema gives.
FuncConfig parseConfig(const std::vector<std::string>& words, const FunctionSchema& schema);

}  // namespace paddle
