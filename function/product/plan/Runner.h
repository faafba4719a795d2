#pragma once

#include <functional>

#include "paddle/function/product/plan/Program.h"
#include "paddle/math/Workspace.h"

namespace paddle::contract {

/// What a back end has prepared for the calls of one program. It takes the arguments' addresses.
using Runner = std::function<void(const std::vector<void*>& addresses, Workspace&)>;

/// A back end's planner. The addresses only tell how the arguments are aligned and overlap.
using Prepare = Runner (*)(const Program& statements, const std::vector<void*>& addresses);

}  // namespace paddle::contract
