// The choice of a path, and the one for thin matrices that are too tall for the registers.
#include <numeric>

#include "paddle/function/qr/QrGpu.cuh"
#include "paddle/function/qr/TallQr.h"
#include "paddle/math/base/Log.h"

namespace paddle {
namespace {

// Calls `visit(i, j)` for each entry, with neighbouring threads on neighbouring addresses.
template <class T, class Visit>
__device__ void forEachEntry(const UserMatrices<T>& layout, int rows, int cols,
                             const Visit& visit) {
  const bool byRows = layout.byRows();
  const unsigned inner = byRows ? cols : rows;
#pragma unroll 4
  for (unsigned at = threadIdx.x; at < static_cast<unsigned>(rows * cols); at += blockDim.x) {
    const unsigned outer = at / inner;
    visit(byRows ? outer : at - outer * inner, byRows ? at - outer * inner : outer);
  }
}

// One thread block takes one matrix, which stays in shared memory.
template <class T>
__global__ void __launch_bounds__(512)
    solveSmall(const __grid_constant__ QrRun<T> run, int leading, int lanes) {
  using R = PartOf<T>;
  using V = typename GpuType<T>::Value;
  const int64_t item = blockIdx.x;
  const auto own = static_cast<int>(threadIdx.x);
  V* const a = sharedValues<V>();
  V* const tau = a + leading * run.n;
  R* const signs = reinterpret_cast<R*>(tau + run.n);
  int* const exponents = reinterpret_cast<int*>(signs + run.n);
  const ColumnGroup<T> group(a, leading, run.m, run.n, lanes);

  forEachEntry(run.in, run.m, run.n,
               [&](int i, int j) { a[i + j * leading] = run.input(item, i, j); });
  if (run.kind == QrKind::kUngqr && own < run.k) tau[own] = run.inputTau(item, own);
  __syncthreads();
  if (run.kind != QrKind::kUngqr) {
    group.scale(exponents);
    group.factor(run.k, tau, nullptr);
  }
  if (run.kind == QrKind::kGeqrf) {
    if (own < run.k) run.tau(item, own, 0) = tau[own];
    return forEachEntry(run.out, run.m, run.n, [&](int i, int j) {
      run.out(item, i, j) = timesPowerOfTwo(a[i + j * leading], i <= j ? exponents[j] : 0);
    });
  }
  if (own < run.k) signs[own] = run.kind == QrKind::kQr ? signOf(a[own + own * leading]) : 1;
  if (run.kind == QrKind::kQr && own < kWarpSize) {
    double sum = 0;
    for (int j = own; j < run.k; j += kWarpSize)
      sum += unscaledLog(realPart(a[j + j * leading]), exponents[j]);
    sum = sumOverLanes(sum);
    if (own == 0) run.logdet(item, 0, 0) = static_cast<R>(sum);
  }
  __syncthreads();
  forEachEntry(run.r, run.r.rows, run.r.cols, [&](int i, int j) {
    run.r(item, i, j) =
        i <= j ? timesPowerOfTwo(scaled(a[i + j * leading], signs[i]), exponents[j]) : V{};
  });
  group.formQ(run.k, tau);
  forEachEntry(run.out, run.m, run.k,
               [&](int i, int j) { run.out(item, i, j) = scaled(a[i + j * leading], signs[j]); });
}

// The lanes of a column: enough for eight rows each, within 512 threads.
int lanesFor(int rows, int cols) {
  int lanes = 1;
  while (lanes < kWarpSize && 2 * lanes * cols <= 512 &&
         (8 * lanes < rows || 2 * lanes * cols <= kWarpSize))
    lanes *= 2;
  return lanes;
}

}  // namespace

bool solveInSharedMemory(const QrProblem& problem, size_t first, size_t count) {
  // Past this many steps on single entries, products of whole blocks are faster.
  constexpr int64_t kMaxWork = 300000;
  constexpr int64_t kMaxCols = 256;
  const bool empty = problem.k() == 0;
  const int64_t leading = empty ? 1 : problem.m() | 1;
  const int64_t cols = empty ? 0 : problem.n();
  const size_t bytes = (leading + 3) * cols * sizeOfValuType(problem.type);
  if (cols > kMaxCols || bytes > maxSharedBytes() || problem.m() * cols * problem.k() > kMaxWork)
    return false;
  visitBlasType(problem.type, [&](auto zero) {
    QrRun<decltype(zero)> run(problem, first, count);
    run.n = static_cast<int>(cols);
    const int lanes = lanesFor(run.m, run.n);
    const unsigned warps = blocksFor(std::max<int64_t>(cols, 1) * lanes, kWarpSize);
    launchWithShared(solveSmall<decltype(zero)>, count, warps * kWarpSize, bytes, run,
                     static_cast<int>(leading), lanes);
  });
  return true;
}

void QrOp::gpu(const QrProblem& problem, Workspace& workspace) {
  if (problem.count == 0) return;
  // A tree's sums are as short as its leaves, and Ungqr's long sums are MulOp's.
  if (isTooTallForItsPrecision(problem) && !takesTree(problem) && problem.kind != QrKind::kUngqr)
    return solveInDouble(problem, gpu, combineOnGpu, workspace);
  const QrProblem safe = problem.withSafeInputs(workspace);
  size_t even = safe.count;
  for (const QrOperand* operand : {&safe.in, &safe.out, &safe.r, &safe.tau, &safe.logdet}) {
    if (!operand->batch.empty()) even = std::gcd(even, operand->batch.back().extent);
  }
  // This bounds the scratch memory of a large batch, and the thread blocks of a launch.
  constexpr size_t kPartBytes = size_t{1} << 30;
  const size_t most = std::max<size_t>(
      1, kPartBytes / sizeOfValuType(safe.type) / std::max<int64_t>(safe.m() * safe.n(), 1));
  for (size_t first = 0; first < safe.count;) {
    const size_t count = std::min(most, even - first % even);
    const Workspace::Reuse reuse(workspace);
    if (solveInRegisters(safe, first, count, workspace)) {
      CALL_LOG(1) << "  Householder in registers";
    } else if (solveInSharedMemory(safe, first, count)) {
      CALL_LOG(1) << "  Householder in shared memory";
    } else {
      solveInMainMemory(safe, first, count, workspace);
    }
    first += count;
  }
}

}  // namespace paddle
