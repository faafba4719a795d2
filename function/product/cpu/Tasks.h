// The CPU's code for each kind of task.
#pragma once

#include <functional>

#include "paddle/function/product/plan/Schedule.h"

namespace paddle::contract {

/// `data` has each buffer's address.
using CpuTask = std::function<void(const std::vector<void*>& data, Workspace&)>;

/// The outputs that a thread takes at once: in a plain nest, and in a tiled one.
constexpr size_t kCpuRun = 256;
constexpr size_t kCpuTileRows = 192;
constexpr size_t kCpuTileCols = 192;

CpuTask chainOnCpu(const Chain& chain, ValueType type);
CpuTask tiledOnCpu(const Nest& nest, ValueType type);
CpuTask plainOnCpu(const Nest& nest, ValueType type);

/// Writes the offsets of `count` steps, from `first` on.
inline void listOffsets(const Loops& loops, size_t first, size_t count, LoopOffsets* table) {
  forEachStep(loops, first, first + count, [&](const LoopOffsets& offsets) { *table++ = offsets; });
}

/// The terms [first, second) of one part of a nest's sums.
inline std::pair<size_t, size_t> termsOf(const Nest& nest, size_t part) {
  const size_t terms = loopCount(nest.sums);
  const size_t each = (terms + nest.splits - 1) / nest.splits;
  return {std::min(terms, part * each), std::min(terms, (part + 1) * each)};
}

template <class T>
void storeResult(T& to, T sum, double scale, bool accumulate) {
  const T value = sum * static_cast<PartOf<T>>(scale);
  to = accumulate ? to + value : value;
}

}  // namespace paddle::contract
