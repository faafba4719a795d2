// Scratch memory for a host's own functions.
#pragma once

#include <memory>
#include <set>
#include <vector>

#include "paddle/math/MemoryHandle.h"

struct CUevent_st;

namespace paddle {

/// Scratch memory that a function object keeps, so that a warm call allocates nothing.
class Workspace {
 public:
  /// An empty workspace, whose blocks will lie on the host or on the current GPU.
  explicit Workspace(DeviceType device) : device_(device) {}

  /// The kind of device that its blocks lie on.
  DeviceType device() const { return device_; }

  /// Runs one call. What `work` takes is free for the next call, even one on another stream.
  template <class Work>
  void run(const Work& work) {
    taken_ = 0;
    usedGpu_ = false;
    work();
    if (usedGpu_) markEndOfUse();
  }

  /// A block of its own for the rest of this run(), aligned for any library. Its contents are
  /// undefined.
  void* take(size_t bytes);
  /// The same, for `count` elements.
  template <class T>
  T* take(size_t count) {
    return static_cast<T*>(take(count * sizeof(T)));
  }

  /// Frees its blocks, apart from those that a CUDA graph uses. Not for use during a run().
  void release() { blocks_.clear(); }

  /// If a CUDA graph is being captured, keeps `memory` alive for as long as this workspace.
  void keepForGraph(std::shared_ptr<const void> memory);

  /// Frees what was taken during its life, so that each turn of a loop uses the same blocks.
  class Reuse {
   public:
    /// Notes which blocks of `workspace` are taken now.
    explicit Reuse(Workspace& workspace) : workspace_(workspace), taken_(workspace.taken_) {}
    ~Reuse() { workspace_.taken_ = taken_; }
    Reuse(const Reuse&) = delete;
    Reuse& operator=(const Reuse&) = delete;

   private:
    Workspace& workspace_;
    size_t taken_;
  };

 private:
  void awaitLastUse(Place place);
  void markEndOfUse();

  DeviceType device_;
  std::vector<MemoryHandle> blocks_;
  /// What captured CUDA graphs may still address.
  std::set<std::shared_ptr<const void>> keptForGraphs_;
  size_t taken_ = 0;
  bool usedGpu_ = false;
  std::shared_ptr<CUevent_st> lastUse_;
  Place lastPlace_;
};

}  // namespace paddle
