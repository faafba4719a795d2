#include "paddle/function/measure/MarginalSplit.h"
#include "paddle/function/measure/Observables.h"
#include "paddle/function/measure/SampleTree.h"
#include "paddle/math/Kernel.cuh"

namespace paddle {
namespace {

constexpr int kThreads = 256;
constexpr int kWarps = kThreads / kWarpSize;
static_assert(kThreads == 1 << MarginalSplit::kLowBits);

using Wide = GpuComplex<double>;

// Evenly spaced states, and their rows of results.
template <class T, class Result = double>
struct StateRun {
  typename GpuType<T>::Loose* states;
  Result* results;
  int qubits;
  uint64_t count;
  int64_t stride;
  int64_t resultStride;
  /// From one state to the next: in the states, in the results, and in the states' numbers.
  int64_t steps[3];
  int64_t firstNumber;

  __device__ auto& at(uint64_t item, uint64_t index) const {
    return states[static_cast<int64_t>(item) * steps[0] + static_cast<int64_t>(index) * stride];
  }
  __device__ Wide read(uint64_t item, uint64_t index) const {
    const auto value = at(item, index);
    return {value.re, value.im};
  }
  /// 0 past the state's end.
  __device__ double weight(uint64_t item, uint64_t index) const {
    if (index >> qubits != 0) return 0;
    const Wide value = read(item, index);
    return weightOf(value.re, value.im);
  }
  __device__ Result& result(uint64_t item, uint64_t index) const {
    return results[static_cast<int64_t>(item) * steps[1] +
                   static_cast<int64_t>(index) * resultStride];
  }
};

// Calls `visit(T(), run)` for runs that are short enough for one grid.
template <class Result, class Visit>
void forEachStateRun(const States& states, const ResultRow& out, Workspace& workspace,
                     const Visit& visit) {
  constexpr size_t kMaxStates = size_t{1} << 20;
  if (loopCount(states.batch) == 0 || out.size == 0) return;
  visitTypeAmong<complex64, complex128>(states.type, [&](auto zero) {
    using T = decltype(zero);
    forEachRun(states.batch, kMaxStates, [&](const Loop& run, const LoopOffsets& offsets) {
      const Workspace::Reuse reuse(workspace);
      visit(zero,
            StateRun<T, Result>{static_cast<typename GpuType<T>::Loose*>(states.state) + offsets[0],
                                static_cast<Result*>(out.data) + offsets[1],
                                states.qubits,
                                run.extent,
                                states.stride,
                                out.stride,
                                {run.strides[0], run.strides[1], run.strides[2]},
                                offsets[2]});
    });
  });
}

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

__device__ double warpSum(double value, bool largest = false) {
  for (int distance = 1; distance < kWarpSize; distance *= 2)
    value = joinWeights(largest, value, shuffleXor(value, distance));
  return value;
}

// One warp for each of a state's `size` sums, which lie in `chunks` parts. `targets` is null, or as
// in PauliPass.
template <class T>
__global__ void finishSums(StateRun<T> run, const double* partial, uint64_t size, uint64_t chunks,
                           const int64_t* targets, bool largest) {
  const uint64_t sum = gridThread() / kWarpSize;
  if (sum >= run.count * size) return;
  double value = 0;
  for (uint64_t i = threadIdx.x % kWarpSize; i < chunks; i += kWarpSize)
    value = joinWeights(largest, value, partial[sum * chunks + i]);
  value = warpSum(value, largest);
  if (threadIdx.x % kWarpSize != 0) return;
  const uint64_t target = targets != nullptr ? targets[sum % size] : 2 * (sum % size);
  double& result = run.result(sum / size, target / 2);
  result = target % 2 == 1 ? result + value : value;
}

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

struct TileShape {
  uint64_t basis[PauliPass::kMaxTileBits];
  uint64_t pivots;
  int bits;
};

// Each of a state's `chunks` blocks takes its tiles in turn through shared memory. A thread holds
// every 256th element of a tile, and each warp keeps its own sums.
template <class T>
__global__ void __launch_bounds__(kThreads)
    sumPaulis(StateRun<T> run, const __grid_constant__ TileShape shape, const TileTerm* terms,
              size_t termCount, unsigned slots, unsigned chunks, double* partial) {
  constexpr int kOwn = (1 << PauliPass::kMaxTileBits) / kThreads;
  __shared__ Wide tile[kOwn * kThreads];
  __shared__ double sums[kWarps][PauliPass::kMaxSlots];
  double* warpSums = sums[threadIdx.x / kWarpSize];
  for (unsigned slot = threadIdx.x % kWarpSize; slot < slots; slot += kWarpSize) warpSums[slot] = 0;
  uint64_t indices[kOwn]{};
  for (int i = 0; i < kOwn; ++i) {
    for (int j = 0; j < shape.bits; ++j)
      indices[i] ^= ((i * kThreads + threadIdx.x) >> j & 1) != 0 ? shape.basis[j] : 0;
  }
  const uint64_t item = blockIdx.x / chunks;
  for (uint64_t number = blockIdx.x % chunks; number >> (run.qubits - shape.bits) == 0;
       number += chunks) {
    const uint64_t first = spreadBits(number, shape.pivots);
    Wide own[kOwn]{};
    for (int i = 0; i < kOwn; ++i) {
      if ((i * kThreads + threadIdx.x) >> shape.bits == 0)
        own[i] = run.read(item, first ^ indices[i]);
    }
    __syncthreads();
    for (int i = 0; i < kOwn; ++i) tile[i * kThreads + threadIdx.x] = own[i];
    __syncthreads();

    Wide products[kOwn]{};
    double sum = 0;
    for (size_t t = 0; t < termCount; ++t) {
      const TileTerm term = terms[t];
      if (t == 0 || terms[t - 1].flips != term.flips) {
        for (int i = 0; i < kOwn; ++i)
          products[i] = conjugateIf(true, tile[(i * kThreads + threadIdx.x) ^ term.flips]) * own[i];
      }
      double parts[kOwn];
      for (int i = 0; i < kOwn; ++i) parts[i] = term.im == 0 ? products[i].re : products[i].im;
#pragma unroll
      for (int half = kOwn / 2; half > 0; half /= 2) {
        const double sign = (term.signs & (half * kThreads)) != 0 ? -1 : 1;
        for (int i = 0; i < half; ++i) parts[i] += sign * parts[i + half];
      }
      const bool odd =
          ((__popcll(first & term.outerSigns) + __popcll(threadIdx.x & term.signs)) & 1) != 0;
      sum += (odd ? -parts[0] : parts[0]) * (term.re + term.im);
      if (t + 1 < termCount && terms[t + 1].slot == term.slot) continue;
      sum = warpSum(sum);
      if (threadIdx.x % kWarpSize == 0) warpSums[term.slot] += sum;
      sum = 0;
    }
  }
  __syncthreads();
  if (threadIdx.x >= slots) return;
  double total = 0;
  for (const auto& ofWarp : sums) total += ofWarp[threadIdx.x];
  partial[(item * slots + threadIdx.x) * chunks + blockIdx.x % chunks] = total;
}

const std::pair<Array, Array>& recordsOf(PauliPass& pass, Workspace& workspace) {
  auto& records = pass.onGpu[Place::gpu().id];
  if (!records)
    records = std::make_shared<std::pair<Array, Array>>(uploadRecords(pass.terms),
                                                        uploadRecords(pass.targets));
  workspace.keepForGraph(records);
  return *records;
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

void ExpectationOp::gpu(const ExpectationProblem& problem, Workspace& workspace) {
  constexpr uint64_t kBlocks = 2048;
  std::vector<PauliPass>& passes = problem.observables->passes(problem.qubits);
  VLOG(1) << "  " << problem.observables->terms().size() << " terms in " << passes.size()
          << " passes";
  forEachStateRun<double>(problem, problem.out, workspace, [&](auto zero, const auto& run) {
    using T = decltype(zero);
    TileShape shape{{}, 0, static_cast<int>(passes[0].basis.size())};
    const uint64_t chunks =
        std::clamp(kBlocks / run.count, uint64_t{1}, bit(run.qubits - shape.bits));
    auto* partial = workspace.take<double>(
        run.count * std::min(PauliPass::kMaxSlots, problem.out.size) * chunks);
    for (PauliPass& pass : passes) {
      std::copy(pass.basis.begin(), pass.basis.end(), shape.basis);
      shape.pivots = pass.pivots;
      const auto& [terms, targets] = recordsOf(pass, workspace);
      const size_t slots = pass.targets.size();
      launch(sumPaulis<T>, blocksFor(run.count * chunks, 1), kThreads, run, shape,
             static_cast<const TileTerm*>(terms.data()), pass.terms.size(), slots, chunks, partial);
      launch(finishSums<T>, blocksFor(run.count * slots, kWarps), kThreads, run, partial, slots,
             chunks, static_cast<const int64_t*>(targets.data()), false);
    }
  });
}

}  // namespace paddle
