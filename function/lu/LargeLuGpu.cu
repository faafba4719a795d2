// One large matrix at a time, in compact column-major copies. cuSOLVER factors it and cuBLAS
// substitutes. Neither says what becomes of a NaN or of a pivot of zero, so our own kernels look
// for those, and set a flag that makes the results NaN.
#include "paddle/function/lu/Elimination.cuh"
#include "paddle/function/lu/LuGpu.h"

namespace paddle {
namespace lu {
namespace {

constexpr int kThreads = 256;

struct Flags {
  int hasNan;
  int hasNoSolution;
  int info;
};

// Calls `visit(i, j)` for this thread's entry. A warp takes 8 x 4 of them, which suits both orders.
template <class Visit>
__device__ void forOwnEntry(int rows, int cols, const Visit& visit) {
  const uint64_t down = (rows + 7) / 8;
  const uint64_t warp = gridThread() / kWarpSize;
  const uint64_t i = warp % down * 8 + threadIdx.x % 8;
  const uint64_t j = warp / down * 4 + threadIdx.x % kWarpSize / 8;
  if (i < static_cast<uint64_t>(rows) && j < static_cast<uint64_t>(cols)) visit(i, j);
}

unsigned blocksForEntries(int rows, int cols) {
  return blocksFor(uint64_t{blocksFor(rows, 8)} * blocksFor(cols, 4), kThreads / kWarpSize);
}

template <class V>
__global__ void copyIn(const __grid_constant__ LuRun run, V* lu, Flags* flags) {
  forOwnEntry(run.n, run.n, [&](int64_t i, int64_t j) {
    const V entry = run.a.at<V>(0, i, j);
    const bool isNumber = areEqual(entry, entry);
    if (!isNumber) flags->hasNan = 1;
    lu[i + j * run.n] = choose(isNumber, entry, V{});
  });
}

// A thread for each row.
template <class V>
__global__ void readPivots(const __grid_constant__ LuRun run, const V* lu, LuOperand pivots,
                           int* sources, Flags* flags) {
  const auto i = static_cast<int64_t>(gridThread());
  if (i >= run.n) return;
  if (run.kind == LuKind::kGetrf) {
    run.pivots.at<int32_t>(0, i) = pivots.at<int32_t>(0, i);
    return;
  }
  const int source = sourceOfRow(pivots, 0, run.n, static_cast<int>(i));
  sources[i] = source < 0 ? 0 : source;
  if (source < 0 || flags->hasNan != 0 || areEqual(lu[i * run.n + i], V{}))
    flags->hasNoSolution = 1;
}

// One warp.
template <class V>
__global__ void multiplyPivots(const __grid_constant__ LuRun run, const V* lu, LuOperand pivots,
                               const Flags* flags) {
  DeterminantOf<V> product{flags->hasNan != 0 ? NAN : 1};
  for (int64_t i = threadIdx.x; i < run.n; i += kWarpSize)
    product = product * determinantFor(lu[i * run.n + i], pivots.at<int32_t>(0, i) != i + 1);
  product = productOverLanes<kWarpSize>(product);
  if (threadIdx.x == 0) writeDeterminant<V>(run, 0, product);
}

template <class V>
__global__ void gatherRows(const __grid_constant__ LuRun run, const int* sources, V* x) {
  forOwnEntry(run.n, run.k, [&](int64_t i, int64_t j) {
    x[i + j * run.n] = run.kind == LuKind::kInverse ? Number<V>::of(sources[i] == j ? 1 : 0, 0)
                                                    : run.b.at<V>(0, sources[i], j);
  });
}

template <class V>
__global__ void copyOut(LuOperand to, const V* from, int rows, int cols, const int* fails) {
  forOwnEntry(rows, cols, [&](int64_t i, int64_t j) {
    to.at<V>(0, i, j) = choose(*fails != 0, Number<V>::of(NAN, NAN), from[i + j * rows]);
  });
}

template <class T>
using Native = decltype(choiceFor<T>(0.0F, 0.0, cuComplex(), cuDoubleComplex()));

template <class T>
void factor(void* lu, int n, int* pivots, int* info, Workspace& workspace) {
  auto* const matrix = static_cast<Native<T>*>(lu);
  int size = 0;
  checkCuda(choiceFor<T>(cusolverDnSgetrf_bufferSize, cusolverDnDgetrf_bufferSize,
                         cusolverDnCgetrf_bufferSize,
                         cusolverDnZgetrf_bufferSize)(cusolverHandle(), n, n, matrix, n, &size),
            "sizing cuSOLVER's LU");
  checkCuda(choiceFor<T>(cusolverDnSgetrf, cusolverDnDgetrf, cusolverDnCgetrf, cusolverDnZgetrf)(
                cusolverHandle(), n, n, matrix, n, workspace.take<Native<T>>(size), pivots, info),
            "cuSOLVER's LU");
}

template <class T>
void solveTriangle(const void* lu, int n, int k, bool isUpper, void* x) {
  const CudaScale one(1, DataType<T>::value);
  checkCuda(choiceFor<T>(cublasStrsm, cublasDtrsm, cublasCtrsm, cublasZtrsm)(
                cublasHandle(), CUBLAS_SIDE_LEFT,
                isUpper ? CUBLAS_FILL_MODE_UPPER : CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N,
                isUpper ? CUBLAS_DIAG_NON_UNIT : CUBLAS_DIAG_UNIT, n, k,
                static_cast<const Native<T>*>(one.address()), static_cast<const Native<T>*>(lu), n,
                static_cast<Native<T>*>(x), n),
            "cuBLAS's triangular solve");
}

template <class T>
void solveOne(const LuRun& run, Workspace& workspace) {
  using V = typename GpuType<T>::Value;
  const Workspace::Reuse reuse(workspace);
  const int n = run.n;
  V* const lu = workspace.take<V>(int64_t{n} * n);
  V* const x = workspace.take<V>(int64_t{n} * run.k);
  int* const rows = workspace.take<int>(2 * int64_t{n});
  auto* const flags = workspace.take<Flags>(1);
  checkCuda(cudaMemsetAsync(flags, 0, sizeof(Flags), Stream().handle()), "clearing flags");
  launch(copyIn<V>, blocksForEntries(n, n), kThreads, run, lu, flags);
  LuOperand pivots = run.pivots;
  if (run.kind != LuKind::kGetrs) {
    pivots = {rows + n, 0, 1};
    factor<T>(lu, n, rows + n, &flags->info, workspace);
  }
  if (run.wantsDeterminant()) launch(multiplyPivots<V>, 1, kWarpSize, run, lu, pivots, flags);
  if (run.kind != LuKind::kGetrf && run.k == 0) return;
  launch(readPivots<V>, blocksFor(n, kThreads), kThreads, run, lu, pivots, rows, flags);
  if (run.kind == LuKind::kGetrf)
    return launch(copyOut<V>, blocksForEntries(n, n), kThreads, run.packed, lu, n, n,
                  &flags->hasNan);
  launch(gatherRows<V>, blocksForEntries(n, run.k), kThreads, run, rows, x);
  for (const bool isUpper : {false, true}) solveTriangle<T>(lu, n, run.k, isUpper, x);
  launch(copyOut<V>, blocksForEntries(n, run.k), kThreads, run.x, x, n, run.k,
         &flags->hasNoSolution);
}

}  // namespace
}  // namespace lu

void solveWithCusolver(const LuRun& run, Workspace& workspace) {
  visitBlasType(run.type, [&](auto zero) {
    for (int64_t item = 0; item < run.count; ++item)
      lu::solveOne<decltype(zero)>(run.part(item, 1), workspace);
  });
}

}  // namespace paddle
