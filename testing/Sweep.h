// Runs a function's cases on two back ends. The gtest sweep and `paddle_like check` both use it.
#pragma once

#include <string>
#include <vector>

#include "paddle/function/Function.h"

namespace paddle {

/// The cases of a function type, such as "MulOp". Empty if its schema gives none.
std::vector<Case> casesOf(const std::string& type);

struct CaseRun {
  struct Output {
    /// On the host. For a sparse output, its values.
    Array expected;
    Array actual;
    Tolerance tolerance;
  };

  std::vector<Output> outputs;
  /// Errors thrown, guards or inputs overwritten, and repeated calls that gave other bits.
  std::vector<std::string> faults;
};

/// Runs two registry functions on the same random data, which `seed` and the case's name fix. The
/// second one runs twice, cold and warm.
CaseRun runCase(const std::string& expectedName, const std::string& actualName, const Case& item,
                uint64_t seed);

}  // namespace paddle
