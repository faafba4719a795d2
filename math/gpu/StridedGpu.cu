// Kernels that walk one or two strided arrays. One thread takes one element, and consecutive
// threads follow the innermost loop.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <glog/logging.h>

#include "paddle/math/Runtime.h"
#include "paddle/math/gpu/Kernel.cuh"

namespace paddle::runtime {
namespace {

constexpr int kThreads = 256;
// Every loop has an extent of two or more, and their product fits 64 bits.
constexpr int kMaxLoops = 64;

struct Nest {
  uint64_t count;
  int depth;
  struct {
    uint64_t extent;
    int64_t to;
    int64_t from;
  } loops[kMaxLoops];
};

Nest nestOf(const Loops& loops) {
  CHECK_LE(loops.size(), size_t{kMaxLoops});
  Nest nest{loopCount(loops)};
  for (const Loop& loop : loops)
    nest.loops[nest.depth++] = {loop.extent, loop.strides[0], loop.strides[1]};
  return nest;
}

// Calls `visit(to, from)` with the offsets of this thread's elements.
template <class Visit>
__device__ void forOwnElements(const Nest& nest, const Visit& visit) {
  for (uint64_t element = gridThread(); element < nest.count; element += gridThreads()) {
    uint64_t rest = element;
    int64_t to = 0;
    int64_t from = 0;
    for (int level = nest.depth - 1; level >= 0; --level) {
      const uint64_t outer = level > 0 ? rest / nest.loops[level].extent : 0;
      const auto index = static_cast<int64_t>(rest - outer * nest.loops[level].extent);
      to += index * nest.loops[level].to;
      from += index * nest.loops[level].from;
      rest = outer;
    }
    visit(to, from);
  }
}

template <class Word>
__global__ void copyWords(Word* to, const Word* from, const __grid_constant__ Nest nest) {
  forOwnElements(nest, [&](int64_t toAt, int64_t fromAt) { to[toAt] = from[fromAt]; });
}

template <class T>
__global__ void addNumbers(T* to, const T* from, const __grid_constant__ Nest nest) {
  forOwnElements(nest, [&](int64_t toAt, int64_t fromAt) { to[toAt] = to[toAt] + from[fromAt]; });
}

template <class To, class From>
__global__ void convertNumbers(To* to, const From* from, uint64_t count) {
  for (uint64_t at = gridThread(); at < count; at += gridThreads())
    to[at] = static_cast<To>(from[at]);
}

// Every block that sets a flag writes the same value.
template <class T>
__global__ void flagNonFinite(const T* data, int* flags, const __grid_constant__ Nest nest) {
  using Wide = std::conditional_t<std::is_same_v<T, double>, double, float>;
  bool nan = false;
  bool infinity = false;
  forOwnElements(nest, [&](int64_t at, int64_t /*unused*/) {
    const auto value = static_cast<Wide>(data[at]);
    nan = nan || isnan(value);
    infinity = infinity || isinf(value);
  });
  if (__syncthreads_or(nan ? 1 : 0) != 0 && threadIdx.x == 0) flags[0] = 1;
  if (__syncthreads_or(infinity ? 1 : 0) != 0 && threadIdx.x == 0) flags[1] = 1;
}

// The type that a kernel computes with. Integers lose their sign, so that they wrap around.
template <class T, class = void>
struct OnDevice {
  using Type =
      std::conditional_t<std::is_same_v<T, float16>, __half,
                         std::conditional_t<std::is_same_v<T, bfloat16>, __nv_bfloat16, T>>;
};
template <class T>
struct OnDevice<T, std::enable_if_t<std::is_integral_v<T> && std::is_signed_v<T>>> {
  using Type = std::make_unsigned_t<T>;
};

template <class Word>
void copyAs(void* to, const void* from, size_t elementBytes, const Loops& loops,
            cudaStream_t stream) {
  const auto words = static_cast<int64_t>(elementBytes / sizeof(Word));
  Loops wordLoops;
  for (const Loop& loop : loops) {
    appendLoop(wordLoops, {loop.extent, {loop.strides[0] * words, loop.strides[1] * words}});
  }
  appendLoop(wordLoops, {static_cast<size_t>(words), {1, 1}});
  const Nest nest = nestOf(wordLoops);
  launchOn(stream, copyWords<Word>, blocksFor(nest.count, kThreads), kThreads,
           static_cast<Word*>(to), static_cast<const Word*>(from), nest);
}

}  // namespace

void copyStrided(void* to, const void* from, size_t elementBytes, const Loops& loops,
                 CUstream_st* stream) {
  // The widest word that the element size and both addresses allow.
  const uintptr_t bits =
      elementBytes | reinterpret_cast<uintptr_t>(to) | reinterpret_cast<uintptr_t>(from);
  const auto copy = bits % 16 == 0  ? copyAs<uint4>
                    : bits % 8 == 0 ? copyAs<uint64_t>
                    : bits % 4 == 0 ? copyAs<uint32_t>
                    : bits % 2 == 0 ? copyAs<uint16_t>
                                    : copyAs<uint8_t>;
  copy(to, from, elementBytes, loops, stream);
}

void addStrided(ValueType type, void* to, const void* from, const Loops& loops,
                CUstream_st* stream) {
  const Nest nest = nestOf(loops);
  visitTypeAmong<float, double, float16, bfloat16, int8_t, int16_t, int32_t, int64_t, uint8_t,
                 uint16_t, uint32_t, uint64_t, bool>(type, [&](auto zero) {
    using T = typename OnDevice<decltype(zero)>::Type;
    launchOn(stream, addNumbers<T>, blocksFor(nest.count, kThreads), kThreads, static_cast<T*>(to),
             static_cast<const T*>(from), nest);
  });
}

void convertFloats(void* to, const void* from, size_t count, bool widens, CUstream_st* stream) {
  const unsigned blocks = blocksFor(count, uint64_t{4} * kThreads);
  if (widens) {
    launchOn(stream, convertNumbers<double, float>, blocks, kThreads, static_cast<double*>(to),
             static_cast<const float*>(from), count);
  } else {
    launchOn(stream, convertNumbers<float, double>, blocks, kThreads, static_cast<float*>(to),
             static_cast<const double*>(from), count);
  }
}

std::pair<bool, bool> findNonFinite(ValueType type, const void* data, const Loops& loops,
                                    CUstream_st* stream) {
  const Nest nest = nestOf(loops);
  // The kernel writes straight to the host, which saves an allocation and a copy on each call.
  thread_local const std::shared_ptr<void> pinned = allocatePinned(2 * sizeof(int));
  auto* const flags = static_cast<int*>(pinned.get());
  flags[0] = flags[1] = 0;
  visitTypeAmong<float, double, float16, bfloat16>(type, [&](auto zero) {
    using T = typename OnDevice<decltype(zero)>::Type;
    launchOn(stream, flagNonFinite<T>, blocksFor(nest.count, uint64_t{8} * kThreads), kThreads,
             static_cast<const T*>(data), flags, nest);
  });
  synchronize(stream);
  return {flags[0] != 0, flags[1] != 0};
}

}  // namespace paddle::runtime
