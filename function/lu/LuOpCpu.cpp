// The choice of a path, the threads, and LAPACK's path for large matrices.
#include "paddle/function/lu/Lapack.h"
#include "paddle/function/lu/LuOp.h"
#include "paddle/function/lu/Pivot.h"
#include "paddle/function/lu/StripLuCpu.h"
#include "paddle/math/base/Blas.h"
#include "paddle/math/base/Log.h"
#include "paddle/math/base/Parallel.h"

namespace paddle {
namespace {

// Past this a matrix leaves the caches, and LAPACK's blocks are faster.
constexpr int kMostRowsInStrips = 512;
// Past this LAPACK's threads are worth having, even for one matrix.
constexpr int kMostRowsForOneThread = 192;

size_t lapackScratchBytes(const LuRun& run) {
  return static_cast<size_t>(run.n) * (size_t{1} + run.n + run.k) * sizeOfValuType(run.type);
}

// Between an item of the caller's and a compact column-major matrix. A few rows at a time stay in
// the cache, whichever way the caller's are stored.
template <class T>
void copyMatrix(const LuOperand& operand, int64_t item, int rows, int cols, T* compact,
                bool reads) {
  constexpr int kRows = 16;
  const auto bands = static_cast<size_t>((rows + kRows - 1) / kRows);
  parallelRanges(bands, omp_in_parallel() != 0 ? 0 : bands * cols, [&](size_t begin, size_t end) {
    for (auto top = static_cast<int64_t>(begin * kRows); top < static_cast<int64_t>(end * kRows);
         top += kRows) {
      for (int64_t j = 0; j < cols; ++j) {
        for (int64_t i = top; i < std::min<int64_t>(top + kRows, rows); ++i) {
          T& own = operand.at<T>(item, i, j);
          reads ? compact[i + j * rows] = own : own = compact[i + j * rows];
        }
      }
    }
  });
}

// LAPACK does not say what becomes of a NaN, nor of a solution with a pivot of zero, so both are
// settled here.
template <class T>
void solveWithLapack(const LuRun& run, int64_t item, void* scratch) {
  const int64_t n = run.n;
  T* const lu = static_cast<T*>(scratch);
  T* const x = lu + n * n;
  int* const pivots = reinterpret_cast<int*>(x + n * run.k);
  const T nan = narrowValue<T>({NAN, NAN});
  copyMatrix(run.a, item, run.n, run.n, lu, true);
  for (int i = 0; i < n; ++i)
    pivots[i] = run.kind == LuKind::kGetrs ? run.pivots.at<int32_t>(item, i) : i + 1;
  bool solves = std::equal(lu, lu + n * n, lu, [](T a, T b) { return a == b; });
  if (!solves) {
    std::fill_n(lu, n * n, nan);
  } else if (run.kind != LuKind::kGetrs) {
    const BlasTurn turn;
    lapack::getrf(run.n, lu, pivots);
  }
  // OpenBLAS takes each pivot's reciprocal, and that of a subnormal number overflows.
  for (int64_t i = 0; i < n; ++i) {
    if (std::fpclassify(std::abs(lu[i * n + i])) == FP_SUBNORMAL)
      return solveInStrips(run.part(item, 1), scratch);
  }
  Determinant<kIsComplex<T>> product;
  for (int i = 0; i < n; ++i) {
    const T pivot = pivots[i] == i + 1 ? lu[i * n + i] : -lu[i * n + i];
    product = product * product.of(std::real(pivot), std::imag(pivot));
    solves = solves && pivot != T();
    if (run.kind == LuKind::kGetrf) run.pivots.at<int32_t>(item, i) = pivots[i];
  }
  if (run.kind == LuKind::kGetrf) copyMatrix(run.packed, item, run.n, run.n, lu, false);
  if (run.wantsDeterminant()) {
    run.logAbs.at<PartOf<T>>(item) = static_cast<PartOf<T>>(product.takeLogarithm());
    run.sign.at<T>(item) = narrowValue<T>({product.re, product.im});
  }
  if (run.k == 0) return;
  if (solves && run.kind != LuKind::kInverse) {
    copyMatrix(run.b, item, run.n, run.k, x, true);
  } else {
    std::fill_n(x, n * run.k, solves ? T() : nan);
    for (int64_t i = 0; i < n && solves; ++i) x[i * n + i] = 1;
  }
  if (solves) {
    const BlasTurn turn;
    lapack::getrs(run.n, run.k, lu, pivots, x);
  }
  copyMatrix(run.x, item, run.n, run.k, x, false);
}

// One of `parts` shares of the right-hand sides. The first also has the determinants.
LuRun columnsOf(LuRun run, int64_t part, int64_t parts) {
  const int64_t first = run.k * part / parts;
  run.k = static_cast<int>(run.k * (part + 1) / parts - first);
  if (part == 0) return run;
  for (LuOperand* operand : {&run.b, &run.x})
    operand->data = &operand->at<char>(0, 0, first * sizeOfValuType(run.type));
  run.sign = {};
  return run;
}

void solve(const LuRun& run, Workspace& workspace) {
  const bool isShort =
      (run.operations() + 500) * static_cast<double>(run.count) < kParallelWork * 4;
  const int64_t threads = isShort ? 1 : omp_get_max_threads();
  // LAPACK gains little from threads, so even a few matrices are better taken side by side.
  const bool areEnough = 4 * run.count >= threads;
  const bool inStrips = run.n <= (areEnough ? kMostRowsInStrips : kMostRowsForOneThread);
  const int64_t shares =
      inStrips || (areEnough && blasNestsInThreads()) ? std::min(threads, run.count) : 1;
  // Threads that are left over factor the same matrices, for other right-hand sides.
  const int64_t parts = inStrips && run.kind != LuKind::kInverse
                            ? std::clamp<int64_t>(run.k / 64, 1, threads / shares)
                            : 1;
  CALL_LOG(1) << (inStrips ? "  vector code" : "  LAPACK")
              << (shares > 1 ? ", threads across the batch" : "");
  // Whole pages keep the threads from fetching each other's memory.
  const size_t bytes =
      (std::max(stripScratchBytes(run), inStrips ? 0 : lapackScratchBytes(run)) | 4095) + 4097;
  char* const scratch = workspace.take<char>(shares * parts * bytes);
  parallelTasks(shares * parts, [&](size_t task) {
    const auto share = static_cast<int64_t>(task) / parts;
    const int64_t first = run.count * share / shares;
    const LuRun own = run.part(first, run.count * (share + 1) / shares - first);
    if (inStrips)
      return solveInStrips(columnsOf(own, static_cast<int64_t>(task) % parts, parts),
                           scratch + task * bytes);
    visitBlasType(run.type, [&](auto zero) {
      for (int64_t item = 0; item < own.count; ++item)
        solveWithLapack<decltype(zero)>(own, item, scratch + task * bytes);
    });
  });
}

}  // namespace

void LuOp::cpu(const LuProblem& problem, Workspace& workspace) {
  problem.checkPivots();
  problem.forEachRun(workspace, [&](const LuRun& run) { solve(run, workspace); });
}

}  // namespace paddle
