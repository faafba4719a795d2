#include <glog/logging.h>

#include "paddle/math/Runtime.h"
#include "paddle/math/gpu/Kernel.cuh"

namespace paddle::runtime {
namespace {

constexpr int kThreads = 256;
// Every loop has an extent of two or more, and their product fits 64 bits.
constexpr int kMaxLoops = 64;

struct Nest {
  int depth;
  struct {
    uint64_t extent;
    int64_t to;
    int64_t from;
  } loops[kMaxLoops];
};

// One thread copies one word, and consecutive threads follow the innermost loop.
template <class Word>
__global__ void copyWords(Word* to, const Word* from, uint64_t count,
                          const __grid_constant__ Nest nest) {
  for (uint64_t word = gridThread(); word < count; word += gridThreads()) {
    uint64_t rest = word;
    int64_t toOffset = 0;
    int64_t fromOffset = 0;
    for (int level = nest.depth - 1; level >= 0; --level) {
      const uint64_t outer = level > 0 ? rest / nest.loops[level].extent : 0;
      const auto index = static_cast<int64_t>(rest - outer * nest.loops[level].extent);
      toOffset += index * nest.loops[level].to;
      fromOffset += index * nest.loops[level].from;
      rest = outer;
    }
    to[toOffset] = from[fromOffset];
  }
}

template <class Word>
void copyAs(void* to, const void* from, size_t elementBytes, const Loops& loops,
            cudaStream_t stream) {
  const auto words = static_cast<int64_t>(elementBytes / sizeof(Word));
  Loops wordLoops;
  for (const Loop& loop : loops) {
    appendLoop(wordLoops, {loop.extent, {loop.strides[0] * words, loop.strides[1] * words}});
  }
  appendLoop(wordLoops, {static_cast<size_t>(words), {1, 1}});
  CHECK_LE(wordLoops.size(), size_t{kMaxLoops});
  Nest nest{};
  for (const Loop& loop : wordLoops) {
    nest.loops[nest.depth++] = {loop.extent, loop.strides[0], loop.strides[1]};
  }
  const uint64_t count = loopCount(wordLoops);
  launchOn(stream, copyWords<Word>, blocksFor(count, kThreads), kThreads, static_cast<Word*>(to),
           static_cast<const Word*>(from), count, nest);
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

}  // namespace paddle::runtime
