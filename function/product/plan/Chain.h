// Small steps that share a batch index, restated for one item of the batch. A back end takes a few
// items through all the steps at once, and their intermediates never reach main memory.
#pragma once

#include <optional>

#include "paddle/function/product/plan/Aliasing.h"
#include "paddle/function/product/plan/Arena.h"

namespace paddle::contract {

/// One item's part of a buffer, or a buffer that all items share.
struct Slot {
  /// -1 for a local, which the back end lays out as it likes.
  int buffer = -1;
  /// The batch's own dimension is 1.
  std::vector<size_t> dims;
  Strides strides;
  bool batched = true;
  int64_t itemStride = 0;
  /// Whether the chain writes any of this memory.
  bool changes = false;

  bool isLocal() const { return buffer < 0; }
  size_t size() const { return Buffer{dims}.size(); }
};

struct Chain {
  size_t items = 0;
  std::vector<Slot> slots;
  /// Their accesses name slots.
  std::vector<Step> steps;

  /// Adds a row-major local with the dimensions of a slot, and returns its number.
  int addLocalLike(int slot);
  /// A step that copies between two slots of the same dimensions.
  Step copy(int from, int to) const;
  /// For each slot, when it is alive, and if it is a local its elements for one item.
  std::vector<ArenaBlock> localBlocks() const;
  size_t localElements() const;
};

/// The longest chain from step `first` on, and how many steps it replaces. `fastBytes` is the size
/// of the memory that holds the locals.
std::optional<std::pair<Chain, size_t>> findChain(const Program& program, const Aliasing& aliasing,
                                                  size_t first, size_t fastBytes);

}  // namespace paddle::contract
