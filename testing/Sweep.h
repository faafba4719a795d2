// Runs a function's cases on two back ends, for the gtest sweep, `paddle_like check` and Python.
#pragma once

#include <string>
#include <vector>

#include "paddle/function/Function.h"

namespace paddle {

/// The cases of a function type, such as "MulOp": those from its statement of shapes, and then its
/// own. Empty if its schema gives none.
std::vector<Case> casesOf(const std::string& type);

/// Two twins that the sweep compares.
struct TwinPair {
  /// Such as "GpuVsCpu".
  std::string title;
  std::string expected;
  std::string actual;
};

/// The CPU against the reference, and the GPU against the CPU or else the reference, as far as they
/// are registered.
std::vector<TwinPair> pairsOf(const std::string& type);

/// A case's arguments, on the host, which `seed` and its name fix.
struct CaseData {
  CaseData(const Case& item, uint64_t seed);

  std::vector<AnyArray> inputs;
  std::vector<AnyArray> outputs;
};

struct CaseRun {
  /// The largest of the outputs' errors, relative to their norms.
  double error = 0;
  /// Outputs that differ, errors thrown, guards or inputs overwritten, and repeated calls that gave
  /// other bits.
  std::vector<std::string> faults;
  /// Outputs that differ by what the cross-check takes for rounding, in a case that may cancel.
  std::vector<std::string> excused;
  /// Whether a function threw, and so nothing was compared.
  bool threw = false;

  bool isInDoubt() const { return !faults.empty() || !excused.empty(); }
};

/// Runs two registry functions on the same data. The second one runs twice, cold and warm.
CaseRun runCase(const std::string& expectedName, const std::string& actualName, const Case& item,
                const CaseData& data);

}  // namespace paddle
