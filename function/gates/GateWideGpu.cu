// Gates of three to six targets, as a matrix product on tiles in shared memory.
#include <algorithm>
#include <numeric>

#include "paddle/function/gates/GateGpu.cuh"
#include "paddle/function/gates/GateTileProduct.cuh"
#include "paddle/math/base/Log.h"

namespace paddle {
namespace {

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

// Writes the matrix to the workspace in strips, with its rows and columns in `order`. Host numbers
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
      const int at = start + i;
      const int row = at / kStripWidth<T> % side;
      const int col = at / kStripWidth<T> / side * kStripWidth<T> + at % kStripWidth<T>;
      const int64_t offset = numbers.offset(order[row] * side + order[col]);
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
  TileStep ofThreadBit[kTileThreadBits];
  /// For each of a thread's elements.
  TileStep ofElement[16];
};

// A block loads kSide rows of kGroups groups, multiplies them, and stores them as it loaded them.
template <class T, class A, int kSide>
__global__ void __launch_bounds__(kTileThreads, 3)
    applyByTile(const __grid_constant__ GroupMap<A> map, const __grid_constant__ TileOrder order,
                const typename GpuType<T>::Value* __restrict__ matrix) {
  using Value = typename GpuType<T>::Value;
  using Product = TileProduct<T, kSide>;
  constexpr int kGroups = Product::kGroups;
  constexpr int kPerThread = kTileSize<T> / kTileThreads;
  __shared__ Value tile[kSide * Product::kPitch];

  const int thread = static_cast<int>(threadIdx.x);
  TileStep own{order.start, 0, 0};
  for (int bit = 0; bit < kTileThreadBits; ++bit) {
    if ((thread >> bit & 1) != 0) own += order.ofThreadBit[bit];
  }
  const uint64_t firstGroup = uint64_t{blockIdx.x} * kGroups;
  A* amplitudes = map.first(firstGroup) + own.inState;
  const uint64_t remaining = map.groups - firstGroup;
  const int groupsLeft = (remaining < kGroups ? static_cast<int>(remaining) : kGroups) - own.group;

  Value loaded[kPerThread]{};
  for (int i = 0; i < kPerThread; ++i) {
    if (order.ofElement[i].group < groupsLeft) loaded[i] = amplitudes[order.ofElement[i].inState];
  }
  for (int i = 0; i < kPerThread; ++i) tile[own.inTile + order.ofElement[i].inTile] = loaded[i];
  __syncthreads();
  Product::apply(matrix, tile);
  __syncthreads();
  // Without this, the compiler keeps every element's two addresses from above, and spills them.
  asm volatile("" : "+l"(amplitudes), "+r"(own.inTile));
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
  std::copy_n(ofBit.begin(), kTileThreadBits, order.ofThreadBit);
  for (int i = 0; i < tileSize / kTileThreads; ++i) {
    for (int bit = 0; (i >> bit) != 0; ++bit) {
      if ((i >> bit & 1) != 0) order.ofElement[i] += ofBit[kTileThreadBits + bit];
    }
  }
  return order;
}

}  // namespace

void applyWideGateOnGpu(const GateProblem& problem, const GateRows& rows, Workspace& workspace) {
  CALL_LOG(1) << "  tiles in shared memory: " << problem.targetCount << " targets";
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
      launch(kernel, blocksFor(map.groups, kTileSize<T> / rows.count), kTileThreads, map,
             tileOrder(problem, rows, map.stateStride, kTileSize<T>), matrix);
    });
  });
}

}  // namespace paddle
