#include "paddle/function/product/gpu/Kernels.h"

#include <fmt/format.h>

#include <cstring>

namespace paddle::contract {
namespace {

constexpr const char* kRealArithmetic = R"(
using T = R;
__device__ T mad(T a, T b, T sum) { return fma(a, b, sum); }
template <bool> __device__ T conjIf(T a) { return a; }
)";

constexpr const char* kComplexArithmetic = R"(
struct alignas(kAlignment) T { R re, im; };
__device__ T mad(T a, T b, T sum) {
  return {fma(-a.im, b.im, fma(a.re, b.re, sum.re)), fma(a.im, b.re, fma(a.re, b.im, sum.im))};
}
__device__ T operator+(T a, T b) { return {a.re + b.re, a.im + b.im}; }
__device__ T operator*(R a, T b) { return {a * b.re, a * b.im}; }
template <bool kConj> __device__ T conjIf(T a) { return {a.re, kConj ? -a.im : a.im}; }
)";

constexpr const char* kNestArguments = R"(
struct Offsets { Index out, left, right; };
struct Loop { long long extent, multiplier, shift, strides[3]; };

__device__ Index quotient(Index n, const Loop& by) {
  if (sizeof(Index) == 8) return (unsigned long long)n / (unsigned long long)by.extent;
  return (__umulhi(n, (unsigned)by.multiplier) + (unsigned)n) >> (int)by.shift;
}

// The innermost loop comes first.
template <int kRank>
struct Group {
  long long count;
  Loop loops[kRank > 0 ? kRank : 1];

  __device__ Offsets at(Index n) const {
    Offsets offsets = {};
#pragma unroll
    for (int i = 0; i < kRank; ++i) {
      const Index outer = i + 1 < kRank ? quotient(n, loops[i]) : 0;
      const Index digit = n - outer * (Index)loops[i].extent;
      offsets.out += digit * (Index)loops[i].strides[0];
      offsets.left += digit * (Index)loops[i].strides[1];
      offsets.right += digit * (Index)loops[i].strides[2];
      n = outer;
    }
    return offsets;
  }
};

struct Args {
  T* out;
  const T* left;
  const T* right;
  Group<kBatchRank> batch;
  Group<kRowRank> rows;
  Group<kColRank> cols;
  Group<kSumRank> sums;
  long long termsOfPart, outputs, accumulate;
  double scale;
  // Each kernel has two more of its own.
  long long first, second;
};

__device__ void store(const Args& args, T& to, T sum) {
  const T value = (R)args.scale * sum;
  to = args.accumulate != 0 ? to + value : value;
}
)";

void appendGroup(const Loops& group, std::vector<int64_t>& words) {
  words.push_back(static_cast<int64_t>(loopCount(group)));
  const Loops loops = group.empty() ? Loops(1) : Loops(group.rbegin(), group.rend());
  for (const Loop& loop : loops) {
    // Below 2^31, a division is the high half of a product, a sum and a shift.
    const auto extent = static_cast<int64_t>(loop.extent);
    int shift = 0;
    while (int64_t{1} << shift < extent) ++shift;
    const int64_t multiplier =
        shift > 31 ? 0 : (((int64_t{1} << shift) - extent) << 32) / extent + 1;
    words.insert(words.end(), {extent, multiplier, shift});
    words.insert(words.end(), loop.strides.begin(), loop.strides.end());
  }
}

// Whether every count and offset fits an int, with room for a last block that runs past the end.
bool fitsInt(const Nest& nest) {
  constexpr double kLimit = 0x1p31 - 0x1p24;
  std::array<double, 3> spans = {static_cast<double>(nest.outputs() * (nest.splits - 1))};
  for (const Loops* group : {&nest.batch, &nest.rows, &nest.cols, &nest.sums}) {
    if (static_cast<double>(loopCount(*group)) > kLimit) return false;
    for (const Loop& loop : *group) {
      for (size_t side = 0; side < spans.size(); ++side)
        spans[side] += static_cast<double>(loop.extent - 1) *
                       std::abs(static_cast<double>(loop.strides[side]));
    }
  }
  return *std::max_element(spans.begin(), spans.end()) <= kLimit;
}

size_t splitsOnGpu(const Nest& nest, ValueType type) {
  // A sum over a batch is always cut, so that its second kernel is there when the batch grows.
  const size_t least = nest.outputs() <= 4096 && loopCount(nest.sums) >= 100 ? 2 : 1;
  return std::max(least, nest.kind == Nest::kTiled      ? tiledSplits(nest, type)
                         : nest.kind == Nest::kStreamed ? streamedSplits(nest)
                                                        : plainSplits(nest));
}

}  // namespace

std::string GpuTraits::prelude() const {
  const size_t part = alignOfValueType(type);
  return fmt::format("using R = {};\nconstexpr int kAlignment = {};{}",
                     part == 8 ? "double" : "float", aligned ? elementBytes() : part,
                     isComplexType(type) ? kComplexArithmetic : kRealArithmetic);
}

GpuKernel nestKernel(const Nest& nest, const GpuTraits& traits) {
  GpuKernel kernel;
  kernel.source =
      traits.prelude() +
      fmt::format(
          "using Index = {};\nconstexpr int kBatchRank = {}, kRowRank = {}, "
          "kColRank = {}, kSumRank = {};\nconstexpr bool kLeftConj = {}, kRightConj = {};{}",
          fitsInt(nest) ? "int" : "long long", nest.batch.size(), nest.rows.size(),
          nest.cols.size(), nest.sums.size(), nest.conj[kLeft], nest.conj[kRight], kNestArguments);
  kernel.buffers.assign(nest.buffers.begin(), nest.buffers.end());
  for (const Loops* group : {&nest.batch, &nest.rows, &nest.cols, &nest.sums})
    appendGroup(*group, kernel.words);
  int64_t scaleBits = 0;
  std::memcpy(&scaleBits, &nest.scale, sizeof(scaleBits));
  // Parts start at whole sectors of memory and whole steps of a tile.
  const size_t termsOfPart = partsOf(partsOf(loopCount(nest.sums), nest.splits), 16) * 16;
  kernel.words.insert(kernel.words.end(),
                      {static_cast<int64_t>(termsOfPart), static_cast<int64_t>(nest.outputs()),
                       nest.accumulate ? 1 : 0, scaleBits});
  return kernel;
}

GpuPlan planForGpu(const Program& statements, const std::vector<void*>& addresses,
                   size_t sharedBytes) {
  GpuTraits traits{statements.type, true, sharedBytes};
  for (const void* address : addresses)
    traits.aligned =
        traits.aligned && reinterpret_cast<uintptr_t>(address) % traits.elementBytes() == 0;
  // In double precision our tiled kernel uses the tensor cores, and keeps up with cuBLAS for
  // longer.
  Target target = traits.isDouble() ? Target{sharedBytes, 96, 192, splitsOnGpu}
                                    : Target{sharedBytes, 32, 128, splitsOnGpu};
  target.streams = true;
  GpuPlan plan{makeSchedule(statements, addresses, target)};
  for (const Task& task : plan.schedule.tasks) {
    std::optional<GpuKernel>& kernel = plan.kernels.emplace_back();
    if (const auto* chain = std::get_if<Chain>(&task)) {
      kernel = chainKernel(*chain, traits);
    } else if (const Nest& nest = std::get<Nest>(task); nest.kind != Nest::kLibrary) {
      kernel = (nest.kind == Nest::kTiled      ? tiledKernel
                : nest.kind == Nest::kStreamed ? streamedKernel
                                               : plainKernel)(nest, traits);
    }
  }
  return plan;
}

}  // namespace paddle::contract
