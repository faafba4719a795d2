// Cuts a failing case down, since a small one shows its bug at a glance.
#pragma once

#include "paddle/testing/Sweep.h"

namespace paddle {

/// The same as `runCase` on the data that `seed` fixes. If the case fails, a last fault tells of
/// the smallest one that still does.
CaseRun runAndShrink(const std::string& expectedName, const std::string& actualName,
                     const Case& item, uint64_t seed);

}  // namespace paddle
