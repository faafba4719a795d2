#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "paddle/function/product/blas/Combination.h"
#include "paddle/function/product/blas/ScalesGpu.cuh"

namespace paddle {
namespace {

constexpr int kThreads = 256;

template <class T>
using Stored =
    std::conditional_t<std::is_same_v<T, float16>, __half,
                       std::conditional_t<std::is_same_v<T, bfloat16>, __nv_bfloat16, Loose<T>>>;

template <class To, class From>
struct Matrices {
  Stored<To>* to;
  const Stored<From>* from;
  uint64_t count;
  uint64_t cols;
  int64_t toRow, toCol, fromRow, fromCol;
  int64_t parts, partStride;
  WideValue<To> scale, keep;
  bool scales, keeps;
};

// Each element of a strided matrix has `lanes` neighbouring threads, 1 or a warp, which share its
// parts.
template <class To, class From>
__global__ void combine(const Matrices<To, From> m, int lanes) {
  const auto lane = static_cast<int>(threadIdx.x) % lanes;
  for (uint64_t i = gridThread() / lanes; i < m.count; i += gridThreads() / lanes) {
    const auto row = static_cast<int64_t>(i / m.cols);
    const auto col = static_cast<int64_t>(i % m.cols);
    const Stored<From>* from = m.from + row * m.fromRow + col * m.fromCol;
    WideValue<To> sum{};
    if (lane < m.parts) sum = widened(from[lane * m.partStride]);
#pragma unroll 4
    for (int64_t part = lane + lanes; part < m.parts; part += lanes)
      sum = sum + widened(from[part * m.partStride]);
    sum = sumOverLanes(sum, lanes);
    if (lane != 0) continue;
    Stored<To>& element = m.to[row * m.toRow + col * m.toCol];
    if (m.scales) sum = m.scale * sum;
    if (m.keeps) sum = sum + m.keep * widened(element);
    roundInto(element, sum);
  }
}

}  // namespace

void combineOnGpu(const Combination& combination) {
  const Combination& c = combination;
  if (loopCount(c.loops) == 0) return;
  Loops outer = c.loops;
  Loop cols = takeLongestLoop(outer);
  Loop rows = takeLongestLoop(outer);
  if (rows.extent > 1 && std::abs(rows.strides[0]) < std::abs(cols.strides[0]))
    std::swap(rows, cols);
  const uint64_t count = rows.extent * cols.extent;
  const int lanes = c.parts >= kWarpSize && count < 1 << 14 ? kWarpSize : 1;
  c.visitTypes([&](auto toZero, auto fromZero) {
    using To = decltype(toZero);
    using From = decltype(fromZero);
    using Wide = GpuType<DoubleOf<To>>;
    for (size_t step = 0; step < loopCount(outer); ++step) {
      const LoopOffsets at = loopOffsets(outer, step);
      const Matrices<To, From> matrices{static_cast<Stored<To>*>(c.to) + at[0],
                                        static_cast<const Stored<From>*>(c.from) + at[1],
                                        count,
                                        cols.extent,
                                        rows.strides[0],
                                        cols.strides[0],
                                        rows.strides[1],
                                        cols.strides[1],
                                        static_cast<int64_t>(c.parts),
                                        c.partStride,
                                        Wide::from(c.scale),
                                        Wide::from(c.keep),
                                        c.scale != 1.0,
                                        c.keep != 0.0};
      launch(combine<To, From>, blocksFor(count, kThreads / lanes), kThreads, matrices, lanes);
    }
  });
}

}  // namespace paddle
