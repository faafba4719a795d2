// Runs a pass in complex128 as rounds on the tensor cores. A thread block keeps its tile in shared
// memory. In a round, four neighbouring threads hold the values of two targets, and each holds both
// values of the third. The amplitudes are the rows of a real matrix, with their real and imaginary
// parts as columns, and a warp multiplies 16 such rows at a time by the round's matrix.
#include <cuda_pipeline_primitives.h>

#include "paddle/function/circuit/gpu/BlockGpu.cuh"
#include "paddle/function/circuit/gpu/PassArgs.cuh"
#include "paddle/math/gpu/Fp64Product.cuh"

namespace paddle {
namespace {

using Value = GpuComplex<double>;
using Loose = GpuType<complex128>::Loose;
using Sizes = GpuTileSizes<complex128>;
using Args = PassArgs<complex128>;

// A thread's addresses in shared memory.
struct OwnSlots {
  __device__ __forceinline__ explicit OwnSlots(const GpuSlots& all) : slots(all) {
    for (int j = 0; j < Sizes::kThreadBits; ++j)
      first ^= all.ofThreadBit[j] & -(threadIdx.x >> j & 1);
  }
  __device__ __forceinline__ Value& operator[](int i) const {
    unsigned offset = 0;
    for (int j = 0; j < Sizes::kBlockBits; ++j)
      offset ^= (i >> j & 1) != 0 ? slots.ofBlockBit[j] : 0;
    return sharedAt<Value>(first ^ offset);
  }

  const GpuSlots& slots;
  unsigned first = 0;
};

// Calls `move(inShared, inState)` for each of the thread's amplitudes.
template <class Move>
__device__ __forceinline__ void transfer(const Args& args, const Steps& steps,
                                         const GpuSlots& slots, const Move& move) {
  const OwnSlots own(slots);
  char* const first = firstAddress(args, blockIdx.x, args.state, steps);
#pragma unroll
  for (int i = 0; i < 1 << Sizes::kBlockBits; ++i) {
    int64_t offset = 0;
    for (int j = 0; j < Sizes::kBlockBits; ++j)
      offset += (i >> j & 1) != 0 ? steps.ofBlockBit[j] : 0;
    move(own[i], first + offset);
  }
}

__device__ __forceinline__ void load(const Args& args) {
  const auto& slots = *reinterpret_cast<const GpuSlots*>(args.records);
  if (!args.plain) {
    return transfer(args, args.load, slots, [](Value& to, const char* from) {
      to = *reinterpret_cast<const Loose*>(from);
    });
  }
  transfer(args, args.load, slots,
           [](Value& to, const char* from) { __pipeline_memcpy_async(&to, from, sizeof(Value)); });
  __pipeline_commit();
  __pipeline_wait_prior(0);
}

template <class Stored>
__device__ __forceinline__ void store(const Args& args, const GpuSlots& slots) {
  transfer(args, args.store, slots,
           [](const Value& from, char* to) { *reinterpret_cast<Stored*>(to) = from; });
}

// `prepare(z, third)` gives an amplitude its phases, where `third` is the value of that target.
template <bool kMixesThird, class Prepare>
__device__ __forceinline__ void multiply(const GpuRound& round, const Value (&quarters)[4],
                                         const Prepare& prepare) {
  const OwnSlots own(round.slots);
#pragma unroll
  for (int i = 0; i < 1 << Sizes::kBlockBits; i += 4) {
    Value x[4];
    for (int k = 0; k < 4; ++k) x[k] = prepare(own[i + k], k % 2);
    for (int to = 0; to < 2; ++to) {
      double sums[4] = {};
      for (int from = 0; from < 2; ++from) {
        if (!kMixesThird && from != to) continue;
        const Value quarter = quarters[2 * to + from];
        addFp64Products(sums, {x[from].re, x[from + 2].re, quarter.re},
                        {x[from].im, x[from + 2].im, quarter.im});
      }
      own[i + to] = {sums[0], sums[1]};
      own[i + to + 2] = {sums[2], sums[3]};
    }
  }
}

__device__ __forceinline__ void runRound(const GpuRound& round, const Value (&quarters)[4],
                                         unsigned id) {
  const unsigned mask = ((id & 1) != 0 ? round.signs[0] : 0) ^ ((id & 2) != 0 ? round.signs[1] : 0);
  const unsigned signs[] = {static_cast<unsigned>(__popc(id & mask)) << 31,
                            static_cast<unsigned>(__popc(id & (mask ^ round.signs[2]))) << 31};
  const auto withSign = [&](Value z, int third) {
    return Value{withSignFlipped(z.re, signs[third]), withSignFlipped(z.im, signs[third])};
  };
  if (round.terms == 0)
    return round.targets == 3 ? multiply<true>(round, quarters, withSign)
                              : multiply<false>(round, quarters, withSign);
  Value factors[] = {withSign({1, 0}, 0), withSign({1, 0}, 1)};
  const auto* terms = reinterpret_cast<const GpuTerm<double>*>(&round + 1);
#pragma unroll 1
  for (int at = 0; at < round.terms; ++at) {
    const Value factor =
        choose((~id & terms[at].mask) == 0, Value{terms[at].re, terms[at].im}, Value{1, 0});
    if (terms[at].angle == 0) factors[0] = factors[0] * factor;
    factors[1] = factors[1] * factor;
  }
  multiply<true>(round, quarters, [&](Value z, int third) { return factors[third] * z; });
}

__global__ void __launch_bounds__(1 << Sizes::kThreadBits, 3)
    runRounds(const __grid_constant__ Args args, const Value* __restrict__ fragments) {
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 900
  load(args);
  const unsigned id = idOf(args, blockIdx.x);
  fragments += threadIdx.x % kWarpSize;
  for (unsigned read = sizeof(GpuSlots);; fragments += kFragmentsOfRound) {
    const auto& round = *reinterpret_cast<const GpuRound*>(args.records + read);
    if (round.targets == 0) {
      __syncthreads();
      return args.plain ? store<Value>(args, round.slots) : store<Loose>(args, round.slots);
    }
    Value quarters[4];
    for (int k = 0; k < 4; ++k) quarters[k] = fragments[k * kWarpSize];
    __syncthreads();
    runRound(round, quarters, id);
    read += sizeof(GpuRound) + round.terms * sizeof(GpuTerm<double>);
  }
#endif
}

}  // namespace

bool hasRoundsKernel() {
  cudaFuncAttributes attributes{};
  checkCuda(cudaFuncGetAttributes(&attributes, reinterpret_cast<const void*>(runRounds)),
            "asking about a kernel");
  // The cards for graphics have the instruction too, at a small fraction of the speed.
  return attributes.ptxVersion >= 90 &&
         gpuAttribute(cudaDevAttrSingleToDoublePrecisionPerfRatio) <= 2;
}

void launchRounds(const GpuLaunch& launch, const GpuStates<complex128>& states,
                  const complex128* fragments) {
  const Args args = passArgsOf(launch, states);
  launchWithShared(runRounds, states.count << args.outerBits, 1U << Sizes::kThreadBits,
                   sizeof(Value) << (Sizes::kThreadBits + Sizes::kBlockBits), args,
                   reinterpret_cast<const Value*>(fragments + launch.firstFragment));
}

}  // namespace paddle
