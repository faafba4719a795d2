// Files that appear whole or not at all.
#pragma once

#include <atomic>
#include <string>
#include <string_view>

namespace paddle {

/// The future contents of a file, in that file's folder. Where the file system allows, a draft has
/// no name, so nothing is left of it however the process ends. Elsewhere, as on NFS, it has a
/// hidden one. Failures throw std::system_error.
class Draft {
 public:
  /// How a hidden name starts.
  static constexpr std::string_view kPrefix = ".paddle_like-";

  /// Opens an empty draft of `target`, a path that includes its folder.
  explicit Draft(std::string target);
  /// Discards the contents, unless they were published.
  ~Draft();
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;

  /// The file descriptor to write to. The draft closes it.
  int descriptor() const { return descriptor_; }
  /// Whether it has a hidden name in the folder now.
  bool hasName() const { return !name_.empty(); }
  /// Puts it in the target's place, in one step.
  void publish();

  /// Removes all drafts that have a name. A program may call it from the handler of a signal that
  /// ends it; the library installs none.
  static void removeAll();

 private:
  void chooseName();
  void forgetName();

  std::string target_;
  std::string name_;
  int descriptor_ = -1;
  std::atomic<const std::string*>* slot_ = nullptr;
};

}  // namespace paddle
