// Sparse x dense and the sampled product, with the work balanced over the rows. A task is a short
// row or a piece of a long one. A few neighbouring lanes take it, each with up to 16 bytes of a
// dense row.
#include "paddle/function/mul/MulKernelsGpu.h"
#include "paddle/function/product/blas/MulLayout.h"
#include "paddle/function/product/blas/ScalesGpu.cuh"

namespace paddle {
namespace {

constexpr int kThreads = 256;

template <class T, int kCount>
struct alignas(kCount * sizeof(T)) Packet {
  Value<T> at[kCount];
};

struct Task {
  int row, begin, end;
};

// The pieces come first, so that the longest work starts early.
struct Tasks {
  explicit Tasks(const SparseLines& lines)
      : offsets(lines.offsets.data<int>()),
        pieces(static_cast<const int*>(lines.pieces.data())),
        pieceCount(static_cast<int64_t>(lines.pieces.size() / 2)),
        count(pieceCount + static_cast<int64_t>(lines.offsets.size()) - 1) {}

  /// For a long row's own task, `end` is below `begin`.
  __device__ Task at(int64_t number) const {
    if (number < pieceCount) {
      const int row = pieces[2 * number];
      const int begin = pieces[2 * number + 1];
      return {row, begin, begin + min(SparseLines::kPiece, offsets[row + 1] - begin)};
    }
    const auto row = static_cast<int>(number - pieceCount);
    const int begin = offsets[row];
    const int end = offsets[row + 1];
    return {row, begin, end - begin > SparseLines::kPiece ? -1 : end};
  }

  const int* offsets;
  const int* pieces;
  int64_t pieceCount;
  int64_t count;
};

template <class T>
struct SparseTimesDense {
  Tasks tasks;
  const int* indices;
  const Value<T>* values;
  const Value<T>* b;
  int64_t bStride;
  bool bConj;
  Loose<T>* c;
  int64_t cRowStride;
  int64_t cColStride;
  int64_t cols;
  /// A row of sums for each piece.
  Value<T>* parts;
  Scales<T> scales;

  template <int kCount>
  __device__ void write(int64_t row, int64_t col, Packet<T, kCount> sums) const {
    Loose<T>* to = c + row * cRowStride + col * cColStride;
    if (!scales.readsC && cColStride == 1 && reinterpret_cast<uintptr_t>(to) % sizeof(sums) == 0) {
      for (Value<T>& sum : sums.at) sum = scales.alpha * sum;
      *reinterpret_cast<Packet<T, kCount>*>(to) = sums;
      return;
    }
#pragma unroll
    for (int i = 0; i < kCount; ++i) scales.write(to[i * cColStride], sums.at[i]);
  }
};

// The grid runs through all tasks for one tile of columns, and then for the next.
template <class T, int kCount>
__global__ void __launch_bounds__(kThreads)
    multiplyRows(const __grid_constant__ SparseTimesDense<T> p, int laneBits,
                 unsigned blocksOfTile) {
  const int64_t number = (int64_t{blockIdx.x % blocksOfTile} * kThreads + threadIdx.x) >> laneBits;
  const int64_t col =
      ((int64_t{blockIdx.x / blocksOfTile} << laneBits) + threadIdx.x % (1U << laneBits)) * kCount;
  if (number >= p.tasks.count || col >= p.cols) return;
  const Task task = p.tasks.at(number);
  if (task.end < task.begin) return;
  Packet<T, kCount> sums{};
  const Value<T>* __restrict__ b = p.b + col;
#pragma unroll 4
  for (int entry = task.begin; entry < task.end; ++entry) {
    const Value<T> value = p.values[entry];
    const Packet<T, kCount> row =
        *reinterpret_cast<const Packet<T, kCount>*>(b + p.indices[entry] * p.bStride);
#pragma unroll
    for (int i = 0; i < kCount; ++i)
      sums.at[i] = multiplyAdd(value, conjugateIf(p.bConj, row.at[i]), sums.at[i]);
  }
  if (number >= p.tasks.pieceCount) return p.write(task.row, col, sums);
  *reinterpret_cast<Packet<T, kCount>*>(p.parts + number * p.cols + col) = sums;
}

// Given the registers for six thread blocks, the compiler starts more of a chunk's reads together.
// Left alone, it aims at eight and waits for one read after another. Turing holds only four.
#if __CUDA_ARCH__ >= 800
constexpr int kVectorBlocks = 6;
#else
constexpr int kVectorBlocks = 4;
#endif

// For a single column. The first warps take a piece each. Each other takes a few rows: it reads
// their entries as one stream, a chunk of products at a time, of which a row's lane adds up its
// own.
template <class T>
__global__ void __launch_bounds__(kThreads, kVectorBlocks)
    multiplyVector(const __grid_constant__ SparseTimesDense<T> p, int rowsOfWarp) {
  constexpr int kEach = 64 / sizeof(T) < 8 ? 4 : 8;
  constexpr int kChunk = kEach * kWarpSize;
  // The padding spreads rows of 16 entries over the banks.
  __shared__ Value<T> chunks[kThreads / kWarpSize][kChunk + kChunk / 16];
  Value<T>* chunk = chunks[threadIdx.x / kWarpSize];
  const auto warp = static_cast<int64_t>(gridThread() / kWarpSize);
  const auto lane = static_cast<int>(threadIdx.x % kWarpSize);
  const auto products = [&](int first, int end, auto& results) {
    constexpr int kCount = sizeof(results) / sizeof(T);
    int indices[kCount];
#pragma unroll
    for (int i = 0; i < kCount; ++i) {
      const int entry = first + min(i * kWarpSize + lane, end - first - 1);
      indices[i] = __ldcs(p.indices + entry);
      results[i] = p.values[entry];
    }
#pragma unroll
    for (int i = 0; i < kCount; ++i)
      results[i] = results[i] * conjugateIf(p.bConj, p.b[indices[i] * p.bStride]);
  };
  Packet<T, 1> sum{};
  if (warp < p.tasks.pieceCount) {
    const Task piece = p.tasks.at(warp);
    Value<T> own[SparseLines::kPiece / kWarpSize];
    products(piece.begin, piece.end, own);
#pragma unroll
    for (int i = 0; i < SparseLines::kPiece / kWarpSize; ++i) {
      if (i * kWarpSize + lane < piece.end - piece.begin) sum.at[0] = sum.at[0] + own[i];
    }
    sum.at[0] = sumOverLanes(sum.at[0]);
    if (lane == 0) p.parts[warp] = sum.at[0];
    return;
  }
  const int64_t number = p.tasks.pieceCount + (warp - p.tasks.pieceCount) * rowsOfWarp + lane;
  Task row = lane < rowsOfWarp && number < p.tasks.count ? p.tasks.at(number) : Task{0, 0, -1};
  for (unsigned open; (open = __ballot_sync(~0U, row.begin < row.end)) != 0;) {
    const int first = __shfl_sync(~0U, row.begin, __ffs(open) - 1);
    const int end = __shfl_sync(~0U, row.end, kWarpSize - 1 - __clz(open));
    Value<T> own[kEach];
    products(first, end, own);
#pragma unroll
    for (int i = 0; i < kEach; ++i)
      chunk[i * kWarpSize + lane + (i * kWarpSize + lane) / 16] = own[i];
    __syncwarp();
    for (; row.begin < row.end && row.begin - first < kChunk; ++row.begin) {
      const unsigned at = row.begin - first;
      sum.at[0] = sum.at[0] + chunk[at + at / 16];
    }
    __syncwarp();
  }
  if (row.end >= row.begin) p.write(row.row, 0, sum);
}

// One block for each long row and `kWidth` packets of columns. Each thread adds some of the row's
// pieces in double precision, and their totals meet in a fixed tree.
template <class T, int kCount, int kWidth>
__global__ void __launch_bounds__(kThreads) addPieces(const __grid_constant__ SparseTimesDense<T> p,
                                                      const int* firstPieces, unsigned tiles) {
  __shared__ Packet<T, kCount> sums[kThreads];
  const auto own = static_cast<int>(threadIdx.x);
  const auto threads = static_cast<int>(blockDim.x);
  const int64_t col = (int64_t{blockIdx.x % tiles} * kWidth + own % kWidth) * kCount;
  const int first = firstPieces[blockIdx.x / tiles];
  const int end = col < p.cols ? firstPieces[blockIdx.x / tiles + 1] : 0;
  WideValue<T> totals[kCount] = {};
#pragma unroll 8
  for (int piece = first + own / kWidth; piece < end; piece += threads / kWidth) {
    const auto part = *reinterpret_cast<const Packet<T, kCount>*>(p.parts + piece * p.cols + col);
#pragma unroll
    for (int i = 0; i < kCount; ++i) totals[i] = totals[i] + widened(part.at[i]);
  }
  Packet<T, kCount> sum;
#pragma unroll
  for (int i = 0; i < kCount; ++i) roundInto(sum.at[i], totals[i]);
  const auto add = [&](const Packet<T, kCount> more) {
#pragma unroll
    for (int i = 0; i < kCount; ++i) sum.at[i] = sum.at[i] + more.at[i];
  };
  for (int half = threads / 2; half >= kWidth; half /= 2) {
    if (own >= half && own < 2 * half) sums[own] = sum;
    __syncthreads();
    if (own < half) add(sums[own + half]);
  }
  if (own < kWidth && col < p.cols) p.write(p.tasks.pieces[int64_t{2} * first], col, sum);
}

// A task's lanes take four entries at a time, which share the reads of A's row.
template <class T, int kCount, int kSampleLanes>
__global__ void __launch_bounds__(kThreads)
    sampleRows(const __grid_constant__ Sampled<T> p, Tasks tasks) {
  constexpr int kEntries = 4;
  const auto number = static_cast<int64_t>(gridThread() / kSampleLanes);
  if (number >= tasks.count) return;
  const Task task = tasks.at(number);
  const auto lane = static_cast<int>(threadIdx.x % kSampleLanes);
  const unsigned members = ~0U >> (kWarpSize - kSampleLanes) << (threadIdx.x % kWarpSize - lane);
  const Value<T>* a = p.a + task.row * p.aStride;
  for (int64_t first = task.begin; first < task.end; first += kEntries) {
    const Value<T>* b[kEntries];
    Value<T> sums[kEntries] = {};
#pragma unroll
    for (int e = 0; e < kEntries; ++e)
      b[e] = p.b + p.indices[first + e < task.end ? first + e : first] * p.bStride;
#pragma unroll 2
    for (int64_t k = int64_t{lane} * kCount; k < p.length; k += int64_t{kSampleLanes} * kCount) {
      const Packet<T, kCount> left = *reinterpret_cast<const Packet<T, kCount>*>(a + k);
#pragma unroll
      for (int e = 0; e < kEntries; ++e) {
        const Packet<T, kCount> right = *reinterpret_cast<const Packet<T, kCount>*>(b[e] + k);
#pragma unroll
        for (int i = 0; i < kCount; ++i)
          sums[e] = multiplyAdd(conjugateIf(p.aConj, left.at[i]), conjugateIf(p.bConj, right.at[i]),
                                sums[e]);
      }
    }
    // Each exchange halves the sums that a lane keeps, until lane e has that of entry e.
    const auto exchange = [&](Value<T> low, Value<T> high, int apart) {
      const bool upper = (lane & apart) != 0;
      return (upper ? high : low) + shuffleXor(upper ? low : high, apart, members);
    };
    Value<T> sum = exchange(exchange(sums[0], sums[1], 1), exchange(sums[2], sums[3], 1), 2);
    for (int apart = kEntries; apart < kSampleLanes; apart *= 2)
      sum = sum + shuffleXor(sum, apart, members);
    if (lane < kEntries && first + lane < task.end) p.scales.write(p.c[first + lane], sum);
  }
}

// Calls `visit(T(), count)` with the elements of a packet: 16 bytes if the operands' rows allow it.
template <class Visit>
void visitPacket(ValueType type, std::initializer_list<MulOperand> operands, const Visit& visit) {
  visitBlasType(type, [&](auto zero) {
    constexpr int kFull = 16 / sizeof(zero);
    for (const MulOperand& operand : operands) {
      if (!isAligned(operand.data, 16) || operand.cols % kFull != 0 ||
          operand.rowStride % kFull != 0)
        return visit(zero, std::integral_constant<int, 1>());
    }
    visit(zero, std::integral_constant<int, kFull>());
  });
}

void multiplySlab(const MulProblem& problem, const SparseLines& lines, Workspace& workspace) {
  const Tasks tasks(lines);
  visitPacket(problem.type, {problem.b()}, [&](auto zero, auto count) {
    using T = decltype(zero);
    constexpr int kCount = decltype(count)::value;
    const SparseTimesDense<T> p{
        tasks,
        lines.indices.data<int>(),
        static_cast<const Value<T>*>(problem.a().data),
        static_cast<const Value<T>*>(problem.b().data),
        problem.b().rowStride,
        problem.b().conj,
        static_cast<Loose<T>*>(problem.c().data),
        problem.c().rowStride,
        problem.c().colStride,
        static_cast<int64_t>(problem.n()),
        tasks.pieceCount > 0 ? workspace.take<Value<T>>(tasks.pieceCount * problem.n()) : nullptr,
        Scales<T>(problem)};
    const size_t packets = problem.n() / kCount;
    if (problem.n() == 1) {
      constexpr size_t kEntriesOfWarp = 1024;
      const auto rows = static_cast<int>(
          std::clamp<size_t>(kEntriesOfWarp * problem.m() / lines.indices.size(), 4, kWarpSize));
      launch(multiplyVector<T>,
             blocksFor(tasks.pieceCount + blocksFor(problem.m(), rows), kThreads / kWarpSize),
             kThreads, p, rows);
    } else {
      int laneBits = 0;
      while ((size_t{1} << laneBits) < std::min<size_t>(packets, 16)) ++laneBits;
      const unsigned blocksOfTile = blocksFor(tasks.count, kThreads >> laneBits);
      launch(multiplyRows<T, kCount>, blocksOfTile * blocksFor(packets, 1U << laneBits), kThreads,
             p, laneBits, blocksOfTile);
    }
    if (tasks.pieceCount == 0) return;
    const unsigned tiles = blocksFor(packets, 8);
    const size_t longRows = lines.firstPieces.size() - 1;
    // A single column needs few threads for each row, unless the rows are very long.
    const int threads =
        packets == 1 && longRows * kThreads > 4 * static_cast<size_t>(tasks.pieceCount) ? kWarpSize
                                                                                        : kThreads;
    launch(packets == 1 ? addPieces<T, kCount, 1> : addPieces<T, kCount, 8>, longRows * tiles,
           threads, p, lines.firstPieces.data<const int>(), tiles);
  });
}

}  // namespace

void sparseTimesDenseKernel(const MulProblem& problem, const SparseLines& lines,
                            Workspace& workspace) {
  // A slab of columns has about this many sums of pieces.
  constexpr size_t kMaxSums = size_t{1} << 26;
  const size_t pieces = std::max<size_t>(lines.pieces.size() / 2, 1);
  const size_t width = (kMaxSums / pieces / 64 + 1) * 64;
  for (size_t first = 0; first < problem.n(); first += width) {
    MulProblem slab = problem;
    for (const MulSlot slot : {kSlotB, kSlotC}) {
      MulOperand& operand = slab.operands[slot];
      operand.data =
          advanced(operand.data, static_cast<int64_t>(first) * operand.colStride, problem.type);
      operand.cols = std::min(width, problem.n() - first);
    }
    const Workspace::Reuse reuse(workspace);
    multiplySlab(slab, lines, workspace);
  }
}

void sampledRowsKernel(const MulProblem& problem, const SparseLines& lines) {
  visitPacket(problem.type, {problem.a(), problem.b().transposed()}, [&](auto zero, auto count) {
    using T = decltype(zero);
    const Tasks tasks(lines);
    // Long dense rows come from memory faster in wide accesses, and more lanes need more shuffles.
    constexpr int kCount = decltype(count)::value;
    const size_t packets = problem.k() / kCount;
    const int lanes = packets >= 64 ? 32 : packets >= 32 ? 16 : 8;
    launch(lanes == 32   ? sampleRows<T, kCount, 32>
           : lanes == 16 ? sampleRows<T, kCount, 16>
                         : sampleRows<T, kCount, 8>,
           blocksFor(tasks.count, kThreads / lanes), kThreads, Sampled<T>(problem, lines), tasks);
  });
}

}  // namespace paddle
