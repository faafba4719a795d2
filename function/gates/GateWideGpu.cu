// Gates of three to six targets, as a matrix product on tiles in shared memory.
#include <algorithm>
#include <numeric>
#include <utility>

#include "paddle/function/gates/GateGpu.cuh"

namespace paddle {
namespace {

constexpr int kThreads = 256;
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
  auto* matrix = static_cast<typename GpuType<T>::Value*>(workspace.take(sizeof(T) * side * side));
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
// neighbouring amplitudes. Each bit of that number belongs either to the row or to the group.
struct TileOrder {
  /// For each bit, what it adds to `row << 16 | group`.
  unsigned bits[12];
  int64_t rowOffsets[kMaxGateRows];

  __device__ unsigned place(unsigned element, int fromBit, int toBit) const {
    unsigned sum = 0;
    for (int bit = fromBit; bit < toBit; ++bit) sum |= (element >> bit & 1) != 0 ? bits[bit] : 0;
    return sum;
  }
};

// A block loads kSide rows of kGroups groups. Each thread then computes four rows of a few groups,
// with neighbouring threads on neighbouring groups, and the block stores the tile as it loaded it.
template <class T, class A, int kSide>
__global__ void __launch_bounds__(kThreads)
    applyByTile(const __grid_constant__ GroupMap<A> map, const __grid_constant__ TileOrder order,
                const typename GpuType<T>::Value* __restrict__ matrix) {
  using Value = typename GpuType<T>::Value;
  constexpr int kGroups = kTile<T> / kSide;
  constexpr int kPerThread = kTile<T> / kThreads;
  constexpr int kGroupsPerThread = kPerThread / kRowsPerThread;
  constexpr int kAcross = kGroups / kGroupsPerThread;
  // The padding spreads a group's rows over the banks, for when the targets are the low bits.
  __shared__ Value tile[kSide][kGroups + 1];
  __shared__ A* firsts[kGroups];
  __shared__ int64_t rowOffsets[kSide];

  const int thread = static_cast<int>(threadIdx.x);
  for (int g = thread; g < kGroups; g += kThreads) {
    const uint64_t group = uint64_t{blockIdx.x} * kGroups + g;
    firsts[g] = group < map.groups ? map.first(group) : nullptr;
  }
  if (thread < kSide) rowOffsets[thread] = order.rowOffsets[thread];
  const unsigned own = order.place(thread, 0, 8);
  const auto forEachElement = [&](const auto& visit) {
#pragma unroll
    for (int i = 0; i < kPerThread; ++i) {
      const unsigned place = own | order.place(i * kThreads, 8, 12);
      A* first = firsts[place & 0xffff];
      visit(i, tile[place >> 16][place & 0xffff],
            first == nullptr ? nullptr : first + rowOffsets[place >> 16]);
    }
  };
  __syncthreads();
  Value loaded[kPerThread];
  forEachElement([&](int i, Value&, A* at) { loaded[i] = at != nullptr ? Value(*at) : Value{}; });
  forEachElement([&](int i, Value& slot, A*) { slot = loaded[i]; });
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
      const Value amplitude = tile[col][left + g * kAcross];
      for (int r = 0; r < kRowsPerThread; ++r) {
        sums[r][g] = multiplyAdd(entries.at[r], amplitude, sums[r][g]);
      }
    }
  }
  __syncthreads();
  for (int r = 0; r < kRowsPerThread; ++r) {
    for (int g = 0; g < kGroupsPerThread; ++g) tile[top + r][left + g * kAcross] = sums[r][g];
  }
  __syncthreads();
  forEachElement([&](int, Value& slot, A* at) {
    if (at != nullptr) *at = slot;
  });
}

TileOrder tileOrder(const GateProblem& problem, const GateRows& rows, const std::vector<int>& order,
                    int tileSize) {
  TileOrder tile{};
  for (int r = 0; r < rows.count; ++r) {
    tile.rowOffsets[r] = static_cast<int64_t>(rows.bits[order[r]]) * problem.stride;
  }
  // Past the state's own bits, the free bits count the states of the batch.
  int used = 0;
  int row = 1;
  int group = 1;
  for (int bit = 0; (1 << used) < tileSize; ++bit) {
    const bool fixed = bit < problem.qubits && (rows.fixedMask >> bit & 1) != 0;
    if (!fixed && group < tileSize / rows.count) {
      tile.bits[used++] = std::exchange(group, 2 * group);
    } else if (fixed && (problem.controlMask >> bit & 1) == 0) {
      tile.bits[used++] = std::exchange(row, 2 * row) << 16;
    }
  }
  return tile;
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
    const TileOrder tile = tileOrder(problem, rows, order, kTile<T>);
    const auto kernel = rows.count == 8    ? applyByTile<T, A, 8>
                        : rows.count == 16 ? applyByTile<T, A, 16>
                        : rows.count == 32 ? applyByTile<T, A, 32>
                                           : applyByTile<T, A, 64>;
    forEachStateRun<A>(problem, rows, [&](const GroupMap<A>& map) {
      launch(kernel, blocksFor(map.groups, kTile<T> / rows.count), kThreads, map, tile, matrix);
    });
  });
}

}  // namespace paddle
