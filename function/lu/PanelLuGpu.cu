// Crout's form of LU, with one thread block for each matrix. For each 16 columns, the block
//  1. forms the panel, which is A's columns less L U so far, with a warp for each 16 x 16 entries;
//  2. factors it in shared memory, with a thread for each row;
//  3. forms the pivots' 16 rows in the same way, and solves them with a thread for each column.
// So A is read once, each entry of the factors is written once, and no row of either ever moves.
#include "paddle/function/lu/LuGpu.h"
#include "paddle/function/lu/Triangles.cuh"

namespace paddle {
namespace lu {
namespace {

constexpr int kWidth = 16;
constexpr int kMostThreads = 512;
// How far a product's operands are asked for before their use, in columns of L.
constexpr int kAhead = 2 * kWidth;

__device__ void bringToSecondCache([[maybe_unused]] const void* address) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
#endif
}

template <class V>
struct Scratch {
  /// n, rounded up to whole panels.
  int side;
  /// L and U's diagonal blocks, row-major, with the rows in A's order.
  V* lower;
  /// The rest of U, one column of blocks after another, in the order of the lanes that read it.
  V* upper;
  /// Null if a panel fits in shared memory.
  V* panels;

  __host__ __device__ int lowerSize() const { return side * side; }
  __host__ __device__ int upperSize() const { return side * (side - kWidth) / 2; }
  __host__ __device__ int panelSize() const { return kWidth * (side + 1); }
};

// In shared memory, before the rows' order and the panel.
template <class V>
struct alignas(16) Fixed {
  V diagonal[kWidth][kWidth];
  uint64_t keys[kMostThreads / kWarpSize];
  int rows[kMostThreads / kWarpSize];
};

template <class V>
class Factoring {
 public:
  __device__ Factoring(const LuRun& run, const Scratch<V>& scratch)
      : run_(run),
        scratch_(scratch),
        fixed_(*sharedValues<Fixed<V>>()),
        order_(reinterpret_cast<int*>(&fixed_ + 1)),
        panel_(scratch.panels != nullptr ? scratch.panels + item() * scratch.panelSize()
                                         : reinterpret_cast<V*>(order_ + scratch.side)),
        lower_(scratch.lower + item() * scratch.lowerSize()),
        upper_(scratch.upper + item() * scratch.upperSize()) {}

  __device__ void factor() {
    for (int i = own(); i < scratch_.side; i += threads()) order_[i] = i < run_.n ? i : 0;
    __syncthreads();
#pragma unroll 1
    for (int phase = 0; phase < 2 * scratch_.side / kWidth - 1; ++phase) {
      const int first = phase / 2 * kWidth;
      const bool isPanel = phase % 2 == 0;
#pragma unroll 1
      for (int along = first + (own() / kWarpSize + (isPanel ? 0 : 1)) * kWidth;
           along < scratch_.side; along += threads() / kWarpSize * kWidth)
        formBlock(isPanel ? along : first, isPanel ? first : along, isPanel);
      __syncthreads();
      isPanel ? factorPanel(first) : solveRows(first);
      __syncthreads();
    }
  }

  /// Of the packed factors.
  __device__ V entry(int i, int j) const {
    return *(j / kWidth <= i / kWidth ? lowerRow(i) + j : upperAt(i, j));
  }
  __device__ int source(int i) const { return order_[i]; }

  /// The first warp calls it.
  __device__ DeterminantOf<V> determinant() const {
    DeterminantOf<V> product{isOdd_ && own() == 0 ? -1.0 : 1.0};
    for (int i = own(); i < run_.n; i += kWarpSize)
      product = product * determinantFor(lowerRow(i)[i], false);
    return productOverLanes<kWarpSize>(product);
  }

  __device__ static int64_t item() { return blockIdx.x; }
  __device__ static int own() { return static_cast<int>(threadIdx.x); }
  __device__ static int threads() { return static_cast<int>(blockDim.x); }

 private:
  __device__ V* lowerRow(int i) const { return lower_ + order_[i] * scratch_.side; }
  __device__ V* upperAt(int i, int j) const {
    const int block = j / kWidth;
    return upper_ + block * (block - 1) / 2 * kWidth * kWidth + (i / 4 * kWidth + j % kWidth) * 4 +
           i % 4;
  }
  // `across` is below 16: a column of the panel, or one of the pivots' rows.
  __device__ V& panel(int across, int along) const {
    return panel_[across * (scratch_.side + 1) + along];
  }

  __device__ void formBlock(int top, int left, bool isPanel) const {
    constexpr int kLines = kTileLines<V>;
    constexpr int kTiles = kWidth / kLines;
    const int q = own() % kWarpSize / 4;
    const int k = own() % 4;
    Tile tiles[kTiles][2];
#pragma unroll
    for (int at = 0; at < 4 * kTiles; ++at) {
      const int j = left + at / 2 % 2 * 8 + 2 * k + at % 2;
      tiles[at / 4][at / 2 % 2].set(
          at % 2, pairOf<V>([&](int line) {
            return j < run_.n ? run_.a.at<V>(item(), order_[top + at / 4 * kLines + line + q], j)
                              : V{};
          }));
    }
    const V* rows[2] = {lowerRow(top + q) + k, lowerRow(top + 8 + q) + k};
    const V* columns = upperAt(k, left + q);
    const int depth = isPanel ? left : top;
#pragma unroll 1
    for (int done = 0; done < depth; done += kWidth, columns += kWidth * kWidth) {
      // A batch's factors outgrow the caches, and registers are too few to hide the memory's delay.
      if (done + kAhead < depth) {
        bringToSecondCache((k < 2 ? rows[0] : rows[1]) + done + kAhead + k % 2 * 8);
        bringToSecondCache(columns + kAhead * kWidth + own() % 8 * kWarpSize);
      }
      V l[4][2];
      V u[4][2];
#pragma unroll
      for (int at = 0; at < 8; ++at) {
        l[at / 2][at % 2] = rows[at % 2][done + at / 2 * 4];
        u[at / 2][at % 2] = columns[at * kWarpSize];
      }
#pragma unroll
      for (int step = 0; step < 4; ++step) {
#pragma unroll
        for (int at = 0; at < 2 * kTiles; ++at) {
          tiles[at / 2][at % 2].subtractProduct(
              LeftFactor(pairOf<V>([&](int line) { return l[step][at / 2 + line / 8]; })),
              converted<WideOf<V>>(u[step][at % 2]));
        }
      }
    }
#pragma unroll
    for (int at = 0; at < 4 * kTiles; ++at) {
      forEachLine<V>(tiles[at / 4][at / 2 % 2].get(at % 2), [&](int line, V value) {
        const int i = at / 4 * kLines + line + q;
        const int j = at / 2 % 2 * 8 + 2 * k + at % 2;
        panel(isPanel ? j : i, isPanel ? top + i : left + j) = value;
      });
    }
  }

  // A thread searches the rows that it has just updated, so the search needs no barrier before it.
  __device__ int findPivot(int c, int j) const {
    const int lane = own() % kWarpSize;
    uint64_t key = 0;
    int row = 0;
    for (int i = j + own(); i < run_.n; i += threads()) {
      const uint64_t candidate = pivotKey(panel(c, i));
      row = candidate > key ? i : row;
      key = candidate > key ? candidate : key;
    }
    if (lane == laneOfPivot<kWarpSize>(key, row)) {
      fixed_.keys[own() / kWarpSize] = key;
      fixed_.rows[own() / kWarpSize] = row;
    }
    __syncthreads();
    const bool isWarp = lane < threads() / kWarpSize;
    row = isWarp ? fixed_.rows[lane] : 0;
    return __shfl_sync(~0U, row, laneOfPivot<kWarpSize>(isWarp ? fixed_.keys[lane] : 0, row));
  }

  __device__ void factorPanel(int first) {
#pragma unroll 1
    for (int c = 0; c < kWidth && first + c < run_.n; ++c) {
      const int j = first + c;
      const int best = findPivot(c, j);
      isOdd_ = isOdd_ != (best != j);
      if (own() < kWidth) {
        const V rising = panel(own(), best);
        panel(own(), best) = panel(own(), j);
        fixed_.diagonal[c][own()] = panel(own(), j) = rising;
      } else if (own() == threads() - 1) {
        const int rising = order_[best];
        order_[best] = order_[j];
        order_[j] = rising;
        if (run_.kind == LuKind::kGetrf) run_.pivots.at<int32_t>(item(), j) = best + 1;
      }
      __syncthreads();
      eliminate(c, j);
    }
    __syncthreads();
#pragma unroll 4
    for (int i = first + own() / kWidth; i < run_.n; i += threads() / kWidth)
      lowerRow(i)[first + own() % kWidth] = panel(own() % kWidth, i);
  }

  __device__ void eliminate(int c, int j) const {
    if (j + 1 + own() >= run_.n) return;
    const V* const upper = fixed_.diagonal[c];
    const auto divisor = divisorFor(upper[c]);
#pragma unroll 1
    for (int i = j + 1 + own(); i < run_.n; i += threads()) {
      const V factor = multiplier(panel(c, i), upper[c], divisor);
      panel(c, i) = factor;
      // Four at a time, since no load may pass a store to the same array.
#pragma unroll
      for (int group = 0; group < kWidth; group += 4) {
        if (group + 3 <= c) continue;
        V sums[4];
#pragma unroll
        for (int at = 0; at < 4; ++at)
          sums[at] = multiplyAdd(negated(factor), upper[group + at], panel(group + at, i));
#pragma unroll
        for (int at = 0; at < 4; ++at) {
          if (group + at > c) panel(group + at, i) = sums[at];
        }
      }
    }
  }

  __device__ void solveRows(int first) const {
#pragma unroll 1
    for (int j = first + kWidth + own(); j < scratch_.side; j += threads()) {
      // Otherwise the compiler loads the whole triangle before the loop, and spills it.
      asm volatile("" ::: "memory");
      V x[kWidth];
#pragma unroll
      for (int i = 0; i < kWidth; ++i) x[i] = panel(i, j);
      V* const to = upperAt(first, j);
#pragma unroll
      for (int c = 0; c < kWidth; ++c) {
        to[c / 4 * 4 * kWidth + c % 4] = x[c];
#pragma unroll
        for (int i = c + 1; i < kWidth; ++i)
          x[i] = multiplyAdd(fixed_.diagonal[i][c], negated(x[c]), x[i]);
      }
    }
  }

  const LuRun& run_;
  const Scratch<V>& scratch_;
  Fixed<V>& fixed_;
  /// The row of A at each position.
  int* order_;
  V* panel_;
  V* lower_;
  V* upper_;
  bool isOdd_ = false;
};

template <class V>
__global__ void __launch_bounds__(kMostThreads, 1)
    factorByPanels(const __grid_constant__ LuRun run, const __grid_constant__ Scratch<V> scratch,
                   const __grid_constant__ Triangles<WideOf<V>> triangles) {
  Factoring<V> lu(run, scratch);
  lu.factor();
  if (run.wantsDeterminant() && lu.own() < kWarpSize) {
    const DeterminantOf<V> determinant = lu.determinant();
    if (lu.own() == 0) writeDeterminant<V>(run, lu.item(), determinant);
  }
  if (run.k > 0) {
    triangles.fill(
        lu.item(), run.n, [&](int i, int j) { return lu.entry(i, j); },
        [&](int i) { return lu.source(i); });
  }
  if (run.kind != LuKind::kGetrf) return;
  const bool byRows = run.packed.byRows();
  for (int line = lu.own() / kWarpSize; line < run.n; line += lu.threads() / kWarpSize) {
    for (int along = lu.own() % kWarpSize; along < run.n; along += kWarpSize) {
      const int i = byRows ? line : along;
      const int j = byRows ? along : line;
      run.packed.at<V>(lu.item(), i, j) = lu.entry(i, j);
    }
  }
}

template <class V>
void factor(const LuRun& run, const Triangles<WideOf<V>>& triangles, Workspace& workspace) {
  Scratch<V> scratch{(run.n + kWidth - 1) / kWidth * kWidth};
  scratch.lower = workspace.take<V>(run.count * scratch.lowerSize());
  scratch.upper = workspace.take<V>(run.count * scratch.upperSize());
  size_t bytes = sizeof(Fixed<V>) + scratch.side * sizeof(int);
  if (bytes + scratch.panelSize() * sizeof(V) <= maxSharedBytes()) {
    bytes += scratch.panelSize() * sizeof(V);
  } else {
    scratch.panels = workspace.take<V>(run.count * scratch.panelSize());
  }
  // A few matrices take a warp for each block of a panel, and many a thread for each row.
  const bool areFew = run.count <= gpuAttribute(cudaDevAttrMultiProcessorCount);
  const unsigned warps = blocksFor(run.n, areFew ? kWidth : kWarpSize);
  launchWithShared(factorByPanels<V>, run.count,
                   std::min<unsigned>(warps * kWarpSize, kMostThreads), bytes, run, scratch,
                   triangles);
}

}  // namespace
}  // namespace lu

void solveByPanels(const LuRun& run, Workspace& workspace) {
  lu::visitGpuType(run.type, [&](auto zero) {
    using V = decltype(zero);
    const lu::Triangles<lu::WideOf<V>> triangles(run, workspace);
    if (run.kind == LuKind::kGetrs) {
      lu::readTriangles<V>(run, triangles);
    } else {
      lu::factor<V>(run, triangles, workspace);
    }
    if (run.k > 0) lu::substitute<V>(run, triangles);
  });
}

}  // namespace paddle
