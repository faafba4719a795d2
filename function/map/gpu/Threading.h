// How the threads of a kernel share a pass.
//
// A thread takes `vector` neighbouring columns at a time, and loads `unroll` such vectors before it
// computes. A block's threads lie first along the columns, then along the rows that are reduced,
// and then along those that are kept. The blocks of a group have the same totals, and take turns
// with the steps that lead to them.
#pragma once

#include "paddle/function/map/plan/Pass.h"

namespace paddle::map {

struct Threading {
  /// `misalignments` has each buffer's address modulo 16.
  Threading(const Pass& pass, const std::vector<size_t>& misalignments);

  size_t vector = 1;
  size_t unroll = 1;
  /// Otherwise a thread's vectors lie in one row.
  bool unrollsRows = false;
  size_t colThreads = 1;
  size_t reducedThreads = 1;
  size_t keptThreads = 1;

  /// The pass's dimensions: the kept ones, the reduced ones, and the columns.
  std::vector<size_t> order;
  size_t keptRank = 0;
  size_t keptRows = 1;
  size_t reducedRows = 1;
  size_t colTiles = 1;
  size_t groups = 1;
  size_t steps = 1;
  /// Whether every count and offset fits an int.
  bool isSmall = true;
  /// For each operand, the bytes that one access may take.
  std::vector<size_t> accessBytes;

  size_t threads() const { return colThreads * reducedThreads * keptThreads; }
  /// The blocks of each group, on a GPU that runs this many blocks at once.
  size_t partsFor(size_t residentBlocks) const;
};

/// No more groups than this have several blocks.
constexpr size_t kMaxSplitGroups = 8192;

}  // namespace paddle::map
