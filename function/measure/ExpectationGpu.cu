#include <array>

#include "paddle/function/ProgressScope.h"
#include "paddle/function/measure/MeasureGpu.cuh"
#include "paddle/function/measure/PauliRecordsGpu.h"
#include "paddle/math/base/Bits.h"
#include "paddle/math/base/Log.h"

namespace paddle {
namespace {

constexpr int kOwn = 1 << kPauliOwnBits;
constexpr int kParts = kOwn / 2;
constexpr int kThreads = 1 << kPauliThreadBits;

struct PassArgs {
  /// A thread loads the indices that are the exclusive or of these and the tile's first.
  uint64_t ofThreadBit[kPauliThreadBits];
  uint64_t ofElement[kOwn];
  uint64_t pivots;
  int tileBits;
  const PauliStage* stages;
  size_t stageCount;
  const PauliGroup* groups;
  const PauliWeight* weights;
  unsigned slots;
  /// The thread blocks of one state.
  unsigned chunks;
  double* partial;
};

// The sums of one warp. Each lane keeps every 32nd, and its own share of the current one.
class SlotSums {
 public:
  __device__ __forceinline__ void add(int slot, double weight, double value) {
    if (slot != slot_) flush();
    slot_ = slot;
    current_ = fma(weight, value, current_);
  }

  template <class Visit>
  __device__ __forceinline__ void finish(const Visit& visit) {
    flush();
    for (int i = 0; i < kKept; ++i) visit(slotOf(i), kept_[i]);
  }

 private:
  static constexpr int kKept = PauliPass::kMaxSlots / kWarpSize;

  static __device__ int slotOf(int i) {
    return i * kWarpSize + static_cast<int>(threadIdx.x % kWarpSize);
  }

  __device__ __forceinline__ void flush() {
    const double sum = warpSum(current_);
    for (int i = 0; i < kKept; ++i) kept_[i] += slotOf(i) == slot_ ? sum : 0;
    current_ = 0;
  }

  double kept_[kKept]{};
  double current_ = 0;
  int slot_ = 0;
};

// The code must be known at compile time.
__device__ __forceinline__ void makeParts(int code, const Wide (&own)[kOwn],
                                          double (&parts)[kParts]) {
  const int across = code < PauliGroup::kSums ? 1 << code % kPauliOwnBits : kParts;
#pragma unroll
  for (int i = 0; i < kParts; ++i) {
    const Wide low = own[i + (i & -across)];
    const Wide high = own[i + (i & -across) + across];
    if (code < PauliGroup::kSums) {
      const Wide product = conjugateIf(true, high) * low;
      parts[i] = code < PauliGroup::kImaginary ? product.re : product.im;
    } else {
      const double weight = high.re * high.re + high.im * high.im;
      parts[i] =
          fma(low.re, low.re, fma(low.im, low.im, code == PauliGroup::kSums ? weight : -weight));
    }
  }
}

__device__ __forceinline__ double signedSum(const double (&parts)[kParts], unsigned signs) {
  double sums[kParts];
  for (int i = 0; i < kParts; ++i) sums[i] = parts[i];
#pragma unroll
  for (int half = kParts / 2; half > 0; half /= 2) {
    const double sign = (signs & half) != 0 ? -1.0 : 1.0;
    for (int i = 0; i < half; ++i) sums[i] = fma(sign, sums[i + half], sums[i]);
  }
  return sums[0];
}

__device__ __forceinline__ double signedWeight(PauliWeight weight, uint64_t id) {
  const uint64_t signs = weight.signs & id;
  const uint64_t odd = __popc(static_cast<unsigned>(signs ^ signs >> 32));
  return __longlong_as_double(__double_as_longlong(weight.value) ^
                              static_cast<long long>(odd << 63));
}

template <class Bits>
__device__ Bits combined(const Bits* vectors, int count, unsigned choice) {
  Bits result = 0;
#pragma unroll
  for (int j = 0; j < count; ++j) result ^= (choice >> j & 1) != 0 ? vectors[j] : 0;
  return result;
}

// Each of a state's blocks takes its tiles in turn through shared memory.
template <class T>
__global__ void __launch_bounds__(kThreads, 2)
    sumPaulis(const __grid_constant__ StateRun<T> run, const __grid_constant__ PassArgs args) {
  Wide* const tile = sharedValues<Wide>();
  const uint64_t item = blockIdx.x / args.chunks;
  const uint64_t ofThread = combined(args.ofThreadBit, kPauliThreadBits, threadIdx.x);
  SlotSums sums;
  for (uint64_t number = blockIdx.x % args.chunks; number >> (run.qubits - args.tileBits) == 0;
       number += args.chunks) {
    const uint64_t first = spreadBits(number, args.pivots) ^ ofThread;
    typename GpuType<T>::Value loaded[kOwn];
    for (int i = 0; i < kOwn; ++i) loaded[i] = run.at(item, first ^ args.ofElement[i]);
    __syncthreads();
    for (int i = 0; i < kOwn; ++i)
      tile[i * blockDim.x + threadIdx.x] = {loaded[i].re, loaded[i].im};
    __syncthreads();

    const uint64_t id = number << kPauliThreadBits | threadIdx.x;
    const PauliGroup* groups = args.groups;
    const PauliWeight* weights = args.weights;
#pragma unroll 1
    for (size_t s = 0; s < args.stageCount; ++s) {
      const PauliStage stage = args.stages[s];
      const unsigned start = combined(stage.ofThreadBit, kPauliThreadBits, threadIdx.x);
      Wide own[kOwn];
      for (int i = 0; i < kOwn; ++i)
        own[i] = tile[start ^ combined(stage.ofOwnBit, kPauliOwnBits, i)];
#pragma unroll
      for (int code = 0; code <= PauliGroup::kDifferences; ++code) {
        if ((stage.codes >> code & 1) == 0) continue;
        double parts[kParts];
        makeParts(code, own, parts);
#pragma unroll 1
        for (bool last = false; !last; ++groups) {
          const PauliGroup group = *groups;
          double weight = signedWeight(*weights++, id);
#pragma unroll 2
          for (unsigned left = group.terms - 1; left > 0; --left)
            weight += signedWeight(*weights++, id);
          sums.add(group.slot, weight, signedSum(parts, group.signs));
          last = group.last != 0;
        }
      }
    }
  }
  const unsigned warps = blockDim.x / kWarpSize;
  sums.finish([&](unsigned slot, double sum) {
    const uint64_t chunk = (item * args.slots + slot) * args.chunks + blockIdx.x % args.chunks;
    if (slot < args.slots) args.partial[chunk * warps + threadIdx.x / kWarpSize] = sum;
  });
}

PassArgs argsOf(const PauliPass& pass, const PauliRecords& records) {
  std::array<uint64_t, PauliPass::kMaxTileBits> basis{};
  std::copy(pass.basis.begin(), pass.basis.end(), basis.begin());
  PassArgs args{{},
                {},
                pass.pivots,
                static_cast<int>(pass.basis.size()),
                static_cast<const PauliStage*>(records.stages.data()),
                records.stageCount,
                static_cast<const PauliGroup*>(records.groups.data()),
                static_cast<const PauliWeight*>(records.weights.data()),
                static_cast<unsigned>(pass.targets.size())};
  std::copy_n(basis.begin(), records.threadBits, args.ofThreadBit);
  for (unsigned i = 1; i < kOwn; ++i)
    args.ofElement[i] = args.ofElement[i & (i - 1)] ^ basis[records.threadBits + lowestBit(i)];
  return args;
}

}  // namespace

void ExpectationOp::gpu(const ExpectationProblem& problem, Workspace& workspace) {
  constexpr uint64_t kBlocks = 2048;
  std::vector<PauliPass>& passes = problem.observables->passes(problem.qubits);
  CALL_LOG(1) << "  " << problem.observables->terms().size() << " terms in " << passes.size()
              << " passes";
  forEachStateRun<double>(problem, problem.out, workspace, [&](auto zero, const auto& run) {
    using T = decltype(zero);
    for (PauliPass& pass : passes) {
      if (&pass != passes.data()) ProgressScope::repeatReport(DEVICE_TYPE_GPU);
      std::shared_ptr<PauliRecords>& records = pass.onGpu[Place::gpu().id];
      if (!records) records = std::make_shared<PauliRecords>(pass);
      workspace.keepForGraph(records);
      const unsigned threads = 1U << records->threadBits;
      PassArgs args = argsOf(pass, *records);
      args.chunks = std::clamp(kBlocks / run.count, uint64_t{1}, bit(run.qubits - args.tileBits));
      const uint64_t warps = uint64_t{args.chunks} * threads / kWarpSize;
      const Workspace::Reuse reuse(workspace);
      args.partial = workspace.take<double>(run.count * args.slots * warps);
      launchWithShared(sumPaulis<T>, blocksFor(run.count * args.chunks, 1), threads,
                       sizeof(Wide) * kOwn * threads, run, args);
      launch(finishSums<T>, blocksFor(run.count * args.slots, kThreads / kWarpSize), kThreads, run,
             args.partial, args.slots, warps, static_cast<const int64_t*>(records->targets.data()),
             false);
    }
  });
}

}  // namespace paddle
