#pragma once

#include <map>
#include <string>

#include "paddle/function/Function.h"

namespace paddle {

using FunctionTable = std::map<std::string, ClassRegistrar<FunctionBase>::Creator>;

/// An explicit list, because a static library drops objects that only register themselves.
FunctionTable builtinFunctions();

}  // namespace paddle
