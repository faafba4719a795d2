// A copy whose two sides run along different loops. A thread reads a tile's lines into a buffer and
// writes them out the other way, so that both sides move whole cache lines.
#include "paddle/function/contract/cpu/Tasks.h"
#include "paddle/math/Parallel.h"

namespace paddle::contract {
namespace {

struct Transposition {
  /// The loops that the input and the output run along.
  Loop read, written;
  Loops others;
  double scale = 1;
  bool accumulate = false;
};

// The lines of a tile are too short for a core to notice them as streams.
template <int kForWriting, class T>
[[gnu::always_inline]] inline void prefetchLine(const T* line, int64_t count, int64_t stride) {
  for (int64_t i = 0; i < count; i += 64 / sizeof(T))
    __builtin_prefetch(line + i * stride, kForWriting);
}

template <class T>
constexpr size_t kEdge = sizeof(T) > 8 ? 32 : 64;

// The extra elements keep the lines out of each other's cache sets.
template <class T>
using Tile = T[kEdge<T>][kEdge<T> + 64 / sizeof(T)];

template <class T>
void moveTile(const Transposition& job, const T* from, Tile<T>& tile, T* to, int64_t read,
              int64_t written) {
  constexpr int64_t kAhead = 4;
  const LoopOffsets r = job.read.strides;
  const LoopOffsets w = job.written.strides;
  const double scale = job.scale;
  const bool accumulate = job.accumulate;
  for (int64_t i = -kAhead; i < written; ++i) {
    if (i + kAhead < written) prefetchLine<0>(from + (i + kAhead) * w[kLeft], read, r[kLeft]);
    for (int64_t j = 0; j < read && i >= 0; ++j) tile[i][j] = from[i * w[kLeft] + j * r[kLeft]];
  }
  for (int64_t j = -kAhead; j < read; ++j) {
    if (j + kAhead < read) prefetchLine<1>(to + (j + kAhead) * r[kOut], written, w[kOut]);
    for (int64_t i = 0; i < written && j >= 0; ++i)
      storeResult(to[i * w[kOut] + j * r[kOut]], tile[i][j], scale, accumulate);
  }
}

Loop tilesOf(const Loop& loop, size_t edge) {
  Loop tiles{partsOf(loop.extent, edge), loop.strides};
  for (int64_t& stride : tiles.strides) stride *= static_cast<int64_t>(edge);
  return tiles;
}

template <class T>
void transpose(const Transposition& job, const T* from, T* to) {
  const Loop read = tilesOf(job.read, kEdge<T>);
  const Loop written = tilesOf(job.written, kEdge<T>);
  Loops tiles = job.others;
  tiles.insert(tiles.end(), {read, written});
  const auto lengthOf = [](const Loop& loop, size_t tile) {
    return static_cast<int64_t>(std::min(kEdge<T>, loop.extent - tile * kEdge<T>));
  };
  const size_t work = loopCount(job.others) * job.read.extent * job.written.extent;
  parallelRanges(loopCount(tiles), work, [&](size_t begin, size_t end) {
    Tile<T> buffer;
    for (size_t tile = begin; tile < end; ++tile) {
      const LoopOffsets at = loopOffsets(tiles, tile);
      moveTile(job, from + at[kLeft], buffer, to + at[kOut],
               lengthOf(job.read, tile / written.extent % read.extent),
               lengthOf(job.written, tile % written.extent));
    }
  });
}

}  // namespace

CpuTask transpositionOnCpu(const Nest& nest, ValueType type) {
  constexpr size_t kLeastExtent = 8;
  if (nest.inputs() != 1 || !nest.sums.empty()) return nullptr;
  Loops loops = joined(sortedBy(nest.rows, kOut));
  if (loops.size() < 2) return nullptr;
  const Loop read = sortedBy(loops, kLeft).back();
  const Loop written = loops.back();
  if (read.strides == written.strides || std::min(read.extent, written.extent) < kLeastExtent)
    return nullptr;
  loops.pop_back();
  loops.erase(std::find_if(loops.begin(), loops.end(),
                           [&](const Loop& loop) { return loop.strides == read.strides; }));
  const Transposition job{read, written, loops, nest.scale, nest.accumulate};
  return [job, buffers = nest.buffers, type](const std::vector<void*>& data,
                                             Workspace& /*workspace*/) {
    visitBlasType(type, [&](auto zero) {
      using T = decltype(zero);
      transpose(job, static_cast<const T*>(data[buffers[kLeft]]),
                static_cast<T*>(data[buffers[kOut]]));
    });
  };
}

}  // namespace paddle::contract
