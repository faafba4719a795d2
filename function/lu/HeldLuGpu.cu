// Matrices of up to 32 rows, in one kernel. kSide neighbouring lanes take a matrix. While they
// factor it, each holds a row in registers and never moves it, and the factors collect in shared
// memory. Then each holds a right-hand side.
#include "paddle/function/lu/Elimination.cuh"
#include "paddle/function/lu/LuGpu.h"

namespace paddle {
namespace lu {
namespace {

constexpr int kThreads = 128;
// The steps of one turn of the loop, after which a row moves down by as many registers. So the code
// stays short, and still names every register by a constant.
constexpr int kSteps = 4;

template <class V, int kSide>
struct HeldMatrix {
  /// The odd length keeps a column's entries in different banks.
  using Entries = V[kSide][kSide + 1];

  Entries& entries;
  int n;
  int lane;
  /// Where the exchanges so far would have put this lane's row.
  int position = lane;
  /// The row that step `lane` exchanged with its own.
  int exchanged = lane;

  __device__ void read(const LuOperand& a, int64_t item) const {
    const bool byRows = a.byRows();
    const V* from = &a.at<V>(item) + lane * (byRows ? a.colStride : a.rowStride);
    const int64_t step = byRows ? a.rowStride : a.colStride;
    V line[kSide];
#pragma unroll
    for (int i = 0; i < kSide; ++i, from += step) line[i] = i < n && lane < n ? *from : V{};
    V* const to = byRows ? &entries[0][lane] : &entries[lane][0];
#pragma unroll
    for (int i = 0; i < kSide; ++i) to[byRows ? i * (kSide + 1) : i] = line[i];
    __syncwarp();
  }

  __device__ void write(const LuOperand& packed, int64_t item) const {
    for (int other = 0; other < n && lane < n; ++other) {
      const int i = packed.byRows() ? other : lane;
      const int j = packed.byRows() ? lane : other;
      packed.at<V>(item, i, j) = entries[i][j];
    }
  }

  /// Leaves each row of the factors where its lane's row was.
  __device__ void factor() {
    V row[kSide];
#pragma unroll
    for (int c = 0; c < kSide; ++c) row[c] = entries[lane][c];
#pragma unroll 1
    for (int first = 0; first < kSide; first += kSteps) {
#pragma unroll
      for (int step = 0; step < kSteps; ++step) {
        if (first + step >= n) return;
        eliminate(row, first, step);
      }
    }
  }

  /// Moves each row of the factors to its position.
  __device__ void arrange() const {
    V row[kSide];
    __syncwarp();
#pragma unroll
    for (int c = 0; c < kSide; ++c) row[c] = entries[lane][c];
    __syncwarp();
#pragma unroll
    for (int c = 0; c < kSide; ++c) entries[position][c] = row[c];
    __syncwarp();
  }

  /// The entries of `x` from n on are never read.
  __device__ void substitute(V (&x)[kSide], const Divisor<RealOf<V>>* divisors) const {
#pragma unroll
    for (int j = 0; j < kSide - 1; ++j) {
      if (j >= n - 1) break;
#pragma unroll
      for (int i = j + 1; i < kSide; ++i) x[i] = multiplyAdd(entries[i][j], negated(x[j]), x[i]);
    }
#pragma unroll
    for (int j = kSide - 1; j >= 0; --j) {
      if (j >= n) continue;
      x[j] = divided(x[j], divisors[j]);
#pragma unroll
      for (int i = j - 1; i >= 0; --i) x[i] = multiplyAdd(entries[i][j], negated(x[j]), x[i]);
    }
  }

 private:
  // `row` starts at the column `first`. A lane whose row has been a pivot's computes on in vain.
  __device__ __forceinline__ void eliminate(V (&row)[kSide], int first, int step) {
    const int j = first + step;
    const bool isOpen = position >= j && lane < n;
    const int winner = laneOfPivot<kSide>(isOpen ? pivotKey(row[step]) : 0, position);
    const bool wins = winner % kSide == lane;
    V* const own = entries[lane] + first;
    if (wins) {
#pragma unroll
      for (int c = step; c < kSide; ++c) {
        if (c > 0 && c % kSteps == 0 && first + c >= n) break;
        own[c] = row[c];
      }
    }
    const int from = __shfl_sync(~0U, position, winner);
    position = wins ? j : position == j ? from : position;
    if (lane == j) exchanged = from;
    __syncwarp();
    const V* const upper = entries[winner % kSide] + first;
    const V factor = multiplier(row[step], upper[step], divisorFor(upper[step]));
    if (isOpen && !wins) own[step] = factor;
#pragma unroll
    for (int c = step + 1; c < kSide; ++c) {
      if (c % kSteps == 0 && first + c >= n) break;
      row[step == kSteps - 1 ? c - kSteps : c] = multiplyAdd(negated(factor), upper[c], row[c]);
    }
  }
};

template <class V, int kSide>
struct Shared {
  static constexpr int kMatrices = kThreads / kSide;
  Divisor<RealOf<V>> divisors[kMatrices][kSide];
  int sources[kMatrices][kSide];
  DeterminantOf<V> determinants[kMatrices];
  /// A thread block with fewer threads leaves the last ones out.
  typename HeldMatrix<V, kSide>::Entries entries[kMatrices];
};

// The right-hand sides of a matrix are dealt out to 2^partBits tasks, each of which factors it.
template <class V, int kSide>
__global__ void __launch_bounds__(kThreads, kSide * sizeof(V) > 256               ? 3
                                            : kSide * sizeof(V) > 64 || kSide > 8 ? 4
                                                                                  : 8)
    solveHeld(const __grid_constant__ LuRun run, int partBits) {
  const unsigned matrices = blockDim.x / kSide;
  auto& shared = *sharedValues<Shared<V, kSide>>();
  const int own = static_cast<int>(threadIdx.x) / kSide;
  const int lane = static_cast<int>(threadIdx.x) % kSide;
  const int n = run.n;
  const unsigned task = blockIdx.x * matrices + own;
  const int part = static_cast<int>(task % (1U << partBits));
  const bool isReal = task >> partBits < run.count;
  const unsigned item = isReal ? task >> partBits : run.count - 1;

  HeldMatrix<V, kSide> matrix{shared.entries[own], n, lane};
  matrix.read(run.a, item);
  if (run.kind != LuKind::kGetrs) matrix.factor();
  const V pivot = lane < n ? matrix.entries[lane][matrix.position] : Number<V>::of(1, 0);
  if (run.wantsDeterminant()) {
    const auto all = productOverLanes<kSide>(determinantFor(pivot, matrix.exchanged != lane));
    if (lane == 0) shared.determinants[own] = all;
    // The logarithms are slow, so one warp takes the whole block's.
    __syncthreads();
    const unsigned other = (blockIdx.x * matrices + threadIdx.x) >> partBits;
    const bool isFirstPart = (blockIdx.x * matrices + threadIdx.x) % (1U << partBits) == 0;
    if (threadIdx.x < matrices && other < run.count && isFirstPart)
      writeDeterminant<V>(run, other, shared.determinants[threadIdx.x]);
    if (run.k == 0) return;
  }
  matrix.arrange();
  if (run.kind == LuKind::kGetrf) {
    if (isReal) matrix.write(run.packed, item);
    if (isReal && lane < n) run.pivots.at<int32_t>(item, lane) = matrix.exchanged + 1;
    return;
  }

  const int source = run.kind == LuKind::kGetrs ? sourceOfRow(run.pivots, item, n, lane) : lane;
  const unsigned failed = __ballot_sync(~0U, areEqual(pivot, V{}) || source < 0);
  Divisor<RealOf<V>> divisor = divisorFor(pivot);
  if ((failed >> (threadIdx.x % kWarpSize - lane)) << (kWarpSize - kSide) != 0) divisor.scale = NAN;
  shared.divisors[own][matrix.position] = divisor;
  shared.sources[own][matrix.position] = source < 0 ? 0 : source;
  __syncwarp();
  const int* const sources = shared.sources[own];
  for (int64_t col = part * kSide + lane; col < run.k && isReal; col += kSide << partBits) {
    V x[kSide];
    if (run.kind == LuKind::kInverse) {
#pragma unroll
      for (int i = 0; i < kSide; ++i) x[i] = Number<V>::of(sources[i] == lane ? 1 : 0, 0);
    } else {
      const V* const from = &run.b.at<V>(item, 0, col);
#pragma unroll
      for (int i = 0; i < kSide; ++i) x[i] = i < n ? from[sources[i] * run.b.rowStride] : V{};
    }
    matrix.substitute(x, shared.divisors[own]);
    V* to = &run.x.at<V>(item, 0, col);
#pragma unroll
    for (int i = 0; i < kSide; ++i, to += run.x.rowStride) {
      if (i < n) *to = x[i];
    }
  }
}

template <class V, int kSide = 4>
void launchHeld(const LuRun& run) {
  if constexpr (kSide < kMostRowsInRegisters) {
    if (run.n > kSide) return launchHeld<V, 2 * kSide>(run);
  }
  constexpr int64_t kEnoughThreads = 1 << 17;
  int partBits = 0;
  while ((run.count * kSide << partBits) < kEnoughThreads && (4 * kSide << partBits) <= run.k)
    ++partBits;
  const int threads = sizeof(Shared<V, kSide>) <= maxSharedBytes() ? kThreads : kThreads / 2;
  const size_t unused =
      (kThreads - threads) / kSide * sizeof(typename HeldMatrix<V, kSide>::Entries);
  launchWithShared(solveHeld<V, kSide>, blocksFor(run.count << partBits, threads / kSide), threads,
                   sizeof(Shared<V, kSide>) - unused, run, partBits);
}

}  // namespace
}  // namespace lu

void solveInRegisters(const LuRun& run) {
  lu::visitGpuType(run.type, [&](auto zero) { lu::launchHeld<decltype(zero)>(run); });
}

}  // namespace paddle
