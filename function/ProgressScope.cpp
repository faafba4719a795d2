#include "paddle/function/ProgressScope.h"

#include <memory>
#include <utility>

#include "paddle/math/Stream.h"

namespace paddle {
namespace {

thread_local ProgressScope* innermost = nullptr;

}  // namespace

ProgressScope::ProgressScope(std::function<void(double)> listener)
    : listener_(std::move(listener)), outer_(std::exchange(innermost, this)) {}

ProgressScope::~ProgressScope() { innermost = outer_; }

void ProgressScope::report(size_t done, size_t total, DeviceType device) {
  if (innermost == nullptr) return;
  innermost->share_ = static_cast<double>(done) / static_cast<double>(total);
  repeatReport(device);
}

void ProgressScope::repeatReport(DeviceType device) {
  if (innermost == nullptr) return;
  if (device == DEVICE_TYPE_GPU) Stream().synchronize();
  // A listener's own reports go to the scope around it.
  ProgressScope* const scope = std::exchange(innermost, innermost->outer_);
  const std::unique_ptr<ProgressScope, void (*)(ProgressScope*)> restore(
      scope, [](ProgressScope* own) { innermost = own; });
  scope->listener_(scope->share_);
}

}  // namespace paddle
