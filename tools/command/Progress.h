#pragma once

#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <string>

namespace paddle {

/// A progress bar on standard error, if that is a terminal and the work has taken two seconds.
class Progress {
 public:
  Progress() = default;
  ~Progress() { clear(); }
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  bool isOnTerminal() const { return onTerminal_; }

  void show(const std::string& label, size_t done, size_t total) {
    constexpr int kWidth = 30;
    const Clock::time_point now = Clock::now();
    if (!onTerminal_ || now < next_) return;
    next_ = now + std::chrono::milliseconds(100);
    const std::string bar(kWidth * done / total, '#');
    std::fprintf(stderr, "\r%s [%-*s] %zu/%zu\033[K", label.c_str(), kWidth, bar.c_str(), done,
                 total);
    visible_ = true;
  }

  /// Call this before printing anything else.
  void clear() {
    if (visible_) std::fputs("\r\033[K", stderr);
    visible_ = false;
  }

 private:
  using Clock = std::chrono::steady_clock;

  bool onTerminal_ = isatty(STDERR_FILENO) != 0;
  bool visible_ = false;
  Clock::time_point next_ = Clock::now() + std::chrono::seconds(2);
};

}  // namespace paddle
