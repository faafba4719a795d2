#include "paddle/function/measure/MarginalSplit.h"
#include "paddle/function/measure/MeasureGpu.cuh"

namespace paddle {
namespace {

constexpr int kThreads = 256;
constexpr int kWarps = kThreads / kWarpSize;
static_assert(kThreads == 1 << MarginalSplit::kLowBits);

struct BitList {
  explicit BitList(const std::vector<int>& list) : count(static_cast<int>(list.size())) {
    std::copy(list.begin(), list.end(), positions);
  }

  __device__ uint64_t gather(uint64_t value) const {
    uint64_t result = 0;
    for (int j = 0; j < count; ++j) result |= (value >> positions[j] & 1) << j;
    return result;
  }

  int count;
  unsigned char positions[64]{};
};

// One block for each task of MarginalSplit, and one thread for each value of the low bits.
template <class T, bool kLargest>
__global__ void sumWeights(StateRun<T> run, MarginalSplit split,
                           const __grid_constant__ BitList kept,
                           const __grid_constant__ BitList chunk, uint64_t fixedMask,
                           uint64_t fixedValue, double* partial) {
  __shared__ double sums[kThreads];
  const uint64_t item = blockIdx.x >> split.taskBits;
  const uint64_t first =
      spreadBits(blockIdx.x - (item << split.taskBits), split.low | split.inner) |
      (threadIdx.x & split.low);
  double sum = 0;
  uint64_t inner = 0;
#pragma unroll 8
  for (int left = 1 << __popcll(split.inner); left > 0; --left) {
    if (threadIdx.x <= split.low && ((first | inner) & fixedMask) == fixedValue)
      sum = joinWeights(kLargest, sum, run.weight(item, first | inner));
    inner = (inner - split.inner) & split.inner;
  }
  for (unsigned other = 1; other < kThreads; other *= 2) {
    if ((split.kept & other) != 0) continue;
    sums[threadIdx.x] = sum;
    __syncthreads();
    sum = joinWeights(kLargest, sum, sums[threadIdx.x ^ other]);
    __syncthreads();
  }
  if ((threadIdx.x & ~split.kept) != 0) return;
  if (partial == nullptr) {
    run.result(item, kept.gather(first)) = sum;
  } else {
    partial[(item << kept.count | kept.gather(first)) << chunk.count | chunk.gather(first)] = sum;
  }
}

// One thread for each amplitude. The results are the weights that remain.
template <class T>
__global__ void collapse(StateRun<T> run, uint64_t mask, uint64_t value, bool normalize) {
  using R = PartOf<T>;
  const uint64_t item = gridThread() >> run.qubits;
  if (item >= run.count) return;
  const uint64_t index = gridThread() - (item << run.qubits);
  if ((index & mask) != value) {
    run.at(item, index) = {0, 0};
  } else if (normalize && run.result(item, 0) != 0) {
    const double scale = rsqrt(run.result(item, 0));
    const Wide old = run.read(item, index);
    run.at(item, index) = {static_cast<R>(old.re * scale), static_cast<R>(old.im * scale)};
  }
}

// One warp for each leaf. Shuffles at rising distances add in the order of the tree.
template <class T>
__global__ void sumLeaves(StateRun<T, int64_t> run, double* trees, int levels) {
  static_assert(1 << kLeafBits == 2 * kWarpSize);
  const uint64_t item = gridThread() / kWarpSize >> levels;
  if (item >= run.count) return;
  const uint64_t index = 2 * gridThread() - (item << (levels + kLeafBits));
  const double sum = warpSum(run.weight(item, index) + run.weight(item, index + 1));
  if (threadIdx.x % kWarpSize == 0) trees[((2 * item + 1) << levels) + (index >> kLeafBits)] = sum;
}

// One thread for each node of one level.
__global__ void sumLevel(double* trees, uint64_t states, int levels, int level) {
  const uint64_t item = gridThread() >> level;
  if (item >= states) return;
  double* tree = trees + (2 * item << levels);
  const uint64_t node = gridThread() - (item << level) + (uint64_t{1} << level);
  tree[node] = tree[2 * node] + tree[2 * node + 1];
}

// One thread for each shot.
template <class T>
__global__ void drawShots(StateRun<T, int64_t> run, const double* trees, int levels, uint64_t shots,
                          uint64_t seed, const __grid_constant__ BitList kept) {
  const uint64_t item = gridThread() / shots;
  if (item >= run.count) return;
  const uint64_t shot = gridThread() % shots;
  const int64_t index = drawShot(shotKey(seed, run.firstNumber + item * run.steps[2], shot),
                                 trees + (2 * item << levels), levels,
                                 [&](uint64_t at) { return run.weight(item, at); });
  run.result(item, shot) = index < 0 ? index : static_cast<int64_t>(kept.gather(index));
}

}  // namespace

void ProbabilitiesOp::gpu(const MarginalProblem& problem, Workspace& workspace) {
  const MarginalSplit split(problem);
  forEachStateRun<double>(problem, problem.out, workspace, [&](auto zero, const auto& run) {
    using T = decltype(zero);
    const uint64_t sums = run.count * problem.out.size;
    double* partial = split.chunks() > 1 ? workspace.take<double>(sums * split.chunks()) : nullptr;
    launch(problem.largest ? sumWeights<T, true> : sumWeights<T, false>,
           blocksFor(run.count << split.taskBits, 1), kThreads, run, split, BitList(problem.kept),
           BitList(listBits(split.chunk)), problem.fixedMask, problem.fixedValue, partial);
    if (partial == nullptr) return;
    launch(finishSums<T>, blocksFor(sums, kWarps), kThreads, run, partial, problem.out.size,
           split.chunks(), nullptr, problem.largest);
  });
}

void CollapseOp::gpu(const CollapseProblem& problem, Workspace& workspace) {
  const MarginalProblem weights = problem.weights(workspace);
  if (problem.normalize) ProbabilitiesOp::gpu(weights, workspace);
  forEachStateRun<double>(weights, weights.out, workspace, [&](auto zero, const auto& run) {
    launch(collapse<decltype(zero)>, blocksFor(run.count << run.qubits, kThreads), kThreads, run,
           problem.mask, problem.value, problem.normalize);
  });
}

void SampleOp::gpu(const SampleProblem& problem, Workspace& workspace) {
  const int levels = std::max(problem.qubits - kLeafBits, 0);
  forEachStateRun<int64_t>(problem, problem.out, workspace, [&](auto zero, const auto& run) {
    using T = decltype(zero);
    auto* trees = workspace.take<double>(2 * run.count << levels);
    launch(sumLeaves<T>, blocksFor(run.count << levels, kWarps), kThreads, run, trees, levels);
    for (int level = levels - 1; level >= 0; --level) {
      launch(sumLevel, blocksFor(run.count << level, kThreads), kThreads, trees, run.count, levels,
             level);
    }
    launch(drawShots<T>, blocksFor(run.count * problem.out.size, kThreads), kThreads, run, trees,
           levels, problem.out.size, problem.seed, BitList(problem.kept));
  });
}

}  // namespace paddle
