// Names a stretch of a host's program, so that the debugging tools can say where a call was made.
#pragma once

#include <string>
#include <string_view>

namespace paddle {

/// While it lives, this thread's calls carry its text in logs, mismatches, the NaN trap's message
/// and the profile. It is also an NVTX range. Labels nest, and are then joined by a slash.
class CallLabel {
 public:
  /// Copies the text. Past 1000 bytes, the joined labels are cut.
  [[nodiscard]] explicit CallLabel(std::string_view text);
  ~CallLabel();
  CallLabel(const CallLabel&) = delete;
  CallLabel& operator=(const CallLabel&) = delete;

  /// This thread's labels, such as "step/propagate". It is empty outside any.
  static std::string current();

 private:
  size_t outerLength_;
};

}  // namespace paddle
