// How the CPU cuts a pass into tiles, with the loops that it runs on each. All calls of one
// signature share it.
#pragma once

#include "paddle/function/map/cpu/TileProgram.h"

namespace paddle::map {

struct Tiling {
  /// An operand whose tiles are contiguous, and so can be fetched ahead.
  struct Stream {
    size_t operand;
    int64_t elementBytes, aheadBytes;
    size_t lines;
  };

  /// The loops of one total, and the bits that it starts from.
  struct Reducer {
    Accumulate accumulate, merge;
    Compute convert;
    int64_t start;
  };

  explicit Tiling(Pass own);

  /// The most totals in a patch.
  size_t patchSize() const {
    return (pass.reduced[rowDim] ? 1 : sides[rowDim]) * (pass.reduced[colDim] ? 1 : sides[colDim]);
  }
  /// A thread's registers, one more to convert totals in, its totals and its tables.
  size_t workerBytes() const;

  /// With at least two dimensions.
  Pass pass;
  TileProgram program;
  size_t rowDim = 0;
  size_t colDim = 0;
  /// For each dimension, a tile's extent and the number of tiles.
  std::vector<size_t> sides, counts;
  /// The tiles of a patch lead to the same totals, and are cut into parts for the threads. Without
  /// totals, each tile is a patch.
  size_t patches = 1;
  size_t tilesOfPatch = 1;
  size_t parts = 1;
  /// For each operand.
  std::vector<int64_t> partBytes;
  std::vector<Save> saves;
  std::vector<Reducer> reducers;
  std::vector<Stream> streams;
};

}  // namespace paddle::map
