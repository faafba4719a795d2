#include "paddle/function/mul/MulKernelsGpu.h"
#include "paddle/function/mul/MulLayout.h"
#include "paddle/math/Kernel.cuh"

namespace paddle {
namespace {

constexpr int kThreads = 256;

template <class T>
using Value = typename GpuType<T>::Value;
template <class T>
using Loose = typename GpuType<T>::Loose;

template <class T>
struct Scales {
  explicit Scales(const MulProblem& problem)
      : alpha(GpuType<T>::from(problem.scaleAB)),
        beta(GpuType<T>::from(problem.scaleT)),
        readsC(problem.scaleT != 0.0) {}

  __device__ Value<T> scaled(const Loose<T>& c) const {
    return readsC ? beta * Value<T>(c) : Value<T>{};
  }
  __device__ void write(Loose<T>& c, Value<T> sum) const { c = alpha * sum + scaled(c); }

  Value<T> alpha;
  Value<T> beta;
  bool readsC;
};

// One thread for each element of a strided matrix.
template <class T>
__global__ void scaleMatrix(Loose<T>* c, uint64_t count, int64_t rowStride, uint64_t cols,
                            int64_t colStride, Scales<T> scales) {
  for (uint64_t i = gridThread(); i < count; i += gridThreads()) {
    Loose<T>& element =
        c[static_cast<int64_t>(i / cols) * rowStride + static_cast<int64_t>(i % cols) * colStride];
    element = scales.scaled(element);
  }
}

template <class T>
__global__ void gatherValues(Value<T>* to, const Loose<T>* from, const int* positions,
                             uint64_t count, bool conj, Value<T> one) {
  const uint64_t i = gridThread();
  if (i >= count) return;
  to[i] = from == nullptr
              ? one
              : conjugateIf(conj, Value<T>(from[positions == nullptr ? i : positions[i]]));
}

template <class T>
struct SparseTimesDense {
  const int* offsets;
  const int* indices;
  const Value<T>* values;
  const Value<T>* b;
  int64_t bStride;
  bool bConj;
  Loose<T>* c;
  int64_t cRowStride;
  int64_t cColStride;
  int64_t cols;
  /// A task is one row of C and 2^widthLog2 of its columns, so a row has `tiles` of them.
  int widthLog2;
  uint64_t tiles;
  Scales<T> scales;

  __device__ int64_t column(uint64_t task) const {
    return static_cast<int64_t>((task % tiles << widthLog2) + threadIdx.x % (1U << widthLog2));
  }

  __device__ Value<T> sum(int64_t begin, int64_t end, int step, int64_t col) const {
    Value<T> total{};
#pragma unroll 4
    for (int64_t entry = begin; entry < end; entry += step) {
      total =
          multiplyAdd(values[entry], conjugateIf(bConj, b[indices[entry] * bStride + col]), total);
    }
    return total;
  }

  __device__ void write(int64_t row, int64_t col, Value<T> total) const {
    scales.write(c[row * cRowStride + col * cColStride], total);
  }
};

// One thread for each element of C, and neighbouring threads for neighbouring columns, so that a
// row of B is read in one access. It leaves out the long rows.
template <class T>
__global__ void multiplyShortRows(SparseTimesDense<T> p, uint64_t tasks) {
  for (uint64_t task = gridThread() >> p.widthLog2; task < tasks;
       task += gridThreads() >> p.widthLog2) {
    const auto row = static_cast<int64_t>(task / p.tiles);
    const int64_t col = p.column(task);
    const int begin = p.offsets[row];
    const int end = p.offsets[row + 1];
    if (col < p.cols && end - begin <= SparseLines::kLongLine) {
      p.write(row, col, p.sum(begin, end, 1, col));
    }
  }
}

// One block for each task of a long row. Its groups of threads take the entries in turn, and then
// add their sums in a fixed tree.
template <class T, int kBlock>
__global__ void __launch_bounds__(kBlock)
    multiplyLongRows(SparseTimesDense<T> p, const int* rows, uint64_t tasks) {
  __shared__ Value<T> sums[kBlock];
  const int thread = static_cast<int>(threadIdx.x);
  const int width = 1 << p.widthLog2;
  for (uint64_t task = blockIdx.x; task < tasks; task += gridDim.x) {
    const int row = rows[task / p.tiles];
    const int64_t col = p.column(task);
    const int64_t begin = int64_t{p.offsets[row]} + thread / width;
    sums[thread] = p.sum(begin, col < p.cols ? p.offsets[row + 1] : 0, kBlock / width, col);
    for (int half = kBlock / 2; half >= width; half /= 2) {
      __syncthreads();
      if (thread < half) sums[thread] = sums[thread] + sums[thread + half];
    }
    if (thread < width && col < p.cols) p.write(row, col, sums[thread]);
    __syncthreads();
  }
}

template <class T>
struct Sampled {
  const int* offsets;
  const int* indices;
  int rows;
  int entries;
  const Value<T>* a;
  int64_t aStride;
  bool aConj;
  const Value<T>* b;
  int64_t bStride;
  bool bConj;
  int64_t length;
  Loose<T>* c;
  Scales<T> scales;
};

// kLanes neighbouring threads for each entry of C. They find its row by bisection, take the terms
// of its dot product in turn, and add their sums in a fixed tree.
template <class T, int kLanes>
__global__ void sampleProduct(Sampled<T> p) {
  const uint64_t entry = gridThread() / kLanes;
  const bool live = entry < static_cast<uint64_t>(p.entries);
  Value<T> sum{};
  if (live) {
    int row = 0;
    for (int end = p.rows; end - row > 1;) {
      const int middle = row + (end - row) / 2;
      (p.offsets[middle] <= static_cast<int>(entry) ? row : end) = middle;
    }
    const Value<T>* a = p.a + row * p.aStride;
    const Value<T>* b = p.b + p.indices[entry] * p.bStride;
    for (int64_t k = threadIdx.x % kLanes; k < p.length; k += kLanes) {
      sum = multiplyAdd(conjugateIf(p.aConj, a[k]), conjugateIf(p.bConj, b[k]), sum);
    }
  }
  for (int distance = kLanes / 2; distance > 0; distance /= 2)
    sum = sum + shuffleXor(sum, distance);
  if (live && threadIdx.x % kLanes == 0) p.scales.write(p.c[entry], sum);
}

}  // namespace

void scaleOnGpu(const MulProblem& problem, const Loops& loops) {
  Loops outer = loops;
  Loop cols = takeLongestLoop(outer);
  Loop rows = takeLongestLoop(outer);
  if (rows.extent > 1 && std::abs(rows.strides[0]) < std::abs(cols.strides[0]))
    std::swap(rows, cols);
  const uint64_t count = rows.extent * cols.extent;
  visitBlasType(problem.type, [&](auto zero) {
    using T = decltype(zero);
    for (size_t step = 0; step < loopCount(outer); ++step) {
      launch(scaleMatrix<T>, blocksFor(count, kThreads), kThreads,
             static_cast<Loose<T>*>(problem.c().data) + loopOffsets(outer, step)[0], count,
             rows.strides[0], cols.extent, cols.strides[0], Scales<T>(problem));
    }
  });
}

void gatherValuesOnGpu(const MulProblem& problem, const SparseLines& lines, void* values) {
  const uint64_t count = lines.indices.size();
  visitBlasType(problem.type, [&](auto zero) {
    using T = decltype(zero);
    launch(gatherValues<T>, blocksFor(count, kThreads), kThreads, static_cast<Value<T>*>(values),
           static_cast<const Loose<T>*>(problem.a().data),
           static_cast<const int*>(lines.positions.data()), count, problem.a().conj,
           GpuType<T>::from(1));
  });
}

void sparseTimesDenseKernel(const MulProblem& problem, const SparseLines& lines) {
  constexpr int kLongRowThreads = 1024;
  int widthLog2 = 0;
  while ((size_t{1} << widthLog2) < std::min<size_t>(problem.n(), kWarpSize)) ++widthLog2;
  const uint64_t tiles = ((problem.n() - 1) >> widthLog2) + 1;
  visitBlasType(problem.type, [&](auto zero) {
    using T = decltype(zero);
    const SparseTimesDense<T> p{lines.offsets.data<int>(),
                                lines.indices.data<int>(),
                                static_cast<const Value<T>*>(problem.a().data),
                                static_cast<const Value<T>*>(problem.b().data),
                                problem.b().rowStride,
                                problem.b().conj,
                                static_cast<Loose<T>*>(problem.c().data),
                                problem.c().rowStride,
                                problem.c().colStride,
                                static_cast<int64_t>(problem.n()),
                                widthLog2,
                                tiles,
                                Scales<T>(problem)};
    const uint64_t tasks = problem.m() * tiles;
    launch(multiplyShortRows<T>, blocksFor(tasks, kThreads >> widthLog2), kThreads, p, tasks);
    const uint64_t longTasks = lines.longLines.size() * tiles;
    if (longTasks > 0) {
      launch(multiplyLongRows<T, kLongRowThreads>, blocksFor(longTasks, 1), kLongRowThreads, p,
             lines.longLines.data<const int>(), longTasks);
    }
  });
}

void sampledKernel(const MulProblem& problem, const SparseLines& lines) {
  visitBlasType(problem.type, [&](auto zero) {
    using T = decltype(zero);
    const Sampled<T> p{lines.offsets.data<int>(),
                       lines.indices.data<int>(),
                       static_cast<int>(problem.m()),
                       static_cast<int>(lines.indices.size()),
                       static_cast<const Value<T>*>(problem.a().data),
                       problem.a().rowStride,
                       problem.a().conj,
                       static_cast<const Value<T>*>(problem.b().data),
                       problem.b().colStride,
                       problem.b().conj,
                       static_cast<int64_t>(problem.k()),
                       static_cast<Loose<T>*>(problem.c().data),
                       Scales<T>(problem)};
    constexpr int kLanes = 8;
    if (problem.k() < kAscendingSumLength) {
      launch(sampleProduct<T, 1>, blocksFor(p.entries, kThreads), kThreads, p);
    } else {
      launch(sampleProduct<T, kLanes>, blocksFor(p.entries, kThreads / kLanes), kThreads, p);
    }
  });
}

}  // namespace paddle
