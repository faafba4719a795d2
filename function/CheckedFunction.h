#pragma once

#include "paddle/function/Function.h"

namespace paddle {

/// Wraps a function in what every call gets: the schema's checks and the function's own, a seed
/// if it lacks one, logging, and `name` at the start of each error.
std::unique_ptr<FunctionBase> checkedFunction(std::string name,
                                              std::unique_ptr<FunctionBase> inner);

}  // namespace paddle
