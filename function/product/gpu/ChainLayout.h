// A chain as one thread block runs it. Nothing here depends on the number of items in the batch.
#pragma once

#include "paddle/function/product/gpu/Mapping.h"

namespace paddle::contract {

struct ChainLayout {
  /// Unless `roomy`, it adds no locals and pads none, so it fits wherever the chain's locals do.
  ChainLayout(Chain original, const GpuTraits& traits, bool roomy);

  /// With copies added, and the locals' strides for a block's items together.
  Chain chain;
  /// For each step.
  std::vector<Mapping> mappings;
  size_t items = 1;
  size_t threads = 0;
  /// Where each local starts in shared memory, in elements.
  std::vector<ArenaBlock> blocks;
  size_t sharedBytes = 0;
};

}  // namespace paddle::contract
