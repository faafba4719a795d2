// One kernel runs every pass, by reading records. Compiling a kernel for each circuit would cost a
// hundred times what it saves.
#include "paddle/function/circuit/AngleEvaluation.h"
#include "paddle/function/circuit/gpu/TileThread.cuh"

namespace paddle {
namespace {

// A thread block takes one tile, and each of its threads one block of that. Between stages the
// threads exchange their amplitudes through shared memory.
// The bounds give the two forms 80 and 128 registers. Under the first the compiler moves
// matrices to uniform registers, but only just: after a change, check `-Xptxas -v` for spills.
template <class T, GpuForm kForm>
__global__ void __launch_bounds__(256, kForm == GpuForm::kLean ? 3 : 2)
    runPass(const __grid_constant__ PassArgs<T> args) {
  TileThread<T, 1> thread(args, blockIdx.x);
  NoProbes probes;
  thread.template transfer<false>(0, args.state);
  thread.findTileFactors();
  thread.template runRecords<kForm>(probes);
  // A pass of one stage may store where another thread loads.
  __syncthreads();
  thread.template transfer<true>(0, args.state);
}

// One thread for each angle of each state.
template <class R>
__global__ void bindAngles(GpuComplex<R>* bound, uint64_t count, uint64_t angles,
                           const AngleOp* code, const int64_t* starts, const double* parameters,
                           int64_t setStride, int64_t stride) {
  const uint64_t at = gridThread();
  if (at >= count) return;
  const double* own = parameters + static_cast<int64_t>(at / angles) * setStride;
  const double x = evaluateAngle(code + starts[at % angles], code + starts[at % angles + 1],
                                 [&](int index) { return own[index * stride]; });
  bound[at] = {static_cast<R>(cos(x)), static_cast<R>(sin(x))};
}

}  // namespace

template <class T>
void launchPass(const GpuLaunch& launch, const GpuStates<T>& states) {
  const PassArgs<T> args = passArgsOf(launch, states);
  const auto kernel =
      launch.form == GpuForm::kFull ? runPass<T, GpuForm::kFull> : runPass<T, GpuForm::kLean>;
  launchWithShared(
      kernel, states.count << args.outerBits, 1U << args.threadBits,
      sizeof(T) * (bit(args.threadBits + GpuTileSizes<T>::kBlockBits) + launch.tileFactors), args);
}

template <class T>
void launchBinding(const GpuAngles& angles, T* bound) {
  using R = PartOf<T>;
  constexpr int kThreads = 128;
  const uint64_t count = angles.sets * angles.count;
  launch(bindAngles<R>, blocksFor(count, kThreads), kThreads,
         reinterpret_cast<GpuComplex<R>*>(bound), count, angles.count, angles.ops, angles.starts,
         angles.parameters, angles.setStride, angles.stride);
}

template void launchPass(const GpuLaunch& launch, const GpuStates<complex64>& states);
template void launchPass(const GpuLaunch& launch, const GpuStates<complex128>& states);
template void launchBinding(const GpuAngles& angles, complex64* bound);
template void launchBinding(const GpuAngles& angles, complex128* bound);

}  // namespace paddle
