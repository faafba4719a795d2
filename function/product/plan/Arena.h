// Places blocks in one piece of memory, so that those which are alive at the same time lie apart.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

namespace paddle::contract {

struct ArenaBlock {
  size_t size = 0;
  size_t first = SIZE_MAX;
  size_t last = 0;
  size_t offset = 0;

  void useAt(size_t time) {
    first = std::min(first, time);
    last = std::max(last, time);
  }
};

/// Sets the offsets of the blocks that are used, and returns the size of the whole.
inline size_t placeBlocks(std::vector<ArenaBlock>& blocks, size_t alignment) {
  std::vector<ArenaBlock*> bySize;
  for (ArenaBlock& block : blocks) {
    block.size = (block.size + alignment - 1) / alignment * alignment;
    if (block.size > 0 && block.first <= block.last) bySize.push_back(&block);
  }
  std::stable_sort(bySize.begin(), bySize.end(),
                   [](const ArenaBlock* a, const ArenaBlock* b) { return a->size > b->size; });
  size_t total = 0;
  std::vector<const ArenaBlock*> byOffset;
  for (ArenaBlock* block : bySize) {
    block->offset = 0;
    for (const ArenaBlock* other : byOffset) {
      if (other->first > block->last || other->last < block->first) continue;
      if (other->offset >= block->offset + block->size) break;
      block->offset = std::max(block->offset, other->offset + other->size);
    }
    byOffset.insert(
        std::find_if(byOffset.begin(), byOffset.end(),
                     [&](const ArenaBlock* other) { return other->offset > block->offset; }),
        block);
    total = std::max(total, block->offset + block->size);
  }
  return total;
}

}  // namespace paddle::contract
