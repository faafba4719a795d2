// Each block of threads walks its own share of the shots. A state of one tile stays in shared
// memory throughout. A larger one lies in global memory, and passes through the block by tiles.
// The threads share a gate's groups of amplitudes, and all of them follow the classical steps.
#include "paddle/function/circuit/shots/ShotsOp.h"
#include "paddle/math/gpu/Kernel.cuh"

namespace paddle {
namespace {

constexpr int kMaxThreads = 256;
constexpr int kBlocksOnOneProcessor = 2;
constexpr size_t kStateBytes = size_t{4} << 30;

// It follows the tile in shared memory.
struct Exchange {
  double values[kMaxThreads / kWarpSize];
  int counters[2];
};

// Apart from the walk, so that the gates have all the registers.
template <bool kWeighs>
__device__ __attribute__((noinline)) double applyInBlock(const GateCall call) {
  return applyPlainly<kWeighs>(call, threadIdx.x, blockDim.x);
}

struct Block {
  static constexpr int kReadsAtOnce = 8;

  Exchange& shared;

  __device__ static int rank() { return static_cast<int>(threadIdx.x); }
  __device__ static int size() { return static_cast<int>(blockDim.x); }
  __device__ static void sync() { __syncthreads(); }
  __device__ static bool goesOn() { return true; }

  template <class Join>
  __device__ double reduce(double value, const Join& join) const {
    for (int apart = kWarpSize / 2; apart > 0; apart /= 2)
      value = join(value, shuffleXor(value, apart));
    sync();
    if (rank() % kWarpSize == 0) shared.values[rank() / kWarpSize] = value;
    sync();
    value = shared.values[0];
    for (int warp = 1; warp < size() / kWarpSize; ++warp) value = join(value, shared.values[warp]);
    return value;
  }

  __device__ double sum(double value) const {
    return reduce(value, [](double a, double b) { return a + b; });
  }
  __device__ int least(int value) const {
    return static_cast<int>(reduce(value, [](double a, double b) { return a < b ? a : b; }));
  }

  __device__ void resetCounters() const {
    if (rank() < 2) shared.counters[rank()] = 0;
    sync();
  }
  __device__ int next(int which) const { return atomicAdd(&shared.counters[which], 1); }

  __device__ static void apply(const GateCall& call) {
    applyInBlock<false>(call);
    sync();
  }
  __device__ double weigh(const GateCall& call) const { return sum(applyInBlock<true>(call)); }
};

// `all` has the first block's memory, which the others' follows.
__global__ void __launch_bounds__(kMaxThreads, kBlocksOnOneProcessor)
    runShots(const __grid_constant__ ShotJob job, const WorkerMemory all, int32_t* failure) {
  auto* tile = sharedValues<Amplitude>();
  Block crew{*reinterpret_cast<Exchange*>(tile + (1 << job.tables.tileBits))};
  const size_t own = blockIdx.x;
  const WorkerMemory memory{
      job.tables.tileBits == job.tables.qubits ? tile : all.state + own * job.amplitudes(), tile,
      all.copies + own * job.copies * job.amplitudes(), all.memory + own * job.memoryWords(),
      all.weights + own * job.weightCount()};
  const int failed = ShotWalk<Block>(job, memory, crew)
                         .run(static_cast<int>(own * job.shots / gridDim.x),
                              static_cast<int>((own + 1) * job.shots / gridDim.x));
  if (failed != 0 && threadIdx.x == 0) atomicMax(failure, failed);
}

}  // namespace

void ShotsOp::gpu(const ShotsProblem& problem, Workspace& workspace) {
  ShotProgram& own = *problem.own;
  const auto sharedBytes = [](int bits) { return (sizeof(Amplitude) << bits) + sizeof(Exchange); };
  if (!own.encoded) {
    const bool fits = sharedBytes(kGpuTileBits) <= maxSharedBytes();
    own.encoded.emplace(own.program, own.terms, fits ? kGpuTileBits : kGpuTileBits - 1);
  }
  std::shared_ptr<const Array>& uploaded = own.onGpu[Place::gpu().id];
  if (!uploaded) uploaded = std::make_shared<Array>(uploadRecords(own.encoded->bytes()));
  workspace.keepForGraph(uploaded);
  const ShotTables tables = own.encoded->at(uploaded->data());

  const int threads = std::clamp(1 << tables.qubits >> 3, kWarpSize, kMaxThreads);
  const size_t resident = size_t{1} * gpuAttribute(cudaDevAttrMultiProcessorCount) *
                          kBlocksOnOneProcessor * (kMaxThreads / threads);
  const size_t blocks =
      std::max<size_t>(std::min({resident, kStateBytes / (sizeof(Amplitude) << tables.qubits),
                                 static_cast<size_t>(problem.shots)}),
                       1);
  const ShotJob job = problem.jobOf(tables, static_cast<int>(blocks), kStateBytes, workspace);
  const size_t states = blocks * job.amplitudes();
  const WorkerMemory all{workspace.take<Amplitude>(tables.tileBits < tables.qubits ? states : 0),
                         nullptr, workspace.take<Amplitude>(job.copies * states),
                         workspace.take<uint64_t>(blocks * job.memoryWords()),
                         workspace.take<double>(blocks * job.weightCount())};
  auto* failure = workspace.take<int32_t>(1);
  const auto clear = [](void* data, size_t bytes) {
    if (bytes > 0)
      checkCuda(cudaMemsetAsync(data, 0, bytes, Stream().handle()), "clearing results");
  };
  clear(failure, sizeof(int32_t));
  clear(job.bits, problem.bits->bytes());
  clear(job.values, problem.values->bytes());
  launchWithShared(runShots, blocks, threads, sharedBytes(tables.tileBits), job, all, failure);
  problem.deliver(job, failure);
}

}  // namespace paddle
