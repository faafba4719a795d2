// How the threads of a block share one step of a chain.
#pragma once

#include "paddle/function/product/gpu/Kernels.h"

namespace paddle::contract {

/// Stands for the item among a step's indices.
constexpr int kItemIndex = -2;

/// A task is a few outputs, which one thread sums in registers. Its number has a digit for each
/// index in `digits`, the fastest first. Output r of a tile lies r x `radix` further on.
struct Mapping {
  std::vector<int> digits;
  /// For each of the step's indices.
  std::vector<size_t> tile;
  /// The cycles of the first cache that one item takes.
  double cost = 0;
  /// The operands that are better copied through a local, counting the output and then the inputs.
  std::vector<size_t> staged;

  size_t radix(const Step& step, int index, size_t items) const {
    return index == kItemIndex ? items : step.extents[index] / tile[index];
  }
  size_t tasks(const Step& step, size_t items) const;
  /// How many different elements of the operand a task touches.
  double touched(const Step& step, const Access& access) const;
  /// Where each of the first `count` tasks starts in an operand, in elements.
  std::vector<int64_t> starts(const Step& step, const Access& access, const Slot& slot,
                              size_t items, size_t count) const;
};

/// A stride past that of the batch grows with the batch, so it is a kernel's argument.
bool growsWithBatch(const Slot& slot, size_t dim);

/// The mapping with the least traffic that still gives a multiprocessor enough tasks, if it holds
/// `residentItems`.
Mapping bestMapping(const Step& step, const Chain& chain, size_t elementBytes, double residentItems,
                    bool mayStage);

}  // namespace paddle::contract
