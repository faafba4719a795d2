// The kernel for a streamed nest: a product of a few long rows and columns. It reads each element
// once, straight into the registers from which the tensor cores take it, and sums in float64.
#include <fmt/format.h>

#include "paddle/function/product/blas/LongSums.h"
#include "paddle/function/product/gpu/Kernels.h"

namespace paddle::contract {
namespace {

constexpr size_t kWarps = 8;

// A thread block takes one part of one item's sums. Its warps take turns at runs of 4 kEach terms,
// each with all kDown x kAcross patches of 8 x 8 sums, and at the end add those up in order.
constexpr const char* kSource = R"(
constexpr int kParts = sizeof(T) / sizeof(R), kRun = 4 * kEach;
using Patch = double[kParts][2];

__device__ void addProduct(Patch& sums, T left, T right) {
  const R* a = (const R*)&left;
  const R* b = (const R*)&right;
#pragma unroll
  for (int i = 0; i < kParts * kParts; ++i) {
    const int x = i / kParts, y = i % kParts;
    addSmallFp64Product(sums[x ^ y], x & y ? -a[x] : a[x], b[y]);
  }
}

extern "C" __global__ void __launch_bounds__(32 * kWarps, kBlocks) contract(const __grid_constant__ Args args) {
  __shared__ double totals[kWarps][kParts][8 * kDown][8 * kAcross];
  const int warp = threadIdx.x / 32, quad = threadIdx.x % 32 / 4, inQuad = threadIdx.x % 4;
  const Offsets item = args.batch.at(kBatchRank > 0 ? blockIdx.x % (unsigned)args.batch.count : 0);
  const Index part = kBatchRank > 0 ? blockIdx.x / (unsigned)args.batch.count : blockIdx.x;
  const Index end = min((part + 1) * (Index)args.termsOfPart, (Index)args.sums.count);

  // Lines past the end repeat the last one, and are never stored.
  const T* rows[kDown];
  const T* cols[kAcross];
#pragma unroll
  for (int i = 0; i < kDown; ++i) rows[i] = args.left + (item.left + args.rows.at(min(8 * i + quad, (int)args.rows.count - 1)).left);
#pragma unroll
  for (int j = 0; j < kAcross; ++j) cols[j] = args.right + (item.right + args.cols.at(min(8 * j + quad, (int)args.cols.count - 1)).right);

  struct Terms { T left[kDown], right[kAcross]; };
  const auto termsAt = [&](Index k) {
    const Offsets at = args.sums.at(k);
    Terms terms;
#pragma unroll
    for (int i = 0; i < kDown; ++i) terms.left[i] = conjIf<kLeftConj>(rows[i][at.left]);
#pragma unroll
    for (int j = 0; j < kAcross; ++j) terms.right[j] = conjIf<kRightConj>(cols[j][at.right]);
    return terms;
  };
  Patch sums[kDown][kAcross] = {};
  const auto add = [&](const Terms& terms) {
#pragma unroll
    for (int i = 0; i < kDown * kAcross; ++i) addProduct(sums[i / kAcross][i % kAcross], terms.left[i / kAcross], terms.right[i % kAcross]);
  };
  Index k = part * (Index)args.termsOfPart + warp * kRun;
#pragma unroll 1
  for (; k + kRun <= end; k += kWarps * kRun) {
    Terms run[kEach];
#pragma unroll
    for (int i = 0; i < kEach; ++i) run[i] = termsAt(k + 4 * i + inQuad);
#pragma unroll
    for (int i = 0; i < kEach; ++i) add(run[i]);
  }
#pragma unroll 1
  for (; k < end; k += 4) {
    const Terms last = termsAt(min(k + inQuad, end - 1));
    add(k + inQuad < end ? last : Terms{});
  }

#pragma unroll
  for (int n = 0; n < kDown * kAcross * kParts * 2; ++n) {
    const int i = n / 2 / kParts / kAcross, j = n / 2 / kParts % kAcross, p = n / 2 % kParts;
    totals[warp][p][8 * i + quad][8 * j + 2 * inQuad + n % 2] = sums[i][j][p][n % 2];
  }
  __syncthreads();
  const int row = threadIdx.x / (8 * kAcross), col = threadIdx.x % (8 * kAcross);
  if (row >= args.rows.count || col >= args.cols.count) return;
  T sum;
#pragma unroll
  for (int p = 0; p < kParts; ++p) {
    double total = 0;
    for (int other = 0; other < kWarps; ++other) total += totals[other][p][row][col];
    ((R*)&sum)[p] = total;
  }
  store(args, args.out[part * (Index)args.outputs + item.out + args.rows.at(row).out + args.cols.at(col).out], sum);
}
)";

static_assert(kStreamedSide * kStreamedSide <= 32 * kWarps, "a thread stores one result");

}  // namespace

size_t streamedSplits(const Nest& nest) {
  constexpr size_t kWantedBlocks = 1056;
  const size_t terms = loopCount(nest.sums);
  return std::max(partsOf(terms, kWarps * sumBlockLength(VALUE_TYPE_DOUBLE)),
                  std::min(kWantedBlocks / loopCount(nest.batch), terms / kStreamedTerms));
}

GpuKernel streamedKernel(const Nest& nest, const GpuTraits& traits) {
  // What a thread has on its way from memory.
  constexpr size_t kBytesInFlight = 128;
  const size_t down = partsOf(loopCount(nest.rows), 8);
  const size_t across = partsOf(loopCount(nest.cols), 8);
  GpuKernel kernel = nestKernel(nest, traits);
  kernel.source += fmt::format(
      "constexpr int kWarps = {}, kDown = {}, kAcross = {}, kEach = {}, kBlocks = {};{}{}", kWarps,
      down, across, partsOf(kBytesInFlight, (down + across) * traits.elementBytes()),
      down * across == 1 ? 4 : 2, kSmallFp64Product, kSource);
  kernel.words.insert(kernel.words.end(), {0, 0});
  kernel.blocks = loopCount(nest.batch) * nest.splits;
  kernel.threads = 32 * kWarps;
  return kernel;
}

}  // namespace paddle::contract
