#pragma once

#include <cstddef>
#include <memory>

#include "paddle/math/Place.h"
#include "paddle/math/Stream.h"

namespace paddle {

/// Owns a block of memory, whose contents start undefined. Copies share the block.
class MemoryHandle {
 public:
  /// Host memory is aligned to 64 bytes.
  MemoryHandle(size_t size, Place place);
  /// Page-locked host memory, which copies faster and asynchronously. Ordinary without a GPU.
  static MemoryHandle pinned(size_t size);

  void* getBuf() const { return block_.get(); }
  size_t getSize() const { return size_; }
  size_t getAllocSize() const { return allocSize_; }
  Place place() const { return place_; }
  const std::shared_ptr<void>& owner() const { return block_; }

 private:
  MemoryHandle(size_t size, Place place, bool pinned);

  size_t size_;
  size_t allocSize_;
  Place place_;
  std::shared_ptr<void> block_;
};

class CpuMemoryHandle : public MemoryHandle {
 public:
  explicit CpuMemoryHandle(size_t size) : MemoryHandle(size, Place::cpu()) {}
};

class GpuMemoryHandle : public MemoryHandle {
 public:
  explicit GpuMemoryHandle(size_t size) : MemoryHandle(size, Place::gpu()) {}
};

using MemoryHandlePtr = std::shared_ptr<MemoryHandle>;
using CpuMemHandlePtr = std::shared_ptr<CpuMemoryHandle>;
using GpuMemHandlePtr = std::shared_ptr<GpuMemoryHandle>;

/// Page-locks the caller's own host memory while it lives. Does nothing without a GPU.
class PinnedRange {
 public:
  PinnedRange(void* data, size_t bytes);

 private:
  std::shared_ptr<void> registration_;
};

}  // namespace paddle
