// Gates of three to six targets, as a matrix product on tiles in shared memory.
#include <algorithm>
#include <numeric>

#include "paddle/function/gates/GateGpu.cuh"

namespace paddle {
namespace {

constexpr int kThreadBits = 8;
constexpr int kThreads = 1 << kThreadBits;
constexpr int kRowsPerThread = 4;
// Small enough for the 4 KB of kernel arguments that every GPU takes.
constexpr int kEntriesPerLaunch = 128;

// Part of the matrix: either its values, or where they lie on the GPU.
template <class T>
struct MatrixPart {
  const typename GpuType<T>::Loose* numbers;
  union {
    typename GpuType<T>::Value value;
    int64_t offset;
  } entries[kEntriesPerLaunch];
};

template <class T>
__global__ void placeMatrixPart(typename GpuType<T>::Value* to,
                                const __grid_constant__ MatrixPart<T> part) {
  const auto& entry = part.entries[threadIdx.x];
  if (part.numbers != nullptr) {
    to[threadIdx.x] = part.numbers[entry.offset];
  } else {
    to[threadIdx.x] = entry.value;
  }
}

// Writes the matrix to the workspace by columns, with its rows and columns in `order`. Host numbers
// go as kernel arguments: unlike a copy, that reads them now, also while a graph is captured.
template <class T>
const typename GpuType<T>::Value* placeMatrix(const GateProblem& problem,
                                              const std::vector<int>& order, Workspace& workspace) {
  const auto side = static_cast<int>(order.size());
  auto* matrix = workspace.take<typename GpuType<T>::Value>(side * side);
  const GateNumbers& numbers = problem.numbers;
  MatrixPart<T> part{};
  if (numbers.onGpu) part.numbers = static_cast<decltype(part.numbers)>(numbers.data);
  const int count = std::min(side * side, kEntriesPerLaunch);
  for (int start = 0; start < side * side; start += count) {
    for (int i = 0; i < count; ++i) {
      const int64_t offset =
          numbers.offset(order[(start + i) % side] * side + order[(start + i) / side]);
      if (numbers.onGpu) {
        part.entries[i].offset = offset;
      } else {
        part.entries[i].value = GpuType<T>::from(static_cast<const T*>(numbers.data)[offset]);
      }
    }
    launch(placeMatrixPart<T>, 1, count, matrix + start, part);
  }
  return matrix;
}

// 32 KB: 16 amplitudes for each thread in single precision, and 8 in double.
template <class T>
constexpr int kTile = 32768 / sizeof(T);

// A tile's elements are numbered in the order of memory, so that neighbouring threads load
// neighbouring amplitudes. Each bit of that number belongs to the row or to the group, and adds its
// own step to where the element lies.
struct TileStep {
  int64_t inState;
  int inTile;
  int group;

  __host__ __device__ void operator+=(const TileStep& other) {
    inState += other.inState;
    inTile += other.inTile;
    group += other.group;
  }
};

struct TileOrder {
  /// What the controls add to every element's place in the state.
  int64_t start;
  /// For each bit of a thread's number.
  TileStep ofThreadBit[kThreadBits];
  /// For each of a thread's elements.
  TileStep ofElement[16];
};

// The padding spreads a group's rows over the banks, for when the targets are the low bits.
constexpr int kTilePadding = 1;

// A block loads kSide rows of kGroups groups. Each thread then computes four rows of a few groups,
// with neighbouring threads on neighbouring groups, and the block stores the tile as it loaded it.
template <class T, class A, int kSide>
__global__ void __launch_bounds__(kThreads, 3)
    applyByTile(const __grid_constant__ GroupMap<A> map, const __grid_constant__ TileOrder order,
                const typename GpuType<T>::Value* __restrict__ matrix) {
  using Value = typename GpuType<T>::Value;
  constexpr int kGroups = kTile<T> / kSide;
  constexpr int kPitch = kGroups + kTilePadding;
  constexpr int kPerThread = kTile<T> / kThreads;
  constexpr int kGroupsPerThread = kPerThread / kRowsPerThread;
  constexpr int kAcross = kGroups / kGroupsPerThread;
  __shared__ Value tile[kSide * kPitch];

  const int thread = static_cast<int>(threadIdx.x);
  TileStep own{order.start, 0, 0};
  for (int bit = 0; bit < kThreadBits; ++bit) {
    if ((thread >> bit & 1) != 0) own += order.ofThreadBit[bit];
  }
  const uint64_t firstGroup = uint64_t{blockIdx.x} * kGroups;
  A* const amplitudes = map.first(firstGroup) + own.inState;
  const uint64_t remaining = map.groups - firstGroup;
  const int groupsLeft = (remaining < kGroups ? static_cast<int>(remaining) : kGroups) - own.group;

  Value loaded[kPerThread]{};
  for (int i = 0; i < kPerThread; ++i) {
    if (order.ofElement[i].group < groupsLeft) loaded[i] = amplitudes[order.ofElement[i].inState];
  }
  for (int i = 0; i < kPerThread; ++i) tile[own.inTile + order.ofElement[i].inTile] = loaded[i];
  __syncthreads();

  const int top = thread / kAcross * kRowsPerThread;
  const int left = thread % kAcross;
  Value sums[kRowsPerThread][kGroupsPerThread]{};
#pragma unroll 8
  for (int col = 0; col < kSide; ++col) {
    struct alignas(16) Entries {
      Value at[kRowsPerThread];
    };
    const Entries entries = *reinterpret_cast<const Entries*>(matrix + col * kSide + top);
    for (int g = 0; g < kGroupsPerThread; ++g) {
      const Value amplitude = tile[col * kPitch + left + g * kAcross];
      for (int r = 0; r < kRowsPerThread; ++r) {
        sums[r][g] = multiplyAdd(entries.at[r], amplitude, sums[r][g]);
      }
    }
  }
  __syncthreads();
  for (int r = 0; r < kRowsPerThread; ++r) {
    for (int g = 0; g < kGroupsPerThread; ++g) {
      tile[(top + r) * kPitch + left + g * kAcross] = sums[r][g];
    }
  }
  __syncthreads();
  for (int i = 0; i < kPerThread; ++i) {
    const TileStep& step = order.ofElement[i];
    if (step.group < groupsLeft) amplitudes[step.inState] = tile[own.inTile + step.inTile];
  }
}

TileOrder tileOrder(const GateProblem& problem, const GateRows& rows, int64_t stateStride,
                    int tileSize) {
  const int groups = tileSize / rows.count;
  std::vector<TileStep> ofBit;
  int row = 1;
  int group = 1;
  for (int bit = 0; row < rows.count || group < groups; ++bit) {
    // Past the state's own bits, the free bits count the states of the batch.
    const bool inState = bit < problem.qubits;
    const int64_t step = inState ? problem.stride * (int64_t{1} << bit)
                                 : stateStride * (int64_t{1} << (bit - problem.qubits));
    if (!inState || (rows.fixedMask >> bit & 1) == 0) {
      if (group < groups) ofBit.push_back({step, group, group});
      group = std::min(2 * group, groups);
    } else if ((problem.controlMask >> bit & 1) == 0) {
      ofBit.push_back({step, row * (groups + kTilePadding), 0});
      row *= 2;
    }
  }
  TileOrder order{static_cast<int64_t>(problem.controlMask) * problem.stride};
  std::copy_n(ofBit.begin(), kThreadBits, order.ofThreadBit);
  for (int i = 0; i < tileSize / kThreads; ++i) {
    for (int bit = 0; (i >> bit) != 0; ++bit) {
      if ((i >> bit & 1) != 0) order.ofElement[i] += ofBit[kThreadBits + bit];
    }
  }
  return order;
}

}  // namespace

void applyWideGateOnGpu(const GateProblem& problem, const GateRows& rows, Workspace& workspace) {
  VLOG(1) << "  tiles in shared memory: " << problem.targetCount << " targets";
  std::vector<int> order(rows.count);
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](int a, int b) { return rows.bits[a] < rows.bits[b]; });
  visitAmplitudeType(problem, [&](auto zero, auto amplitude) {
    using T = decltype(zero);
    using A = decltype(amplitude);
    const auto* matrix = placeMatrix<T>(problem, order, workspace);
    const auto kernel = rows.count == 8    ? applyByTile<T, A, 8>
                        : rows.count == 16 ? applyByTile<T, A, 16>
                        : rows.count == 32 ? applyByTile<T, A, 32>
                                           : applyByTile<T, A, 64>;
    forEachStateRun<A>(problem, rows, [&](const GroupMap<A>& map) {
      launch(kernel, blocksFor(map.groups, kTile<T> / rows.count), kThreads, map,
             tileOrder(problem, rows, map.stateStride, kTile<T>), matrix);
    });
  });
}

}  // namespace paddle
