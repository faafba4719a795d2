// The kernel for a tiled nest: a matrix product that gathers its tiles and scatters its result, so
// that no operand is transposed first.
#include <fmt/format.h>

#include "paddle/function/contract/gpu/Kernels.h"
#include "paddle/function/mul/LongSums.h"
#include "paddle/math/gpu/Fp64Product.h"

namespace paddle::contract {
namespace {

// A thread block takes one tile of the output and one part of the sums. Its warps lie one below the
// other, and each holds kDown x kAcross patches of 16 x 8 sums, as the tensor cores want them.
// Slices of kDepth terms stream through kStages buffers in shared memory.
constexpr const char* kSource = R"(
constexpr int kThreads = 32 * kWarps, kRows = 16 * kDown * kWarps, kCols = 8 * kAcross;

__device__ void startCopy(T* to, const T* from, bool real) {
#if __CUDA_ARCH__ >= 800
#pragma unroll
  for (int at = 0; at < sizeof(T); at += kAlignment) {
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2, %3;" ::
        "r"((unsigned)__cvta_generic_to_shared(to) + at), "l"((const char*)from + at),
        "n"(kAlignment), "r"(real ? kAlignment : 0) : "memory");
  }
#else
  *to = real ? *from : T{};
#endif
}

__device__ void endSlice() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

__device__ void awaitSlice() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_group %0;" :: "n"(kStages - 2) : "memory");
#endif
  __syncthreads();
}

// One factor's slices. They keep the direction that is contiguous in main memory, and their padding
// spreads a warp's reads over the banks.
template <int kSide, bool kAlongSums, bool kIsLeft>
struct Factor {
  static constexpr int kEach = (kSide * kDepth + kThreads - 1) / kThreads;
  static constexpr int kSize = kAlongSums ? kSide * (kDepth + 4) : (kSide + 4) * kDepth;
  static __device__ int place(int i, int k) { return kAlongSums ? i * (kDepth + 4) + k : k * (kSide + 4) + i; }
  static __device__ int lineOf(unsigned n) { return kAlongSums ? n / kDepth : n % kSide; }
  static __device__ int termOf(unsigned n) { return kAlongSums ? n % kDepth : n / kSide; }
  static __device__ Index own(const Offsets& offsets) { return kIsLeft ? offsets.left : offsets.right; }

  const T* data;
  Index lines[kEach];

  // Lines past the end repeat the last one, and are never stored.
  template <class Lines>
  __device__ Factor(const T* first, const Lines& group, Index start) : data(first) {
#pragma unroll
    for (int i = 0; i < kEach; ++i)
      lines[i] = own(group.at(min(start + lineOf(threadIdx.x + i * kThreads), (Index)group.count - 1)));
  }

  __device__ void fetch(const Args& args, T* slice, Index start, Index end) const {
#pragma unroll
    for (int i = 0; i < kEach; ++i) {
      const unsigned n = threadIdx.x + i * kThreads;
      const Index k = start + termOf(n);
      if ((i + 1) * kThreads > kSide * kDepth && n >= kSide * kDepth) break;
      startCopy(slice + place(lineOf(n), termOf(n)), data + (lines[i] + own(args.sums.at(min(k, end - 1)))), k < end);
    }
  }
};
using Left = Factor<kRows, kLeftAlongSums, true>;
using Right = Factor<kCols, kRightAlongSums, false>;

// Sum j of a patch is in the row lane / 4 + 8 (j / 2) and the column lane % 4 + 4 (j % 2), so that
// a store writes whole sectors either way.
__device__ void multiplySlice(const T* left, const T* right, T (&sums)[kDown][kAcross][4]) {
  const int quad = threadIdx.x % 32 / 4, inQuad = threadIdx.x % 4;
  const int row = threadIdx.x / 32 * 16 * kDown + quad;
#if TENSOR_CORES && __CUDA_ARCH__ >= 800
#pragma unroll
  for (int k = 0; k < kDepth; k += 4) {
    T a[2 * kDown];
#pragma unroll
    for (int i = 0; i < 2 * kDown; ++i) a[i] = left[Left::place(row + 8 * i, k + inQuad)];
#pragma unroll
    for (int j = 0; j < kAcross; ++j) {
      const T b = right[Right::place(8 * j + quad / 2 + quad % 2 * 4, k + inQuad)];
#pragma unroll
      for (int i = 0; i < kDown; ++i) {
        T* s = sums[i][j];
#if __CUDA_ARCH__ >= 900
        addFp64Product(s, a[2 * i], a[2 * i + 1], b);
#else
        for (int half = 0; half < 2; ++half) {
          asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
              : "+d"(s[2 * half]), "+d"(s[2 * half + 1]) : "d"(a[2 * i + half]), "d"(b));
        }
#endif
      }
    }
  }
#else
#pragma unroll 4
  for (int k = 0; k < kDepth; ++k) {
#pragma unroll
    for (int j = 0; j < 2 * kAcross; ++j) {
      const T b = right[Right::place(4 * j + inQuad, k)];
#pragma unroll
      for (int i = 0; i < 2 * kDown; ++i) {
        T& sum = sums[i / 2][j / 2][i % 2 * 2 + j % 2];
        sum = mad(left[Left::place(row + 8 * i, k)], b, sum);
      }
    }
  }
#endif
}

extern "C" __global__ void __launch_bounds__(kThreads, kBlocks) contract(const __grid_constant__ Args args) {
  extern __shared__ __align__(16) unsigned char memory[];
  __shared__ Index colOffsets[kCols];
  const auto slice = [&](int stage) { return (T*)memory + stage * (Left::kSize + Right::kSize); };
  const unsigned rowTiles = args.first, colTiles = args.second, rest = blockIdx.x / (rowTiles * colTiles);
  const Index firstCol = (Index)(blockIdx.x % colTiles) * kCols;
  const Index firstRow = (Index)(blockIdx.x / colTiles % rowTiles) * kRows;
  const Offsets item = args.batch.at(kBatchRank > 0 ? rest % (unsigned)args.batch.count : 0);
  const Index part = kBatchRank > 0 ? rest / (unsigned)args.batch.count : rest;
  const Index begin = part * (Index)args.termsOfPart;
  const Index end = min(begin + (Index)args.termsOfPart, (Index)args.sums.count);

  const Left left(args.left + item.left, args.rows, firstRow);
  const Right right(args.right + item.right, args.cols, firstCol);
  for (int i = threadIdx.x; i < kCols; i += kThreads)
    colOffsets[i] = args.cols.at(min(firstCol + i, (Index)args.cols.count - 1)).out;

  T sums[kDown][kAcross][4] = {};
  int stage = 0;
#pragma unroll 1
  for (Index ahead = begin; ahead < end + (kStages - 1) * kDepth; ahead += kDepth) {
    const bool primed = ahead >= begin + (kStages - 1) * kDepth;
    if (primed) awaitSlice();
    if (ahead < end) {
      left.fetch(args, slice(stage), ahead, end);
      right.fetch(args, slice(stage) + Left::kSize, ahead, end);
    }
    endSlice();
    stage = stage + 1 < kStages ? stage + 1 : 0;
    if (primed) multiplySlice(slice(stage), slice(stage) + Left::kSize, sums);
  }
  if (begin >= end) __syncthreads();

  const int cols = min((Index)kCols, (Index)args.cols.count - firstCol);
#pragma unroll
  for (int i = 0; i < 2 * kDown; ++i) {
    const Index row = firstRow + threadIdx.x / 32 * 16 * kDown + threadIdx.x % 32 / 4 + 8 * i;
    if (row >= args.rows.count) break;
    T* out = args.out + (part * (Index)args.outputs + item.out + args.rows.at(row).out);
#pragma unroll
    for (int j = 0; j < 2 * kAcross; ++j) {
      const int col = 4 * j + threadIdx.x % 4;
      if (col < cols) store(args, out[colOffsets[col]], sums[i / 2][j / 2][i % 2 * 2 + j % 2]);
    }
  }
}
)";

struct Tile {
  size_t warps, down, across;

  size_t rows() const { return 16 * down * warps; }
  size_t cols() const { return 8 * across; }
};

// A thread has 72 registers for its sums.
Tile tileOf(const Nest& nest, ValueType type) {
  const size_t patches = 72 / sizeOfValuType(type);
  const size_t wanted = partsOf(loopCount(nest.cols), 8);
  const size_t across = partsOf(wanted, partsOf(wanted, std::min<size_t>(patches, 9)));
  // Rows that may be a batch get the tallest tile, whatever their number.
  const bool mayBeBatch = nest.batch.empty() && loopCount(nest.rows) > loopCount(nest.sums);
  const size_t strips = mayBeBatch ? 8 : partsOf(loopCount(nest.rows), 16);
  const size_t down = 2 * across <= patches && strips > 4 ? 2 : 1;
  // Tall tiles, unless the last would leave much of the work idle.
  const size_t most = 9 * strips < 8 * partsOf(strips, 8) * 8 ? 4 : 8;
  size_t warps = 1;
  while (warps * down < std::min<size_t>(strips, most)) warps *= 2;
  return {warps, down, across};
}

size_t tilesOf(const Nest& nest, const Tile& tile) {
  return loopCount(nest.batch) * partsOf(loopCount(nest.rows), tile.rows()) *
         partsOf(loopCount(nest.cols), tile.cols());
}

}  // namespace

size_t tiledSplits(const Nest& nest, ValueType type) {
  constexpr size_t kWantedWarps = 8448;
  constexpr size_t kLeastTerms = 256;
  const Tile tile = tileOf(nest, type);
  const size_t terms = loopCount(nest.sums);
  // A thread adds a part's terms one by one.
  const size_t least = terms > longestSerialSum(type) ? partsOf(terms, sumBlockLength(type)) : 1;
  return std::max(least,
                  std::min(kWantedWarps / (tilesOf(nest, tile) * tile.warps), terms / kLeastTerms));
}

GpuKernel tiledKernel(const Nest& nest, const GpuTraits& traits) {
  const Tile tile = tileOf(nest, traits.type);
  const bool leftAlong = nest.runsAlong(kLeft, nest.sums);
  const bool rightAlong = nest.runsAlong(kRight, nest.sums);
  const size_t depth = traits.elementBytes() == 4 ? 16 : 8;
  const auto sliceOf = [&](size_t side, bool along) {
    return along ? side * (depth + 4) : (side + 4) * depth;
  };
  const size_t sliceBytes =
      (sliceOf(tile.rows(), leftAlong) + sliceOf(tile.cols(), rightAlong)) * traits.elementBytes();
  const size_t stages = std::clamp<size_t>((traits.sharedBytes - 1024) / sliceBytes, 2, 4);

  GpuKernel kernel = nestKernel(nest, traits);
  kernel.source += PADDLE_FP64_PRODUCT(PADDLE_AS_TEXT) "\n";
  kernel.source += fmt::format(
      "#define TENSOR_CORES {:d}\n"
      "constexpr int kWarps = {}, kDown = {}, kAcross = {}, kDepth = {}, kStages = {}, kBlocks = "
      "{};\n"
      "constexpr bool kLeftAlongSums = {}, kRightAlongSums = {};{}",
      traits.type == VALUE_TYPE_DOUBLE, tile.warps, tile.down, tile.across, depth, stages,
      std::max<size_t>(1, 16 / tile.warps), leftAlong, rightAlong, kSource);
  kernel.words.insert(kernel.words.end(),
                      {static_cast<int64_t>(partsOf(loopCount(nest.rows), tile.rows())),
                       static_cast<int64_t>(partsOf(loopCount(nest.cols), tile.cols()))});
  kernel.blocks = tilesOf(nest, tile) * nest.splits;
  kernel.threads = 32 * tile.warps;
  kernel.sharedBytes = stages * sliceBytes;
  return kernel;
}

}  // namespace paddle::contract
