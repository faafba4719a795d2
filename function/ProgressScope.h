#pragma once

#include <functional>

#include "paddle/math/base/Place.h"

namespace paddle {

/// While it lives, long calls on this thread report the share of their work that is done. A GPU
/// call then waits for the device at each report. The listener may throw, to abandon the call.
class ProgressScope {
 public:
  explicit ProgressScope(std::function<void(double)> listener);
  ~ProgressScope();
  ProgressScope(const ProgressScope&) = delete;
  ProgressScope& operator=(const ProgressScope&) = delete;

  /// For a back end. It does nothing outside a scope.
  static void report(size_t done, size_t total, DeviceType device);
  /// The last share again, so that the listener can abandon a long step.
  static void repeatReport(DeviceType device);

 private:
  std::function<void(double)> listener_;
  ProgressScope* outer_;
  double share_ = 0;
};

}  // namespace paddle
