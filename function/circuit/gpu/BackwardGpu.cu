// The kernels of a gradient's walk backwards. plan/Backward.h has the method.
#include "paddle/function/circuit/gpu/TileThread.cuh"
#include "paddle/function/circuit/run/ChainRule.h"

namespace paddle {
namespace {

constexpr int kWarps = (1 << kBackwardThreadBits) / kWarpSize;

// Takes the inner product at each bound angle, while the state's block and the costate's are in
// registers. Each warp adds its share to a sum of its own in shared memory.
template <class T>
class Probes {
  using R = PartOf<T>;
  static constexpr int kBits = GpuTileSizes<T>::kBlockBits;
  using Blocks = RegisterBlock<R, kBits>[2];

 public:
  __device__ __forceinline__ explicit Probes(double* sums) : sum_(sums + threadIdx.x / kWarpSize) {}

  __device__ __forceinline__ void beforeFactor(const Blocks& blocks, const GpuOp<R>& op,
                                               unsigned id) {
    const int count = op.terms >> kTermBits;
    if (count == 0) return;
    const auto* terms =
        reinterpret_cast<const GpuTerm<R>*>(&op + 1) + (op.terms & ((1 << kTermBits) - 1));
    const int code = op.code;
    R product = 0;
    if (code == kCodeParity) {
      const auto& parity = *reinterpret_cast<const GpuParity*>(terms + count);
      product = withSignFlipped(phaseProduct(blocks, op.detail, parity.odd),
                                __popc(id & parity.idMask) << 31);
    } else if (code == kCodeAnyPhase || (code >= kCodePhase2 && code < kCodePhase1)) {
      product = phaseProduct(blocks, op.detail, 0);
    } else {
      withConstant<0, kBits>(targetOf(code), [&](auto j) {
        product = phaseProduct(blocks, 1 << decltype(j)::value, 0);
      });
    }
#pragma unroll 1
    for (int i = 0; i < count; ++i) add((~id & terms[i].mask) == 0 ? product : 0);
  }

  __device__ __forceinline__ void afterRotation(const Blocks& blocks, const GpuOp<R>& op) {
    if (op.code < kCodeRealRotation || op.code >= kCodeAnyPhase || op.detail < 0) return;
    R plus = 0;
    R minus = 0;
    withConstant<0, kBits>(targetOf(op.code), [&](auto j) {
      constexpr int kTarget = 1 << decltype(j)::value;
#pragma unroll
      for (int i = 0; i < 1 << kBits; ++i) {
        const auto g = blocks[1].at[i];
        const auto x = blocks[0].at[i ^ kTarget];
        R& sum = (i & kTarget) == 0 ? plus : minus;
        sum = fma(g.re, x.re, fma(g.im, x.im, sum));
      }
    });
    add(plus - minus);
  }

 private:
  // Of a shear, a rotation or a phase on one bit.
  static __device__ __forceinline__ int targetOf(int code) {
    static_assert(kCodeRealShear == 5 && kCodePhase1 % 5 == 0 && kCodeRealRotation % 5 == 0 &&
                  kCodeRotation % 5 == 0);
    return code % 5;
  }

  // The imaginary part of the inner product where `mask` is set, negated where `odd` has bit i.
  static __device__ __forceinline__ R phaseProduct(const Blocks& blocks, unsigned mask,
                                                   unsigned odd) {
    R plus = 0;
    R minus = 0;
#pragma unroll
    for (int i = 0; i < 1 << kBits; ++i) {
      if ((i & mask) != mask) continue;
      const unsigned sign = odd << (31 - i) & 0x80000000;
      plus = fma(withSignFlipped(blocks[1].at[i].re, sign), blocks[0].at[i].im, plus);
      minus = fma(withSignFlipped(blocks[1].at[i].im, sign), blocks[0].at[i].re, minus);
    }
    return plus - minus;
  }

  __device__ __forceinline__ void add(double value) {
    if (blockDim.x >= kWarpSize) {
      value = sumOverLanes(value);
    } else {
      value = sumOverLanes(value, static_cast<int>(blockDim.x), (1U << blockDim.x) - 1);
    }
    if (threadIdx.x % kWarpSize == 0) *sum_ += value;
    sum_ += kWarps;
  }

  double* sum_;
};

// Each of a state's `chunks` thread blocks takes its tiles in turn. Each thread holds one block of
// the state and the same block of the costate, and the two use shared memory one after the other.
template <class T>
__global__ void __launch_bounds__(1 << kBackwardThreadBits, 2)
    runBackwardPass(const __grid_constant__ PassArgs<T> args, char* costates, unsigned chunks,
                    unsigned slots, double* partial) {
  auto* const sums = reinterpret_cast<double*>(
      sharedValues<T>() + (1 << (args.threadBits + GpuTileSizes<T>::kBlockBits)));
  for (unsigned at = threadIdx.x; at < slots * kWarps; at += blockDim.x) sums[at] = 0;
  __syncthreads();
  const unsigned item = blockIdx.x / chunks;
  const unsigned chunk = blockIdx.x % chunks;
#pragma unroll 1
  for (unsigned tile = chunk; tile >> args.outerBits == 0; tile += chunks) {
    TileThread<T, 2> thread(args, item << args.outerBits | tile);
    Probes<T> probes(sums);
    thread.template transfer<false>(0, args.state);
    thread.template transfer<false>(1, costates);
    thread.template runRecords<GpuForm::kFull>(probes);
    // A pass of one stage may store where another thread loads.
    __syncthreads();
    thread.template transfer<true>(0, args.state);
    thread.template transfer<true>(1, costates);
  }
  for (unsigned slot = threadIdx.x; slot < slots; slot += blockDim.x) {
    double sum = 0;
    for (int warp = 0; warp < kWarps; ++warp) sum += sums[slot * kWarps + warp];
    partial[(uint64_t{item} * slots + slot) * chunks + chunk] = sum;
  }
}

// One warp for each parameter of each state.
__global__ void applyChainRule(const __grid_constant__ ChainRule rule) {
  const uint64_t at = gridThread() / kWarpSize;
  if (at >= rule.count * rule.parameterCount) return;
  const int lane = static_cast<int>(threadIdx.x) % kWarpSize;
  const double sum = sumOverLanes(rule.share(at, lane, kWarpSize));
  if (lane == 0) rule.byParameter[at] = sum;
}

}  // namespace

template <class T>
void launchBackwardPass(const GpuLaunch& launch, const GpuStates<T>& states, T* costates,
                        unsigned chunks, double* partial) {
  const PassArgs<T> args = passArgsOf(launch, states);
  const auto slots = static_cast<unsigned>(launch.angles.size());
  launchWithShared(runBackwardPass<T>, states.count * chunks, 1U << args.threadBits,
                   (sizeof(T) << (args.threadBits + GpuTileSizes<T>::kBlockBits)) +
                       sizeof(double) * kWarps * slots,
                   args, reinterpret_cast<char*>(costates), chunks, slots, partial);
}

void launchChainRule(const ChainRule& rule) {
  constexpr int kThreads = 128;
  launch(applyChainRule, blocksFor(rule.count * rule.parameterCount, kThreads / kWarpSize),
         kThreads, rule);
}

template void launchBackwardPass(const GpuLaunch& launch, const GpuStates<complex64>& states,
                                 complex64* costates, unsigned chunks, double* partial);
template void launchBackwardPass(const GpuLaunch& launch, const GpuStates<complex128>& states,
                                 complex128* costates, unsigned chunks, double* partial);

}  // namespace paddle
