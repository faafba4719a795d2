// Blocks of host, pinned and GPU memory.
#pragma once

#include <cstddef>
#include <memory>

#include "paddle/math/Stream.h"
#include "paddle/math/base/Place.h"

namespace paddle {

/// Owns a block of memory, whose contents start undefined. Copies share the block.
class MemoryHandle {
 public:
  /// Allocates `size` bytes, or throws. Host memory is aligned to 64 bytes.
  MemoryHandle(size_t size, Place place);
  /// Page-locked host memory, which copies faster and asynchronously. Ordinary without a GPU.
  static MemoryHandle pinned(size_t size);

  /// The first byte.
  void* getBuf() const { return block_.get(); }
  /// The bytes that were asked for.
  size_t getSize() const { return size_; }
  /// The bytes that were allocated: the size, rounded up to a positive multiple of 64.
  size_t getAllocSize() const { return allocSize_; }
  /// Where the block lies.
  Place place() const { return place_; }
  /// A copy of this pointer keeps the block alive.
  const std::shared_ptr<void>& owner() const { return block_; }

 private:
  MemoryHandle(size_t size, Place place, bool pinned);

  size_t size_;
  size_t allocSize_;
  Place place_;
  std::shared_ptr<void> block_;
};

/// Paddle's name for a block of host memory.
class CpuMemoryHandle : public MemoryHandle {
 public:
  /// Allocates `size` bytes.
  explicit CpuMemoryHandle(size_t size) : MemoryHandle(size, Place::cpu()) {}
};

/// Paddle's name for a block of GPU memory.
class GpuMemoryHandle : public MemoryHandle {
 public:
  /// Allocates `size` bytes on the current GPU.
  explicit GpuMemoryHandle(size_t size) : MemoryHandle(size, Place::gpu()) {}
};

/// Paddle's name for a shared pointer.
///@{
using MemoryHandlePtr = std::shared_ptr<MemoryHandle>;
using CpuMemHandlePtr = std::shared_ptr<CpuMemoryHandle>;
using GpuMemHandlePtr = std::shared_ptr<GpuMemoryHandle>;
///@}

/// Page-locks the caller's own host memory while it lives. Does nothing without a GPU.
class PinnedRange {
 public:
  /// Locks the `bytes` from `data` on, which must outlive this object and its copies.
  PinnedRange(void* data, size_t bytes);

 private:
  std::shared_ptr<void> registration_;
};

}  // namespace paddle
