// A chain as tables of offsets. Every product reads and writes locals, whose elements are vectors
// with one lane for each of a few items, so no step shuffles.
#pragma once

#include "paddle/function/product/cpu/Tasks.h"

namespace paddle::contract {

struct ChainTables {
  explicit ChainTables(Chain original);

  struct Op {
    enum Kind { kGather, kScatter, kProduct };

    Kind kind;
    /// The slot of each side. An input that is missing counts as 1.
    std::array<int, 3> slots;
    /// A copy has only `rows`. The left side of a product does not move with `cols`.
    std::vector<LoopOffsets> rows, cols, sums;
    double scale;
    bool accumulate;
  };

  Chain chain;
  std::vector<Op> ops;
  /// Where each local starts, in vectors.
  std::vector<ArenaBlock> blocks;
  size_t vectors = 0;
  /// The multiplications and copies for one item.
  size_t work = 0;
};

}  // namespace paddle::contract
