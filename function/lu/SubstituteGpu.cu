// Forward and backward substitution. A warp takes 8 complex or 16 real right-hand sides, as the
// lines of its tiles. It holds one band of their rows at a time, subtracts what the earlier rows
// contribute, and solves the rest in registers. A tile's slots are its rows k and k + 4, so that a
// solved slot is at once the left factor of the next products. The warps of a thread block take the
// same matrix, and share its triangles.
//
// No diagonal block is inverted, since that would lose the small residual.
#include "paddle/function/lu/TriangleFeed.cuh"

namespace paddle::lu {
namespace {

constexpr int kMostWarps = 8;

__device__ Pair addTimes(Pair sum, Pair x, double factor) {
  return {fma(x.re, factor, sum.re), fma(x.im, factor, sum.im)};
}
__device__ Pair addTimes(Pair sum, Pair x, GpuComplex<double> factor) {
  return multiplyAdd(x, factor, sum);
}

// One pass over one triangle. Its rows count in the triangle's own order.
template <class V, bool kIsBackward>
class Pass {
  using W = WideOf<V>;
  using Band = Tile[kBandTiles];

 public:
  __device__ Pass(const LuRun& run, const Triangles<W>& triangles, TriangleFeed<W>& feed,
                  unsigned item, int col)
      : run_(run),
        triangles_(triangles),
        feed_(feed),
        item_(item),
        col_(col),
        x_(&run.x.at<V>(item, kIsBackward ? run.n - 1 - lane() % 4 : lane() % 4, col)) {}

  __device__ __forceinline__ void solve() const {
#pragma unroll 1
    for (int top = triangles_.firstTop(); top < triangles_.side; top += kBandTiles) {
      Band held;
      start(held, top);
      if (top > 0) subtractEarlierRows(held, top);
      solveBand(held, top);
    }
  }

 private:
  __device__ static int lane() { return static_cast<int>(threadIdx.x) % kWarpSize; }
  __device__ int64_t step() const { return kIsBackward ? -run_.x.rowStride : run_.x.rowStride; }
  // Whether this lane has one of the four rows from `first` on.
  __device__ bool hasRow(int first) const { return first >= 0 && first + lane() % 4 < run_.n; }

  __device__ Pair read(const V* from, bool exists) const {
    return pairOf<V>([&](int line) {
      return exists && col_ + line < run_.k ? from[line * run_.x.colStride] : V{};
    });
  }
  __device__ void write(int first, Pair pair) const {
    forEachLine<V>(pair, [&](int line, V value) {
      if (hasRow(first) && col_ + line < run_.k)
        x_[first * step() + line * run_.x.colStride] = value;
    });
  }

  __device__ __forceinline__ void start(Band& held, int top) const {
    if constexpr (kIsBackward) {
      const V* from = x_ + 8 * top * step();
#pragma unroll
      for (int at = 0; at < 2 * kBandTiles; ++at, from += 4 * step())
        held[at / 2].set(at % 2, read(from, hasRow(8 * top + 4 * at)));
      return;
    }
    const int* const own =
        triangles_.sources + (int64_t{item_} * triangles_.side + top) * 8 + lane() % 4;
    int sources[2 * kBandTiles];
#pragma unroll
    for (int at = 0; at < 2 * kBandTiles; ++at) sources[at] = top + at / 2 >= 0 ? own[4 * at] : 0;
    if (run_.kind == LuKind::kInverse) {
#pragma unroll
      for (int at = 0; at < 2 * kBandTiles; ++at) {
        held[at / 2].set(at % 2, pairOf<V>([&](int line) {
                           return Number<V>::of(sources[at] == col_ + line ? 1 : 0, 0);
                         }));
      }
      return;
    }
    // A line past B's last column repeats that one, and is never written.
    const V* const columns[2] = {&run_.b.at<V>(item_, 0, min(col_, run_.k - 1)),
                                 &run_.b.at<V>(item_, 0, min(col_ + 8, run_.k - 1))};
#pragma unroll
    for (int at = 0; at < 2 * kBandTiles; ++at) {
      held[at / 2].set(at % 2, pairOf<V>([&](int line) {
                         return columns[line / 8][sources[at] * run_.b.rowStride];
                       }));
    }
  }

  // Subtracts from the held tiles, from `first` on, what one slot of solved rows contributes.
  __device__ __forceinline__ static void subtract(Band& held, int first, LeftFactor solved,
                                                  const W* tiles) {
#pragma unroll
    for (int t = first; t < kBandTiles; ++t)
      held[t].subtractProduct(solved, tiles[(t - first) * kTileSize]);
  }

  __device__ __forceinline__ void subtractEarlierRows(Band& held, int top) const {
    // The next two slots are always on their way.
    Pair coming[2] = {read(x_, true), read(x_ + 4 * step(), true)};
    const V* from = x_ + 8 * step();
    int done = 0;
#pragma unroll 1
    for (int end = feed_.firstEnd(); end <= top; end += kPieceColumns) {
      const W* tiles = feed_.next().entries + lane();
#pragma unroll 1
      for (; done < end; ++done, tiles += kBandTiles * kTileSize) {
#pragma unroll
        for (int slot = 0; slot < 2; ++slot, from += 4 * step()) {
          const LeftFactor solved(coming[slot]);
          coming[slot] = read(from, done + 1 < top);
          subtract(held, 0, solved, tiles + slot * kWarpSize);
        }
      }
    }
  }

  __device__ __forceinline__ void solveBand(Band& held, int top) const {
#pragma unroll
    for (int first = 0; first < kBandTiles; first += kPieceColumns) {
      if (top + first + kPieceColumns <= 0) continue;
      Piece<W>& piece = feed_.next();
      const W* tiles = piece.entries;
#pragma unroll
      for (int t = first; t < first + kPieceColumns; ++t) {
        if (top + t < 0) continue;
#pragma unroll
        for (int slot = 0; slot < 2; ++slot) {
          const Pair solved = solveSlot(held[t].get(slot), tiles + kWarpSize + 16 * slot,
                                        piece.divisors() + 8 * (t - first) + 4 * slot);
          write(8 * (top + t) + 4 * slot, solved);
          // The first slot also reaches the second, in its own tile.
          subtract(held, t + slot, LeftFactor(solved),
                   tiles + slot * (kTileSize + kWarpSize) + lane());
        }
        tiles += (kBandTiles - t) * kTileSize;
      }
    }
  }

  // The unknowns are divided, and not U's columns beforehand, whose quotients could overflow.
  __device__ static Pair quotient(Pair x, const Divisor<double>& by) {
    if constexpr (!kIsBackward) {
      return x;
    } else if constexpr (Number<V>::kComplex) {
      return divided(x, by);
    } else {
      return {divided(x.re, by), divided(x.im, by)};
    }
  }

  // Four neighbouring lanes have one row each of a diagonal block.
  __device__ __forceinline__ static Pair solveSlot(Pair x, const W* block,
                                                   const Divisor<double>* divisors) {
    const Divisor<double>& by = divisors[lane() % 4];
#pragma unroll
    for (int j = 0; j < 3; ++j) {
      const Pair own = quotient(x, by);
      const int holder = lane() / 4 * 4 + j;
      const Pair known{__shfl_sync(~0U, own.re, holder), __shfl_sync(~0U, own.im, holder)};
      x = addTimes(x, negated(known), block[4 * j + lane() % 4]);
    }
    return quotient(x, by);
  }

  const LuRun& run_;
  const Triangles<W>& triangles_;
  TriangleFeed<W>& feed_;
  unsigned item_;
  int col_;
  V* x_;
};

template <class V>
__global__ void __launch_bounds__(kMostWarps* kWarpSize, 2)
    solveTriangles(const __grid_constant__ LuRun run,
                   const __grid_constant__ Triangles<WideOf<V>> triangles, unsigned blocksEach) {
  const unsigned item = blockIdx.x / blocksEach;
  const unsigned warp = (blockIdx.x % blocksEach * blockDim.x + threadIdx.x) / kWarpSize;
  const auto col = static_cast<int>(warp * kTileLines<V> + threadIdx.x % kWarpSize / 4);
  TriangleFeed<WideOf<V>> feed(triangles, item);
  Pass<V, false>(run, triangles, feed, item, col).solve();
  __syncwarp();
  Pass<V, true>(run, triangles, feed, item, col).solve();
}

template <class V>
__global__ void fillTriangles(const __grid_constant__ LuRun run,
                              const __grid_constant__ Triangles<WideOf<V>> triangles) {
  const int64_t item = blockIdx.x;
  triangles.fill(
      item, run.n, [&](int i, int j) { return run.a.at<V>(item, i, j); },
      [&](int i) { return sourceOfRow(run.pivots, item, run.n, i); });
}

}  // namespace

template <class V>
void readTriangles(const LuRun& run, const Triangles<WideOf<V>>& triangles) {
  launch(fillTriangles<V>, run.count, run.n <= 128 ? 128 : 512, run, triangles);
}

template <class V>
void substitute(const LuRun& run, const Triangles<WideOf<V>>& triangles) {
  const unsigned warpsEach = blocksFor(run.k, kTileLines<V>);
  // Few right-hand sides spread over the multiprocessors in smaller thread blocks.
  const int64_t mostWarps = std::clamp<int64_t>(
      run.count * warpsEach / gpuAttribute(cudaDevAttrMultiProcessorCount), 1, kMostWarps);
  const unsigned blocksEach = blocksFor(warpsEach, mostWarps);
  launchWithShared(solveTriangles<V>, run.count * blocksEach,
                   blocksFor(warpsEach, blocksEach) * kWarpSize,
                   TriangleFeed<WideOf<V>>::kSharedBytes, run, triangles, blocksEach);
}

template void readTriangles<float>(const LuRun&, const Triangles<double>&);
template void readTriangles<double>(const LuRun&, const Triangles<double>&);
template void readTriangles<GpuComplex<float>>(const LuRun&, const Triangles<Pair>&);
template void readTriangles<GpuComplex<double>>(const LuRun&, const Triangles<Pair>&);
template void substitute<float>(const LuRun&, const Triangles<double>&);
template void substitute<double>(const LuRun&, const Triangles<double>&);
template void substitute<GpuComplex<float>>(const LuRun&, const Triangles<Pair>&);
template void substitute<GpuComplex<double>>(const LuRun&, const Triangles<Pair>&);

}  // namespace paddle::lu
