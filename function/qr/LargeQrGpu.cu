// Matrices that are too large for one kernel. They are copied to scratch memory and scaled,
// factored there, and their results copied out. A very tall one is cut into leaves of rows, whose
// stacked triangles are factored in turn.
#include <deque>

#include "paddle/function/qr/Cusolver.h"
#include "paddle/function/qr/Factors.cuh"
#include "paddle/math/base/Log.h"

namespace paddle {
namespace {

constexpr int kThreads = 256;
constexpr int kTileEntries = 1024;

// A warp takes a patch of 8 rows, so that it touches whole sectors in either layout.
template <class Visit>
__global__ void visitEntries(int rows, int cols, int colBits, unsigned rowTiles, unsigned colTiles,
                             const Visit visit) {
  const unsigned rest = blockIdx.x / colTiles;
  const int64_t top = int64_t{rest % rowTiles} * (kTileEntries >> colBits);
#pragma unroll
  for (unsigned at = threadIdx.x; at < kTileEntries; at += kThreads) {
    const int64_t i = top + at % 8 + (at / 8 >> colBits) * 8;
    const unsigned j = (blockIdx.x % colTiles << colBits) + (at / 8 & ((1U << colBits) - 1));
    if (i < rows && j < static_cast<unsigned>(cols))
      visit(rest / rowTiles, static_cast<int>(i), static_cast<int>(j));
  }
}

template <class Visit>
void forEachEntry(int64_t count, int rows, int cols, const Visit& visit) {
  if (rows == 0 || cols == 0) return;
  int colBits = 0;
  while (colBits < 5 && 1 << colBits < cols) ++colBits;
  const unsigned rowTiles = blocksFor(rows, kTileEntries >> colBits);
  const unsigned colTiles = blocksFor(cols, 1U << colBits);
  launch(visitEntries<Visit>, count * rowTiles * colTiles, kThreads, rows, cols, colBits, rowTiles,
         colTiles, visit);
}

template <class Visit>
__global__ void visitWarps(uint64_t count, const Visit visit) {
  if (gridThread() / kWarpSize < count)
    visit(gridThread() / kWarpSize, static_cast<int>(threadIdx.x % kWarpSize));
}

// Calls `visit(number, lane)` in each lane of one warp for each number.
template <class Visit>
void forEachWarp(uint64_t count, const Visit& visit) {
  launch(visitWarps<Visit>, blocksFor(count, kThreads / kWarpSize), kThreads, count, visit);
}

// The steps hold the kernels' lambdas, which nvcc allows only in public members.
template <class T>
struct LargeQr {
  using R = PartOf<T>;
  using V = typename GpuType<T>::Value;

  // The leaves of all matrices, as one batch. The last of each matrix is filled up with zero rows.
  struct Level {
    Factors<T> factors;
    int leaves;
  };

  const QrRun<T>& run;
  Workspace& workspace;
  /// A multiple of n, or else m if the matrices are not cut.
  int leafRows;
  bool byCusolver;
  /// From the caller's rows up to the root, which has one leaf.
  std::deque<Level> levels;
  /// For each column: its largest part, as the bits of a double.
  unsigned long long* largest = nullptr;

  static __device__ int exponentOf(unsigned long long bits) {
    return scalingExponent(static_cast<R>(__longlong_as_double(static_cast<long long>(bits))));
  }

  Level& addLevel(int rows) {
    const auto leaves = static_cast<int>(blocksFor(rows, leafRows));
    return levels.emplace_back(
        Level{{run.count * leaves, std::min(rows, leafRows), run.n, workspace}, leaves});
  }

  void load() {
    const Level level = addLevel(run.m);
    forEachEntry(level.factors.count, leafRows, run.n,
                 [=, run = run] __device__(unsigned leaf, int i, int j) {
                   const int64_t row = int64_t{leaf % level.leaves} * level.factors.a.rows + i;
                   level.factors.a(leaf, i, j) =
                       run.kind == QrKind::kUngqr && i == j ? V{1}
                       : row < run.m ? run.input(leaf / level.leaves, static_cast<int>(row), j)
                                     : V{};
                 });
    if (run.kind != QrKind::kUngqr) return;
    forEachEntry(run.count, run.k, 1, [=, run = run] __device__(unsigned item, int j, int) {
      level.factors.tau(item, j, 0) = run.inputTau(item, j);
    });
  }

  void scale() {
    constexpr int kSegment = 2048;
    const Level level = levels[0];
    const Stack<V> a = level.factors.a;
    auto* const columns = largest = workspace.take<unsigned long long>(run.count * run.n);
    checkCuda(cudaMemsetAsync(largest, 0, run.count * run.n * sizeof(*largest), Stream().handle()),
              "clearing scratch memory");
    const unsigned segments = blocksFor(a.rows, kSegment);
    for (const bool measure : {true, false}) {
      forEachWarp(
          level.factors.count * a.cols * segments, [=] __device__(uint64_t number, int lane) {
            const uint64_t column = number / segments;
            const auto top = static_cast<int>(number % segments) * kSegment;
            const int count = min(kSegment, a.rows - top);
            V* const entries = a.data + column * a.rows + top;
            unsigned long long& bits =
                columns[column / a.cols / level.leaves * a.cols + column % a.cols];
            if (!measure) {
              const int exponent = exponentOf(bits);
              for (int i = lane; i < count && exponent != 0; i += kWarpSize)
                entries[i] = timesPowerOfTwo(entries[i], -exponent);
              return;
            }
            R found = 0;
#pragma unroll 4
            for (int i = lane; i < count; i += kWarpSize)
              found = fmax(found, largestPart(entries[i]));
            for (int apart = kWarpSize / 2; apart > 0; apart /= 2)
              found = fmax(found, shuffleXor(found, apart));
            if (lane == 0)
              atomicMax(&bits, static_cast<unsigned long long>(__double_as_longlong(found)));
          });
    }
  }

  void factorByCusolver() {
    const Factors<T> f = levels[0].factors;
    for (int64_t item = 0; item < run.count; ++item)
      factorWithCusolver(DataType<T>::value, &f.a(item, 0, 0), run.m, run.n, &f.tau(item, 0, 0),
                         workspace);
    forEachEntry(run.count, run.k, run.k, [=] __device__(unsigned item, int i, int j) {
      if (i <= j) f.upper(item, i, j) = f.a(item, i, j);
    });
  }

  void factorByLevels() {
    while (true) {
      BlockedQr<T>::factor(levels.back().factors, run.kind == QrKind::kQr, workspace);
      const Level child = levels.back();
      if (child.leaves == 1) return;
      const Level parent = addLevel(child.leaves * run.n);
      const Stack<V> a = parent.factors.a;
      forEachEntry(
          parent.factors.count, a.rows, a.cols, [=] __device__(unsigned leaf, int i, int j) {
            const int row = static_cast<int>(leaf % parent.leaves) * a.rows + i;
            const int own = row / a.cols;
            a(leaf, i, j) =
                own < child.leaves && row % a.cols <= j
                    ? child.factors.upper(int64_t{leaf / parent.leaves} * child.leaves + own,
                                          row % a.cols, j)
                    : V{};
          });
    }
  }

  void writeTriangle() {
    const Factors<T> f = levels.back().factors;
    const unsigned long long* const columns = largest;
    const UserMatrices<T> to = run.kind == QrKind::kQr ? run.r : run.out;
    forEachEntry(
        run.count, to.rows, to.cols, [=, run = run] __device__(int64_t item, int i, int j) {
          if (i > j) {
            to(item, i, j) = run.kind == QrKind::kQr ? V{} : f.a(item, i, j);
            return;
          }
          const V value = timesPowerOfTwo(j < run.k ? f.upper(item, i, j) : f.a(item, i, j),
                                          exponentOf(columns[item * run.n + j]));
          to(item, i, j) =
              run.kind == QrKind::kQr ? scaled(value, signOf(f.upper(item, i, i))) : value;
          if (i == j && run.kind == QrKind::kGeqrf) run.tau(item, j, 0) = f.tau(item, j, 0);
        });
    if (run.kind != QrKind::kQr) return;
    forEachWarp(run.count, [=, run = run] __device__(int64_t item, int lane) {
      double sum = 0;
      for (int j = lane; j < run.k; j += kWarpSize)
        sum += unscaledLog(realPart(f.upper(item, j, j)), exponentOf(columns[item * run.n + j]));
      sum = sumOverLanes(sum);
      if (lane == 0) run.logdet(item, 0, 0) = static_cast<R>(sum);
    });
  }

  // From the root down, each leaf multiplies its own rows of its parent's Q.
  Stack<V> formQByLevels() {
    Stack<V> above;
    int aboveLeaves = 0;
    for (auto level = levels.rbegin(); level != levels.rend(); ++level) {
      const Stack<V> q(level->factors.count, level->factors.a.rows, run.k, workspace);
      forEachEntry(level->factors.count, run.k <= kQrBlock ? run.k : q.rows, q.cols,
                   [=, leaves = level->leaves] __device__(unsigned leaf, int i, int j) {
                     const int row = static_cast<int>(leaf % leaves) * q.cols + i;
                     q(leaf, i, j) =
                         i >= q.cols ? V{}
                         : aboveLeaves == 0
                             ? V{i == j ? R(1) : R(0)}
                             : above(int64_t{leaf / leaves} * aboveLeaves + row / above.rows,
                                     row % above.rows, j);
                   });
      BlockedQr<T>::multiply(level->factors, q, aboveLeaves == 0, workspace);
      above = q;
      aboveLeaves = level->leaves;
    }
    return above;
  }

  void writeQ() {
    const Level level = levels[0];
    const Stack<V> upper = levels.back().factors.upper;
    const Stack<V> q = byCusolver ? level.factors.a : formQByLevels();
    for (int64_t item = 0; item < run.count && byCusolver; ++item)
      formQWithCusolver(DataType<T>::value, &q(item, 0, 0), run.m, run.k,
                        &level.factors.tau(item, 0, 0), workspace);
    forEachEntry(
        level.factors.count, q.rows, run.k, [=, run = run] __device__(unsigned leaf, int i, int j) {
          const int64_t row = int64_t{leaf % level.leaves} * q.rows + i;
          const unsigned item = leaf / level.leaves;
          if (row >= run.m) return;
          run.out(item, static_cast<int>(row), j) =
              scaled(q(leaf, i, j), run.kind == QrKind::kQr ? signOf(upper(item, j, j)) : R(1));
        });
  }

  void solve() {
    load();
    if (run.kind != QrKind::kUngqr) {
      scale();
      byCusolver ? factorByCusolver() : factorByLevels();
      writeTriangle();
    } else if (!byCusolver) {
      BlockedQr<T>::adopt(levels[0].factors, workspace);
    }
    if (run.kind != QrKind::kGeqrf) writeQ();
  }
};

// A leaf's panels fit the registers if they can.
int64_t leafRowsFor(const QrProblem& problem) {
  return std::max<int64_t>(512 / problem.n(), 4) * problem.n();
}

}  // namespace

bool takesTree(const QrProblem& problem) {
  // Past this, not even shared memory holds a panel.
  constexpr int64_t kMaxRows = 1700;
  const int64_t leafRows = leafRowsFor(problem);
  return problem.kind == QrKind::kQr && problem.m() > kMaxRows && leafRows <= kMaxRows &&
         problem.m() >= 2 * leafRows;
}

void solveInMainMemory(const QrProblem& problem, size_t first, size_t count, Workspace& workspace) {
  const int64_t m = problem.m();
  // One thread block takes a whole panel, and needs as long for each thousand rows as cuSOLVER
  // needs for a whole matrix.
  const bool tall = m + 400 > 1024 * static_cast<int64_t>(count);
  const bool byTree = takesTree(problem);
  const bool byCusolver = tall && !byTree && problem.kind != QrKind::kUngqr;
  CALL_LOG(1) << (byTree       ? "  a tree of blocked Householder"
                  : byCusolver ? "  cuSOLVER"
                               : "  blocked Householder");
  visitBlasType(problem.type, [&](auto zero) {
    const QrRun<decltype(zero)> run(problem, first, count);
    LargeQr<decltype(zero)>{run, workspace, static_cast<int>(byTree ? leafRowsFor(problem) : m),
                            byCusolver}
        .solve();
  });
}

}  // namespace paddle
