// Verbose logging from inside a call, which --vmodule can turn on for one function.
#pragma once

#include <glog/logging.h>

#include <atomic>

namespace paddle {

/// While it lives, `level` stands in for --v in this thread's CALL_LOG.
class LogLevelScope {
 public:
  explicit LogLevelScope(int level);
  ~LogLevelScope();
  LogLevelScope(const LogLevelScope&) = delete;
  LogLevelScope& operator=(const LogLevelScope&) = delete;

  /// `otherwise` outside any scope.
  static bool allows(int level, bool otherwise) {
    return everUsed.load(std::memory_order_relaxed) ? allowsOnThisThread(level, otherwise)
                                                    : otherwise;
  }

 private:
  static bool allowsOnThisThread(int level, bool otherwise);

  // Spares other programs the look at a thread's variable.
  static std::atomic<bool> everUsed;
  int outer_;
};

}  // namespace paddle

#define CALL_LOG_IS_ON(level) (::paddle::LogLevelScope::allows(level, VLOG_IS_ON(level)))
/// As glog's VLOG.
#define CALL_LOG(level) LOG_IF(INFO, CALL_LOG_IS_ON(level))
