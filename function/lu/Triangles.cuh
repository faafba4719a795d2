// The factors in the form that the substitution reads.
#pragma once

#include "paddle/function/lu/Tile.cuh"
#include "paddle/math/Workspace.h"

namespace paddle::lu {

/// Each matrix has two lower triangles: L, and U with its rows and columns in reverse order. A
/// triangle is stored in tiles of 8 x 8, one column of tiles after another. A tile is the right
/// factors of two products, for its columns 0 to 3 and 4 to 7, in the order of the lanes. But a
/// diagonal tile is column-major, so that one step reads one cache line.
template <class W>
struct Triangles {
  static constexpr int kTileSize = 64;
  /// The substitution reads so many tiles at a time, even past a triangle's end.
  static constexpr int kGroup = 4;

  /// Tiles along one side.
  int side = 0;
  W* entries = nullptr;
  /// For each row of the reversed U.
  Divisor<double>* divisors = nullptr;
  /// For each row of L, its row of B.
  int* sources = nullptr;

  Triangles(const LuRun& run, Workspace& workspace) : side((run.n + 7) / 8) {
    if (run.k == 0) return;
    entries = workspace.take<W>(2 * run.count * triangleSize());
    divisors = workspace.take<Divisor<double>>(run.count * 8 * side);
    sources = workspace.take<int>(run.count * 8 * side);
  }

  __host__ __device__ int triangleSize() const {
    return (side * (side + 1) / 2 + kGroup - 1) * kTileSize;
  }
  __device__ W* triangle(int64_t item, int which) const {
    return entries + (2 * item + which) * triangleSize();
  }
  __device__ int tileOffset(int row, int col) const {
    return (col * side - col * (col + 1) / 2 + row) * kTileSize;
  }

  /// A thread block fills in one matrix, from `entry(i, j)` of its packed factors and from
  /// `source(i)`, which is negative if the pivots are not valid.
  template <class Entry, class Source>
  __device__ void fill(int64_t item, int n, const Entry& entry, const Source& source) const {
    const auto own = static_cast<int>(threadIdx.x);
    const auto threads = static_cast<int>(blockDim.x);
    const int lane = own % kWarpSize;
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
      const int col = isUpper ? 2 * side - 1 - line : line;
      W* const to = triangle(item, isUpper ? 1 : 0) + tileOffset(0, col) + lane;
      for (int top = col; top < side; top += kGroup) {
        W values[kGroup][2];
#pragma unroll
        for (int at = 0; at < 2 * kGroup; ++at) {
          const bool isDiagonal = at < 2 && top == col;
          const int i = 8 * (top + at / 2) + (isDiagonal ? lane % 8 : lane / 8 + lane / 4 % 2 * 4);
          const int j = 8 * col + at % 2 * 4 + (isDiagonal ? lane / 8 : lane % 4);
          values[at / 2][at % 2] =
              j < i && i < n ? converted<W>(entry(isUpper ? n - 1 - i : i, isUpper ? n - 1 - j : j))
                             : W{};
        }
#pragma unroll
        for (int at = 0; at < 2 * kGroup; ++at) {
          if (top + at / 2 < side) to[top * kTileSize + at * kWarpSize] = values[at / 2][at % 2];
        }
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
