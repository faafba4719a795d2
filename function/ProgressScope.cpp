#include "paddle/function/ProgressScope.h"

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
  if (device == DEVICE_TYPE_GPU) Stream().synchronize();
  innermost->listener_(static_cast<double>(done) / static_cast<double>(total));
}

}  // namespace paddle
