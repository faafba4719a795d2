// The cross-check: runs a call's twin on the same inputs, and compares.
#pragma once

#include <cstddef>
#include <string>

namespace paddle {

struct CrossCheckOptions {
  /// 1 checks every call, 100 every hundredth of each function, and 0 none.
  size_t every = 1;
  /// Whether a mismatch also throws, after the call has written its outputs.
  bool throws = false;
  /// Where mismatches are saved. If it is empty, none is.
  std::string folder = "paddle_like_mismatches";
  /// A call whose arguments span more memory is too large to check, or to save.
  size_t maxBytes = size_t{1} << 30;
  size_t maxSavedBytes = size_t{1} << 28;
  size_t maxSavedCalls = 10;
  /// A call with more operations is too large for the reference.
  double maxReferenceOps = 1e9;
};

/// Replaces what the environment set, for all threads, and starts every count again.
void setCrossCheck(const CrossCheckOptions& options = {});
CrossCheckOptions crossCheckOptions();

/// Counts the calls whose turn it was.
struct CrossCheckSummary {
  size_t checked = 0;
  /// Those of the checked ones that failed.
  size_t mismatches = 0;
  size_t tooLarge = 0;
  /// Those without a twin, captured in a CUDA graph, or whose twin could not run.
  size_t skipped = 0;

  std::string toString() const;
};
CrossCheckSummary crossCheckSummary();

}  // namespace paddle
