// Gates of one and two targets. They are bound by memory, and read and write only their rows.
#include "paddle/function/gates/GateGpu.cuh"
#include "paddle/math/base/Log.h"

namespace paddle {
namespace {

constexpr int kThreads = 512;
constexpr size_t kSectorBytes = 32;

template <int kRows>
struct RowOffsets {
  RowOffsets(const GateProblem& problem, const GateRows& rows) {
    for (int r = 0; r < kRows; ++r) at[r] = static_cast<int64_t>(rows.bits[r]) * problem.stride;
  }

  int64_t at[kRows];
};

// The rule of X, Y, Z and swap.
template <class T, int kRows>
struct Move {
  using Value = typename GpuType<T>::Value;

  explicit Move(const GateRows& rows) {
    for (int r = 0; r < kRows; ++r) turns[r] = rows.quarterTurns(r);
  }

  __device__ Value newRow(int row, const Value (&old)[kRows]) const {
    Value value = old[kRows - 1 - row];
    if (turns[row] % 2 == 1) value = {-value.im, value.re};
    return turns[row] >= 2 ? Value{-value.re, -value.im} : value;
  }

  int turns[kRows];
};

// The rule of a gate with numbers. Those on the host travel as kernel arguments.
template <class T, int kRows>
struct Mix {
  using Value = typename GpuType<T>::Value;
  using Loose = typename GpuType<T>::Loose;

  Mix(const GateProblem& problem, const GateRows& rows) : onGpu(problem.numbers.onGpu) {
    for (int at = 0; at < kRows * kRows; ++at) {
      const int index = rows.numberIndex(at / kRows, at % kRows);
      if (index < 0) continue;
      const Loose* number =
          static_cast<const Loose*>(problem.numbers.data) + problem.numbers.offset(index);
      if (onGpu) {
        addresses[at] = number;
      } else {
        values[at] = GpuType<T>::from(*reinterpret_cast<const T*>(number));
      }
    }
  }

  __device__ Value entry(int row, int col) const {
    const int at = row * kRows + col;
    return onGpu && addresses[at] != nullptr ? Value(*addresses[at]) : values[at];
  }

  __device__ Value newRow(int row, const Value (&old)[kRows]) const {
    Value sum = entry(row, 0) * old[0];
    for (int col = 1; col < kRows; ++col) sum = multiplyAdd(entry(row, col), old[col], sum);
    return sum;
  }

  bool onGpu;
  Value values[kRows * kRows]{};
  const Loose* addresses[kRows * kRows]{};
};

// One thread for each of kGroups groups, and neighbouring threads for neighbouring groups. Two
// loads in flight for each thread keep the memory busy.
template <int kRows, int kGroups, class A, class Rule>
__global__ void __launch_bounds__(kThreads)
    applyByGroup(const __grid_constant__ GroupMap<A> map, const RowOffsets<kRows> rows,
                 const __grid_constant__ Rule rule) {
  using Value = typename Rule::Value;
  const uint64_t start = uint64_t{blockIdx.x} * kGroups * kThreads + threadIdx.x;
  A* first[kGroups];
  Value old[kGroups][kRows];
#pragma unroll
  for (int g = 0; g < kGroups; ++g) {
    if (start + g * kThreads >= map.groups) break;
    first[g] = map.first(start + g * kThreads);
    for (int r = 0; r < kRows; ++r) old[g][r] = first[g][rows.at[r]];
  }
#pragma unroll
  for (int g = 0; g < kGroups; ++g) {
    if (start + g * kThreads >= map.groups) break;
    Value result[kRows];
    for (int r = 0; r < kRows; ++r) result[r] = rule.newRow(r, old[g]);
    for (int r = 0; r < kRows; ++r) first[g][rows.at[r]] = result[r];
  }
}

// For two targets of which one is so low that the kernel above would write each sector of memory
// in parts. Four neighbouring threads take one row each of kGroups groups, and shuffle.
template <int kRows, int kGroups, class A, class Rule>
__global__ void __launch_bounds__(kThreads)
    applyByRow(const __grid_constant__ GroupMap<A> map,
               const __grid_constant__ RowOffsets<kRows> rows, const __grid_constant__ Rule rule) {
  using Value = typename Rule::Value;
  constexpr int kGroupsAtOnce = kThreads / 4;
  const int row = static_cast<int>(threadIdx.x % 4);
  const uint64_t start = uint64_t{blockIdx.x} * kGroups * kGroupsAtOnce + threadIdx.x / 4;
  A* own[kGroups];
  Value old[kGroups];
#pragma unroll
  for (int g = 0; g < kGroups; ++g) {
    const uint64_t group = start + g * kGroupsAtOnce;
    own[g] = row < kRows && group < map.groups ? map.first(group) + rows.at[row] : nullptr;
    old[g] = own[g] != nullptr ? Value(*own[g]) : Value{};
  }
  Value entries[4];
  for (int x = 0; x < 4; ++x) {
    entries[x] = row < kRows && (row ^ x) < kRows ? rule.entry(row, row ^ x) : Value{};
  }
#pragma unroll
  for (int g = 0; g < kGroups; ++g) {
    Value sum = entries[0] * old[g];
    for (int x = 1; x < 4; ++x) sum = multiplyAdd(entries[x], shuffleXor(old[g], x), sum);
    if (own[g] != nullptr) *own[g] = sum;
  }
}

template <class T, class A, int kRows>
void applySmall(const GateProblem& problem, const GateRows& rows) {
  constexpr int kGroups = kRows == 1 ? 2 : 1;
  const RowOffsets<kRows> offsets(problem, rows);
  const auto run = [&](auto kernel, int groupsPerBlock, const auto& rule) {
    forEachStateRun<A>(problem, rows, [&](const GroupMap<A>& map) {
      launch(kernel, blocksFor(map.groups, groupsPerBlock), kThreads, map, offsets, rule);
    });
  };
  if constexpr (kRows <= 2) {
    if (rows.onlyMoves()) {
      CALL_LOG(1) << "  a thread for each group, with no arithmetic";
      return run(applyByGroup<kRows, kGroups, A, Move<T, kRows>>, kGroups * kThreads,
                 Move<T, kRows>(rows));
    }
  }
  const Mix<T, kRows> rule(problem, rows);
  if constexpr (kRows > 2) {
    if ((sizeof(T) << std::min(problem.targets[0], problem.targets[1])) < kSectorBytes) {
      CALL_LOG(1) << "  a thread for each amplitude: a target lies within a sector of memory";
      return run(applyByRow<kRows, 4, A, Mix<T, kRows>>, kThreads, rule);
    }
  }
  CALL_LOG(1) << "  a thread for each group of " << kRows << " amplitudes";
  run(applyByGroup<kRows, kGroups, A, Mix<T, kRows>>, kGroups * kThreads, rule);
}

}  // namespace

void GateOp::gpu(const GateProblem& problem, Workspace& workspace) {
  if (loopCount(problem.batch) == 0) return;
  const GateRows rows(problem);
  if (rows.count > 4) return applyWideGateOnGpu(problem, rows, workspace);
  visitAmplitudeType(problem, [&](auto zero, auto amplitude) {
    using T = decltype(zero);
    using A = decltype(amplitude);
    constexpr std::array kByRows = {applySmall<T, A, 1>, applySmall<T, A, 2>, applySmall<T, A, 3>,
                                    applySmall<T, A, 4>};
    kByRows[rows.count - 1](problem, rows);
  });
}

}  // namespace paddle
