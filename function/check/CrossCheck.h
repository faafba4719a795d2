// The cross-check: runs a call's twin on the same inputs, and compares.
#pragma once

#include <cstddef>
#include <string>

namespace paddle {

/// Which calls the cross-check repeats on a twin, the same function's other back end, and what it
/// does about a mismatch.
struct CrossCheckOptions {
  /// 1 checks every call, 100 every hundredth of each function, and 0 none.
  size_t every = 1;
  /// Whether a mismatch also throws, after the call has written its outputs.
  bool throws = false;
  /// Where mismatches are saved. If it is empty, none is.
  std::string folder = "paddle_like_mismatches";
  /// A call whose arguments span more memory is too large to check, or to save.
  size_t maxBytes = size_t{1} << 30;
  /// A mismatch whose arguments span more memory is not saved.
  size_t maxSavedBytes = size_t{1} << 28;
  /// How many mismatches are saved at most.
  size_t maxSavedCalls = 10;
  /// A call with more operations is too large for the reference.
  double maxReferenceOps = 1e9;
};

/// Replaces what the environment set, for all threads, and starts every count again.
void setCrossCheck(const CrossCheckOptions& options = {});
/// The options in force, from setCrossCheck() or else from the environment.
CrossCheckOptions crossCheckOptions();

/// Counts the calls whose turn it was.
struct CrossCheckSummary {
  /// Those that were compared with a twin.
  size_t checked = 0;
  /// Those of the checked ones that failed.
  size_t mismatches = 0;
  /// Those that were too large to check.
  size_t tooLarge = 0;
  /// Those without a twin, captured in a CUDA graph, or whose twin could not run.
  size_t skipped = 0;

  /// The counts as one line of text.
  std::string toString() const;
};
/// The counts of all threads, since the program started or setCrossCheck() was last called.
CrossCheckSummary crossCheckSummary();

}  // namespace paddle
