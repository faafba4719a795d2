#pragma once

#include "paddle/function/check/CallRecord.h"

namespace paddle {

/// The call with each floating-point number changed by up to `share` of itself. `round` seeds the
/// changes, and chooses their pattern.
CallRecord nudged(const CallRecord& call, double share, int round);

}  // namespace paddle
