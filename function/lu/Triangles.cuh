// The factors in the form that the substitution reads.
#pragma once

#include "paddle/function/lu/Tile.cuh"
#include "paddle/math/Workspace.h"

namespace paddle::lu {

constexpr int kTileSize = 64;
/// The height of a band, in tiles.
constexpr int kBandTiles = 8;

/// Each matrix has two lower triangles: L, and U with its rows and columns in reverse order. A
/// triangle is stored in tiles of 8 x 8, in the order of their use: one band of rows after another,
/// and each band column by column. The last band ends with the triangle, so only the first can be
/// incomplete, and its `top` is then negative.
///
/// A tile is the right factors of two products, for its columns 0 to 3 and 4 to 7, in the order of
/// the lanes. A diagonal tile needs no second product, and has in its place its two diagonal blocks
/// of 4 x 4, column-major.
template <class W>
struct Triangles {
  /// Tiles along one side.
  int side = 0;
  W* entries = nullptr;
  /// For each row of the reversed U.
  Divisor<double>* divisors = nullptr;
  /// For each row of L, its row of B.
  int* sources = nullptr;

  Triangles(const LuRun& run, Workspace& workspace) : side((run.n + 7) / 8) {
    if (run.k == 0) return;
    entries = workspace.take<W>(2 * run.count * tilesAbove(side) * kTileSize);
    divisors = workspace.take<Divisor<double>>(run.count * 8 * side);
    sources = workspace.take<int>(run.count * 8 * side);
  }

  __host__ __device__ static constexpr int tilesAbove(int row) { return row * (row + 1) / 2; }
  __device__ int firstTop() const { return -(-side & (kBandTiles - 1)); }
  __device__ W* triangle(int64_t item, int which) const {
    return entries + (2 * item + which) * tilesAbove(side) * kTileSize;
  }
  /// The tiles that are stored before a band's column.
  __device__ static int tilesBefore(int top, int col) {
    const int end = top + kBandTiles;
    const int shortColumns = min(end - col, kBandTiles);
    return tilesAbove(end) - tilesAbove(shortColumns) - (end - col - shortColumns) * kBandTiles;
  }

  /// A thread block fills in one matrix, from `entry(i, j)` of its packed factors and from
  /// `source(i)`, which is negative if the pivots are not valid.
  template <class Entry, class Source>
  __device__ void fill(int64_t item, int n, const Entry& entry, const Source& source) const {
    const auto own = static_cast<int>(threadIdx.x);
    const auto threads = static_cast<int>(blockDim.x);
    Divisor<double>* const by = divisors + item * 8 * side;
    bool fails = false;
    for (int i = own; i < 8 * side; i += threads) {
      const W pivot = i < n ? converted<W>(entry(n - 1 - i, n - 1 - i)) : Number<W>::of(1, 0);
      const int row = i < n ? source(i) : 0;
      fails = fails || areEqual(pivot, W{}) || row < 0;
      by[i] = divisorFor(pivot);
      sources[item * 8 * side + i] = row < 0 ? 0 : row;
    }
    // The first unknown of the backward pass reaches all others.
    if (__syncthreads_or(fails) != 0 && own == 0) by[0].scale = NAN;
    for (int line = own / kWarpSize; line < 2 * side; line += threads / kWarpSize) {
      const bool isUpper = line >= side;
      fillColumn(triangle(item, isUpper ? 1 : 0), isUpper ? 2 * side - 1 - line : line,
                 [&](int i, int j) {
                   if (j >= i || i >= n) return W{};
                   return converted<W>(entry(isUpper ? n - 1 - i : i, isUpper ? n - 1 - j : j));
                 });
    }
  }

 private:
  // A warp reads a few tiles before it writes the first.
  template <class Entry>
  __device__ void fillColumn(W* all, int col, const Entry& entry) const {
    constexpr int kGroup = 4;
    const int lane = static_cast<int>(threadIdx.x) % kWarpSize;
    for (int first = side - kGroup; first + kGroup > col; first -= kGroup) {
      W values[2 * kGroup];
#pragma unroll
      for (int at = 0; at < 2 * kGroup; ++at) {
        const int row = first + at / 2;
        const bool inBlocks = at % 2 == 1 && row == col;
        values[at] =
            entry(8 * row + (inBlocks ? lane / 16 * 4 + lane % 4 : lane / 8 + lane / 4 % 2 * 4),
                  8 * col + (inBlocks ? lane / 4 : at % 2 * 4 + lane % 4));
      }
      const int top = first - ((first - side) & (kBandTiles - 1));
      W* const to =
          all + (tilesBefore(top, col) + min(first - top, first - col)) * kTileSize + lane;
#pragma unroll
      for (int at = 0; at < 2 * kGroup; ++at) {
        if (first + at / 2 >= col) to[at * kWarpSize] = values[at];
      }
    }
  }
};

/// Fills in the triangles from Getrs's inputs.
template <class V>
void readTriangles(const LuRun& run, const Triangles<WideOf<V>>& triangles);
/// Writes X.
template <class V>
void substitute(const LuRun& run, const Triangles<WideOf<V>>& triangles);

}  // namespace paddle::lu
