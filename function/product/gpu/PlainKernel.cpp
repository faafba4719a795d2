// The kernel for a plain nest: copies, element-wise products and reductions.
#include <fmt/format.h>

#include "paddle/function/product/gpu/Kernels.h"

namespace paddle::contract {
namespace {

constexpr size_t kThreads = 256;
constexpr size_t kOutputsOfThread = 4;

constexpr const char* kTerm = R"(
__device__ T addTerm(const Args& args, const Offsets& row, const Offsets& at, T sum) {
  if (kInputs == 0) return T{1};
  const T left = args.left[row.left + at.left];
  return kInputs == 1 ? sum + left : mad(conjIf<kLeftConj>(left), conjIf<kRightConj>(args.right[row.right + at.right]), sum);
}

// In single precision, a thread moves its sum into one of these after each kBlock terms.
constexpr bool kInBlocks = sizeof(R) == 4 && kSumRank > 0;
constexpr int kBlock = 256;
struct Total {
  double parts[sizeof(T) / sizeof(R)];

  __device__ void take(T& sum) {
#pragma unroll
    for (int i = 0; i < sizeof(T) / sizeof(R); ++i) parts[i] += ((R*)&sum)[i];
    sum = T{};
  }
  __device__ T rounded() const {
    T sum;
#pragma unroll
    for (int i = 0; i < sizeof(T) / sizeof(R); ++i) ((R*)&sum)[i] = parts[i];
    return sum;
  }
};
)";

// Each thread takes a few whole sums.
constexpr const char* kShortSums = R"(
__device__ void takeSums(const Args& args) {
  const Index first = (Index)blockIdx.x * (kThreads * kEach) + threadIdx.x;
  const Index last = args.rows.count - 1;
  Offsets rows[kEach];
  T sums[kEach] = {};
#pragma unroll
  for (int i = 0; i < kEach; ++i) rows[i] = args.rows.at(min(first + i * kThreads, last));
  const auto addTerms = [&](Index k, Index end) {
#pragma unroll 2
    for (; k < end; ++k) {
      const Offsets at = args.sums.at(k);
#pragma unroll
      for (int i = 0; i < kEach; ++i) sums[i] = addTerm(args, rows[i], at, sums[i]);
    }
  };
  const Index terms = kSumRank > 0 ? (Index)args.sums.count : 1;
  if (kInBlocks && terms > kBlock) {
    Total totals[kEach] = {};
    for (Index k = 0; k < terms; k += kBlock) {
      addTerms(k, min(k + kBlock, terms));
#pragma unroll
      for (int i = 0; i < kEach; ++i) totals[i].take(sums[i]);
    }
#pragma unroll
    for (int i = 0; i < kEach; ++i) sums[i] = totals[i].rounded();
  } else {
    addTerms(0, terms);
  }
#pragma unroll
  for (int i = 0; i < kEach; ++i) {
    if (first + i * kThreads <= last) store(args, args.out[rows[i].out], sums[i]);
  }
}
)";

// A thread block takes one part of the sums of `first` outputs. `second` threads share each, and
// then add their results in a fixed tree. Neighbouring threads follow the larger input.
constexpr const char* kLongSums = R"(
__device__ void shareSums(const Args& args) {
  __shared__ T results[kThreads];
  const int width = args.first, lanes = args.second;
  const int lane = kSumsRunFastest ? threadIdx.x % lanes : threadIdx.x / width;
  const int own = kSumsRunFastest ? threadIdx.x / lanes : threadIdx.x % width;
  const unsigned blocksOfPart = ((Index)args.rows.count + width - 1) / width;
  const Index part = blockIdx.x / blocksOfPart;
  const Index output = (Index)(blockIdx.x % blocksOfPart) * width + own;
  const Offsets row = args.rows.at(min(output, (Index)args.rows.count - 1));
  const Index end = min((part + 1) * (Index)args.termsOfPart, (Index)args.sums.count);
  Index k = part * (Index)args.termsOfPart + lane;
  T sums[4] = {};
  const auto addTerms = [&](Index stop) {
#pragma unroll 2
    for (; k + 3 * lanes < stop; k += 4 * lanes) {
#pragma unroll
      for (int i = 0; i < 4; ++i) sums[i] = addTerm(args, row, args.sums.at(k + i * lanes), sums[i]);
    }
  };
  Total total = {};
  while (kInBlocks && end - k > 4 * kBlock * lanes) {
    addTerms(k + 4 * kBlock * lanes);
#pragma unroll
    for (int i = 0; i < 4; ++i) total.take(sums[i]);
  }
  addTerms(end);
#pragma unroll 1
  for (; k < end; k += lanes) sums[0] = addTerm(args, row, args.sums.at(k), sums[0]);
  T& result = results[threadIdx.x];
  result = (sums[0] + sums[1]) + (sums[2] + sums[3]);
  if (kInBlocks) result = result + total.rounded();
  for (int left = lanes; left > 1; left = (left + 1) / 2) {
    __syncthreads();
    const int half = (left + 1) / 2;
    if (lane + half < left) result = result + (&result)[kSumsRunFastest ? half : half * width];
  }
  if (lane == 0 && output < args.rows.count) store(args, args.out[part * (Index)args.outputs + row.out], result);
}
)";

constexpr const char* kEntry = R"(
extern "C" __global__ void __launch_bounds__(kThreads) contract(const __grid_constant__ Args args) {
  if (kSumRank > 0 && args.second > 1) return shareSums(args);
  takeSums(args);
}
)";

struct Sharing {
  /// The outputs of a thread block, and the threads of each.
  size_t width;
  size_t lanes;
};

// Empty if each thread takes whole sums.
std::optional<Sharing> sharingOf(const Nest& nest) {
  constexpr size_t kEnoughOutputs = size_t{1} << 19;
  const size_t terms = loopCount(nest.sums);
  const size_t outputs = nest.outputs();
  if (terms <= 8) return std::nullopt;
  if (nest.sumsRunFastest()) {
    size_t lanes = 4;
    while (lanes < kThreads && lanes * 16 <= terms) lanes *= 2;
    return Sharing{kThreads / lanes, lanes};
  }
  if (outputs >= kEnoughOutputs || terms < 32) return std::nullopt;
  // So little work waits mostly for its loads, of which each thread then has few.
  if (terms >= 256 && outputs * terms <= size_t{1} << 22) {
    const size_t few = std::min<size_t>(outputs, outputs <= 1024 ? 4 : 16);
    return Sharing{few, kThreads / few};
  }
  const size_t width = outputs <= 128 ? outputs : 64;
  return Sharing{width, kThreads / width};
}

}  // namespace

size_t plainSplits(const Nest& nest) {
  constexpr size_t kWantedBlocks = 2112;
  constexpr size_t kLeastTermsOfThread = 64;
  const std::optional<Sharing> sharing = sharingOf(nest);
  if (!sharing) return 1;
  return std::max<size_t>(1,
                          std::min(kWantedBlocks / partsOf(nest.outputs(), sharing->width),
                                   loopCount(nest.sums) / (sharing->lanes * kLeastTermsOfThread)));
}

GpuKernel plainKernel(const Nest& nest, const GpuTraits& traits) {
  const std::optional<Sharing> sharing = sharingOf(nest);
  GpuKernel kernel = nestKernel(nest, traits);
  kernel.source += fmt::format(
      "constexpr int kThreads = {}, kEach = {}, kInputs = {};\nconstexpr bool kSumsRunFastest = "
      "{};{}{}{}{}",
      kThreads, kOutputsOfThread, nest.inputs(), nest.sumsRunFastest(), kTerm, kShortSums,
      kLongSums, kEntry);
  const auto [width, lanes] = sharing.value_or(Sharing{kThreads * kOutputsOfThread, 1});
  kernel.words.insert(kernel.words.end(),
                      {static_cast<int64_t>(width), static_cast<int64_t>(lanes)});
  kernel.blocks = partsOf(nest.outputs(), width) * nest.splits;
  kernel.threads = sharing ? width * lanes : kThreads;
  return kernel;
}

}  // namespace paddle::contract
