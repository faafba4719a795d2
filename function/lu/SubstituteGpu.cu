// Forward and backward substitution. A warp takes 8 complex or 16 real right-hand sides, as the
// lines of its tiles, and waits for no other. It holds 64 rows of them at a time, subtracts what
// the earlier rows contribute, and solves the rest in registers. A tile's slots are its rows k and
// k + 4, so that a solved tile is at once the left factor of the next products. The warps of a
// thread block meet the same triangles in the first cache.
//
// No diagonal block is inverted, since that would lose the small residual.
#include "paddle/function/lu/Triangles.cuh"

namespace paddle::lu {
namespace {

constexpr int kHeldTiles = 8;
constexpr int kMostWarps = 8;

__device__ Pair addTimes(Pair sum, Pair x, double factor) {
  return {fma(x.re, factor, sum.re), fma(x.im, factor, sum.im)};
}
__device__ Pair addTimes(Pair sum, Pair x, GpuComplex<double> factor) {
  return multiplyAdd(x, factor, sum);
}

// A copy that nothing reads does this better than the instruction `prefetch`, and takes no
// register. Successive turns write to two places, and each waits for the last copy to its own.
__device__ void bringToFirstCache([[maybe_unused]] const void* address, [[maybe_unused]] int turn) {
#if __CUDA_ARCH__ >= 800
  __shared__ int unread[2][kMostWarps * kWarpSize];
  const auto to = static_cast<unsigned>(__cvta_generic_to_shared(&unread[turn & 1][threadIdx.x]));
  asm volatile("cp.async.wait_group 1;");
  if (address != nullptr)
    asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(to), "l"(address));
  asm volatile("cp.async.commit_group;");
#endif
}

// One pass over one triangle. Its rows count in the triangle's own order.
template <class V>
class Pass {
  using W = WideOf<V>;
  static constexpr int kGroup = Triangles<W>::kGroup;
  static constexpr int kTileSize = Triangles<W>::kTileSize;

 public:
  __device__ Pass(const LuRun& run, const Triangles<W>& triangles, unsigned item, int col,
                  bool isBackward)
      : run_(run),
        triangles_(triangles),
        item_(item),
        col_(col),
        isBackward_(isBackward),
        entries_(triangles.triangle(item, isBackward ? 1 : 0)),
        x_(&run.x.at<V>(item, isBackward ? run.n - 1 - lane() % 4 : lane() % 4, col)),
        step_(isBackward ? -run.x.rowStride : run.x.rowStride) {}

  __device__ void solveRows(int top) {
    Tile held[kHeldTiles];
    start(held, top);
    // The next tile above is always on its way.
    Pair next[2] = {read(0, top > 0), read(4, top > 0)};
#pragma unroll 1
    for (int done = 0; done < top; ++done) {
      const Pair solved[2] = {next[0], next[1]};
      for (int slot = 0; slot < 2; ++slot)
        next[slot] = read(8 * done + 8 + 4 * slot, done + 1 < top);
      update(held, top, 0, done, solved);
    }
#pragma unroll
    for (int t = 0; t < kHeldTiles; ++t) {
      if (top + t >= triangles_.side) break;
      Pair solved[2] = {held[t].get(0), held[t].get(1)};
      solveDiagonal(solved, top + t);
      for (int slot = 0; slot < 2; ++slot) write(8 * (top + t) + 4 * slot, solved[slot]);
      update(held, top, t + 1, top + t, solved);
    }
  }

 private:
  __device__ static int lane() { return static_cast<int>(threadIdx.x) % kWarpSize; }

  // This lane's entry among the four rows from `first` on.
  __device__ V& unknown(int first, int line) const {
    return x_[first * step_ + line * run_.x.colStride];
  }
  __device__ bool exists(int first, int line) const {
    return first + lane() % 4 < run_.n && col_ + line < run_.k;
  }
  __device__ Pair read(int first, bool isWanted = true) const {
    return pairOf<V>(
        [&](int line) { return isWanted && exists(first, line) ? unknown(first, line) : V{}; });
  }
  __device__ void write(int first, Pair pair) const {
    forEachLine<V>(pair, [&](int line, V value) {
      if (exists(first, line)) unknown(first, line) = value;
    });
  }

  __device__ __forceinline__ void start(Tile (&held)[kHeldTiles], int top) const {
    if (isBackward_) {
#pragma unroll
      for (int at = 0; at < 2 * kHeldTiles; ++at) held[at / 2].set(at % 2, read(8 * top + 4 * at));
      return;
    }
    const int* const own = triangles_.sources + (int64_t{item_} * triangles_.side + top) * 8;
    int sources[2 * kHeldTiles];
#pragma unroll
    for (int at = 0; at < 2 * kHeldTiles; ++at)
      sources[at] = top + at / 2 < triangles_.side ? own[4 * at + lane() % 4] : 0;
#pragma unroll
    for (int at = 0; at < 2 * kHeldTiles; ++at) {
      held[at / 2].set(at % 2, pairOf<V>([&](int line) {
                         const bool reads = run_.kind != LuKind::kInverse && col_ + line < run_.k;
                         return reads ? run_.b.at<V>(item_, sources[at], col_ + line)
                                      : Number<V>::of(sources[at] == col_ + line ? 1 : 0, 0);
                       }));
    }
  }

  // The block's warps each fetch one tile of a column that comes soon. Past the held rows' last
  // column, those of the next rows follow, and then those of the next triangle.
  __device__ const W* comingEntry(int top, int col) const {
    const W* triangle = entries_;
    const int end = min(top + kHeldTiles, triangles_.side);
    if (col >= end) {
      col -= end;
      top += kHeldTiles;
      if (top >= triangles_.side) {
        if (isBackward_) return nullptr;
        top = 0;
        triangle += triangles_.triangleSize();
      }
    }
    const int row = top + static_cast<int>(threadIdx.x / kWarpSize % kHeldTiles);
    if (row < col || row >= triangles_.side) return nullptr;
    return triangle + triangles_.tileOffset(row, col) + 2 * lane();
  }

  // Subtracts from the held tiles, from `first` on, what the tile `done` contributes.
  __device__ __forceinline__ void update(Tile (&held)[kHeldTiles], int top, int first, int done,
                                         const Pair (&solved)[2]) const {
    bringToFirstCache(comingEntry(top, done + 2), done);
    const W* const from = entries_ + triangles_.tileOffset(top, done) + lane();
#pragma unroll
    for (int group = 0; group < kHeldTiles; group += kGroup) {
      if (group + kGroup <= first) continue;
      if (top + (group > first ? group : first) >= triangles_.side) break;
#pragma unroll
      for (int slot = 0; slot < 2; ++slot) {
#pragma unroll
        for (int t = group; t < group + kGroup; ++t) {
          if (t >= first)
            held[t].subtractProduct(solved[slot], from[t * kTileSize + slot * kWarpSize]);
        }
      }
    }
  }

  __device__ static Pair quotient(Pair x, const Divisor<double>& by) {
    if constexpr (Number<V>::kComplex) {
      return divided(x, by);
    } else {
      return {divided(x.re, by), divided(x.im, by)};
    }
  }

  // The unknowns are divided, and not U's columns beforehand, whose quotients could overflow.
  __device__ __forceinline__ void solveDiagonal(Pair (&x)[2], int tile) const {
    const Divisor<double>* const by =
        triangles_.divisors + (int64_t{item_} * triangles_.side + tile) * 8;
    const W* const own = entries_ + triangles_.tileOffset(tile, tile) + lane() % 4;
#pragma unroll
    for (int j = 0; j < 7; ++j) {
      const int holder = lane() / 4 * 4 + j % 4;
      Pair known{__shfl_sync(~0U, x[j / 4].re, holder), __shfl_sync(~0U, x[j / 4].im, holder)};
      if (isBackward_) known = quotient(known, by[j]);
#pragma unroll
      for (int slot = j < 3 ? 0 : 1; slot < 2; ++slot)
        x[slot] = addTimes(x[slot], negated(known), own[8 * j + 4 * slot]);
    }
    if (!isBackward_) return;
    for (int slot = 0; slot < 2; ++slot) x[slot] = quotient(x[slot], by[4 * slot + lane() % 4]);
  }

  const LuRun& run_;
  const Triangles<W>& triangles_;
  unsigned item_;
  int col_;
  bool isBackward_;
  const W* entries_;
  V* x_;
  int64_t step_;
};

template <class V>
__global__ void __launch_bounds__(kMostWarps* kWarpSize, 2)
    solveTriangles(const __grid_constant__ LuRun run,
                   const __grid_constant__ Triangles<WideOf<V>> triangles, unsigned warpsEach) {
  const auto warp = static_cast<unsigned>(gridThread() / kWarpSize);
  const unsigned item = warp / warpsEach;
  if (item >= run.count) return;
  const auto col = static_cast<int>(warp % warpsEach * kTileLines<V> + threadIdx.x % kWarpSize / 4);
#pragma unroll 1
  for (int which = 0; which < 2; ++which) {
    Pass<V> pass(run, triangles, item, col, which == 1);
#pragma unroll 1
    for (int top = 0; top < triangles.side; top += kHeldTiles) pass.solveRows(top);
    __syncwarp();
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;");
#endif
  }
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
  const int64_t all = run.count * warpsEach;
  const int64_t warps =
      std::clamp<int64_t>(all / gpuAttribute(cudaDevAttrMultiProcessorCount), 1, kMostWarps);
  launch(solveTriangles<V>, blocksFor(all, warps), warps * kWarpSize, run, triangles, warpsEach);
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
