#pragma once

#include "paddle/function/WatchedCall.h"

namespace paddle {

/// After a call, says where the first output with a NaN or an undocumented infinity has them. It is
/// empty if there is none.
std::string nonFiniteOutput(const WatchedCall& call);

}  // namespace paddle
