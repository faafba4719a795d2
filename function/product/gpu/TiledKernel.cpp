// The kernel for a tiled nest: a matrix product that gathers its tiles and scatters its result, so
// that no operand is transposed first.
#include <fmt/format.h>

#include "paddle/function/product/blas/LongSums.h"
#include "paddle/function/product/gpu/Kernels.h"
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
    asm volatile("cp.async.ca.shared.global.L2::128B [%0], [%1], %2, %3;" ::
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
  static constexpr int kSize = kAlongSums ? kSide * (kDepth + 4) : (kSide + kPadding) * kDepth;
  static __device__ int place(int i, int k) { return kAlongSums ? i * (kDepth + 4) + k : k * (kSide + kPadding) + i; }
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

// The column that a thread has in each half of each patch. In this order a store writes whole
// sectors either way, and the columns that neighbouring lanes read lie in different banks.
__device__ int columnOf(int half, int inQuad) { return half / 2 * 8 + (inQuad ^ half % 2 * 7); }

#if TENSOR_CORES && __CUDA_ARCH__ >= 800
__device__ void addPatch(double* sums, double upper, double lower, double right) {
#if __CUDA_ARCH__ >= 900
  addFp64Product(sums, upper, lower, right);
#else
  addSmallFp64Product(sums, upper, right);
  addSmallFp64Product(sums + 2, lower, right);
#endif
}

template <class Complex>
__device__ void addPatch(Complex* sums, Complex upper, Complex lower, Complex right) {
  double re[4] = {sums[0].re, sums[1].re, sums[2].re, sums[3].re};
  double im[4] = {sums[0].im, sums[1].im, sums[2].im, sums[3].im};
  addPatch(re, upper.re, lower.re, right.re);
  addPatch(im, upper.re, lower.re, right.im);
  addPatch(re, upper.im, lower.im, -right.im);
  addPatch(im, upper.im, lower.im, right.re);
#pragma unroll
  for (int i = 0; i < 4; ++i) sums[i] = {re[i], im[i]};
}
#endif

// Sum j of a patch is in the row lane / 4 + 8 (j / 2), and in the half j % 2.
__device__ void multiplySlice(const T* left, const T* right, T (&sums)[kDown][kAcross][4]) {
  const int quad = threadIdx.x % 32 / 4, inQuad = threadIdx.x % 4;
  const int row = threadIdx.x / 32 * 16 * kDown + quad;
#if TENSOR_CORES && __CUDA_ARCH__ >= 800
#pragma unroll
  for (int k = 0; k < kDepth; k += 4) {
    T a[2 * kDown];
#pragma unroll
    for (int i = 0; i < 2 * kDown; ++i) a[i] = conjIf<kLeftConj>(left[Left::place(row + 8 * i, k + inQuad)]);
#pragma unroll
    for (int j = 0; j < kAcross; ++j) {
      const T b = conjIf<kRightConj>(right[Right::place(8 * j + columnOf(quad % 2, quad / 2), k + inQuad)]);
#pragma unroll
      for (int i = 0; i < kDown; ++i) addPatch(sums[i][j], a[2 * i], a[2 * i + 1], b);
    }
  }
#else
#pragma unroll 4
  for (int k = 0; k < kDepth; ++k) {
#pragma unroll
    for (int j = 0; j < 2 * kAcross; ++j) {
      const T b = conjIf<kRightConj>(right[Right::place(columnOf(j, inQuad), k)]);
#pragma unroll
      for (int i = 0; i < 2 * kDown; ++i) {
        T& sum = sums[i / 2][j / 2][i % 2 * 2 + j % 2];
        sum = mad(conjIf<kLeftConj>(left[Left::place(row + 8 * i, k)]), b, sum);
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
      const int col = columnOf(j, threadIdx.x % 4);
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

// How a thread block streams its slices.
struct Pipeline {
  size_t depth, mostStages, blocks;
};

Pipeline pipelineOf(const Nest& nest, const Tile& tile, size_t elementBytes) {
  const size_t blocks = 16 / tile.warps;
  if (elementBytes == 16) return {8, 4, blocks};
  // Many small blocks hide each other's waits, if each takes little memory.
  if (tile.warps == 1) return {16, 2, elementBytes == 4 ? 2 * blocks : blocks};
  if (elementBytes == 4) return {16, 4, blocks};
  // A narrow product is bound by memory, which delivers long rows best in whole cache lines.
  const bool hasLongRows = nest.runsAlong(kLeft, nest.sums) && loopCount(nest.sums) >= 100;
  return hasLongRows && tile.across <= 2 ? Pipeline{16, 3, blocks} : Pipeline{8, 4, blocks};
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
  const Pipeline pipeline = pipelineOf(nest, tile, traits.elementBytes());
  const size_t depth = pipeline.depth;
  const size_t padding = traits.elementBytes() == 16 ? 2 : 4;
  const auto sliceOf = [&](size_t side, bool along) {
    return along ? side * (depth + 4) : (side + padding) * depth;
  };
  const size_t sliceBytes =
      (sliceOf(tile.rows(), leftAlong) + sliceOf(tile.cols(), rightAlong)) * traits.elementBytes();
  // The slices of complex128 are so large that four would keep a second block out.
  const size_t room = traits.sharedBytes / (traits.elementBytes() == 16 ? pipeline.blocks : 1);
  const size_t stages = std::clamp<size_t>((room - 2048) / sliceBytes, 2, pipeline.mostStages);

  GpuKernel kernel = nestKernel(nest, traits);
  kernel.source += PADDLE_FP64_PRODUCT(PADDLE_AS_TEXT) "\n";
  kernel.source += kSmallFp64Product;
  kernel.source += fmt::format(
      "#define TENSOR_CORES {:d}\nconstexpr int kPadding = {};\n"
      "constexpr int kWarps = {}, kDown = {}, kAcross = {}, kDepth = {}, kStages = {}, kBlocks = "
      "{};\n"
      "constexpr bool kLeftAlongSums = {}, kRightAlongSums = {};{}",
      traits.isDouble(), padding, tile.warps, tile.down, tile.across, depth, stages,
      pipeline.blocks, leftAlong, rightAlong, kSource);
  kernel.words.insert(kernel.words.end(),
                      {static_cast<int64_t>(partsOf(loopCount(nest.rows), tile.rows())),
                       static_cast<int64_t>(partsOf(loopCount(nest.cols), tile.cols()))});
  kernel.blocks = tilesOf(nest, tile) * nest.splits;
  kernel.threads = 32 * tile.warps;
  kernel.sharedBytes = stages * sliceBytes;
  return kernel;
}

}  // namespace paddle::contract
