#include "paddle/math/Copy.h"

#include <algorithm>
#include <cstring>

#include "paddle/math/Overlap.h"
#include "paddle/math/Runtime.h"
#include "paddle/math/base/Fail.h"
#include "paddle/math/base/Parallel.h"

namespace paddle {
namespace {

// The same walk in the order of the destination's memory, with as few loops as possible.
Loops inDestinationOrder(Loops loops) {
  std::stable_sort(loops.begin(), loops.end(), [](const Loop& a, const Loop& b) {
    return std::abs(a.strides[0]) > std::abs(b.strides[0]);
  });
  Loops merged;
  for (const Loop& loop : loops) appendLoop(merged, loop);
  return merged;
}

Loop takeInnermost(Loops& loops) {
  if (loops.empty()) return {1, {1, 1}};
  const Loop inner = loops.back();
  loops.pop_back();
  return inner;
}

bool isRun(const Loop& loop) { return loop.strides[0] == 1 && loop.strides[1] == 1; }

// If the source runs along another loop than `inner`, and neither is short, puts that loop last.
bool findTransposition(Loops& loops, const Loop& inner) {
  const auto isTighter = [](const Loop& a, const Loop& b) {
    // A stride of 0 says nothing about the layout, so it counts as the loosest.
    return a.strides[1] != 0 &&
           (b.strides[1] == 0 || std::abs(a.strides[1]) < std::abs(b.strides[1]));
  };
  const auto read = std::min_element(loops.begin(), loops.end(), isTighter);
  if (read == loops.end() || !isTighter(*read, inner) || std::min(read->extent, inner.extent) < 8)
    return false;
  std::rotate(read, read + 1, loops.end());
  return true;
}

template <int64_t kBytes>
constexpr size_t kTileEdge = kBytes > 8 ? 32 : 64;

// Calls `visit(line)` for each of `lines` on one side, which runs along `along`. A tile's lines are
// too short for a core to notice them as streams, so it prefetches a few ahead.
template <int64_t kBytes, size_t kSide, class Visit>
void forEachLine(const char* first, const Loop& lines, const Loop& along, const Visit& visit) {
  constexpr int64_t kAhead = 4;
  const auto count = static_cast<int64_t>(lines.extent);
  const auto length = static_cast<int64_t>(along.extent);
  for (int64_t line = 0; line < count + kAhead; ++line) {
    for (int64_t i = 0; i < length && line < count; i += 64 / kBytes) {
      __builtin_prefetch(first + kBytes * (line * lines.strides[kSide] + i * along.strides[kSide]),
                         kSide == 0);
    }
    if (line >= kAhead) visit(line - kAhead);
  }
}

template <int64_t kBytes>
void copyLine(char* to, int64_t toStride, const char* from, int64_t fromStride, size_t count) {
  if (toStride == 1 && fromStride == 1) {
    std::memcpy(to, from, count * kBytes);
    return;
  }
  // GCC would gather strided elements into a vector through the stack, which stalls.
#pragma omp simd simdlen(1)
  for (int64_t i = 0; i < static_cast<int64_t>(count); ++i)
    std::memcpy(to + i * toStride * kBytes, from + i * fromStride * kBytes, kBytes);
}

// Goes through a buffer, so that both sides move whole cache lines.
template <int64_t kBytes>
void transposeTile(char* to, const char* from, const Loop& read, const Loop& written) {
  // The extra elements keep the buffer's lines out of each other's cache sets.
  constexpr int64_t kPitch = kTileEdge<kBytes> + 64 / kBytes;
  char buffer[kTileEdge<kBytes> * kPitch * kBytes];
  forEachLine<kBytes, 1>(from, written, read, [&](int64_t line) {
    copyLine<kBytes>(buffer + line * kPitch * kBytes, 1, from + line * written.strides[1] * kBytes,
                     read.strides[1], read.extent);
  });
  forEachLine<kBytes, 0>(to, read, written, [&](int64_t line) {
    copyLine<kBytes>(to + line * read.strides[0] * kBytes, written.strides[0],
                     buffer + line * kBytes, kPitch, written.extent);
  });
}

// Works on tiles of the destination's innermost loop and one other.
template <int64_t kBytes>
void copyOnHost(char* to, const char* from, Loops loops) {
  const size_t elements = loopCount(loops);
  const Loop inner = takeInnermost(loops);
  const bool transposes = findTransposition(loops, inner);
  const Loop outer = takeInnermost(loops);
  constexpr size_t kHeight = kTileEdge<kBytes>;
  const bool whole = !transposes && (isRun(inner) || outer.extent == 1);
  const size_t width = whole ? size_t{1} << 16 : kHeight;
  const size_t across = (inner.extent + width - 1) / width;
  const size_t down = (outer.extent + kHeight - 1) / kHeight;

  parallelRanges(loopCount(loops) * down * across, elements / 4, [&](size_t begin, size_t end) {
    for (size_t tile = begin; tile < end; ++tile) {
      const LoopOffsets base = loopOffsets(loops, tile / across / down);
      const size_t top = tile / across % down * kHeight;
      const size_t left = tile % across * width;
      const Loop rows{std::min(kHeight, outer.extent - top), outer.strides};
      const Loop cols{std::min(width, inner.extent - left), inner.strides};
      const auto start = [&](size_t side, size_t row) {
        return kBytes * (base[side] + static_cast<int64_t>(row) * outer.strides[side] +
                         static_cast<int64_t>(left) * inner.strides[side]);
      };
      if (transposes) {
        transposeTile<kBytes>(to + start(0, top), from + start(1, top), rows, cols);
        continue;
      }
      for (size_t row = top; row < top + rows.extent; ++row) {
        copyLine<kBytes>(to + start(0, row), cols.strides[0], from + start(1, row), cols.strides[1],
                         cols.extent);
      }
    }
  });
}

// Hands the copy to the copy engine if it is evenly spaced runs, as with a leading dimension.
bool copyAsRows(void* to, const void* from, size_t elementBytes, Loops loops) {
  const Loop run = takeInnermost(loops);
  if (!isRun(run) || loops.size() > 1) return false;
  const auto length = static_cast<int64_t>(run.extent);
  const Loop rows = loops.empty() ? Loop{1, {length, length}} : loops[0];
  if (rows.strides[0] < length || rows.strides[1] < length) return false;
  runtime::copyRows(to, rows.strides[0] * elementBytes, from, rows.strides[1] * elementBytes,
                    run.extent * elementBytes, rows.extent, Stream().handle());
  return true;
}

Loops loopsOf(const Array& to, const Array& from) {
  Loops loops;
  for (size_t dim = 0; dim < to.ndims(); ++dim) {
    appendLoop(loops, {to.shape()[dim], {to.strides()[dim], from.strides()[dim]}});
  }
  return inDestinationOrder(std::move(loops));
}

void checkCopy(const Array& to, const Array& from) {
  const char* fault = nullptr;
  if (to.valueType() != from.valueType() || to.shape() != from.shape()) {
    fault = "types and shapes must be equal";
  } else if (to.size() > 0 && (to.data() == nullptr || from.data() == nullptr)) {
    fault = "one of them has no data";
  } else if (overlapsItself(to)) {
    fault = "the destination's elements overlap each other or interleave";
  }
  if (fault != nullptr) fail("cannot copy {} to {}: {}", from.toString(), to.toString(), fault);
}

// For layouts that no single transfer covers. It waits, because the temporaries then go.
void copyThroughTemporaries(const Array& to, const Array& from) {
  const Array packed = from.isContiguous() ? from : from.to(from.place());
  to.copyFrom(to.isContiguous() ? packed : packed.to(to.place()));
}

void copyInScope(const Array& to, const Array& from) {
  const size_t elementBytes = sizeOfValuType(to.valueType());
  const Loops loops = loopsOf(to, from);
  if (to.place() == from.place()) {
    if (to.data() == from.data() && to.strides() == from.strides()) return;
    if (!overlaps(to, from)) {
      copyElements(to.place().type, to.data(), from.data(), elementBytes, loops);
      return;
    }
    to.copyFrom(from.to(from.place()));
  } else if (!copyAsRows(to.data(), from.data(), elementBytes, loops)) {
    // The host may be about to read what earlier work on the stream writes.
    Stream().synchronize();
    copyThroughTemporaries(to, from);
  }
}

}  // namespace

void copyElements(DeviceType device, void* to, const void* from, size_t elementBytes,
                  const Loops& loops) {
  if (loopCount(loops) == 0) return;
  Loops ordered = inDestinationOrder(loops);
  if (device == DEVICE_TYPE_GPU) {
    if (ordered.size() > 1 || !copyAsRows(to, from, elementBytes, ordered)) {
      runtime::copyStrided(to, from, elementBytes, ordered, Stream().handle());
    }
    return;
  }
  const auto copy = elementBytes == 16  ? copyOnHost<16>
                    : elementBytes == 8 ? copyOnHost<8>
                    : elementBytes == 4 ? copyOnHost<4>
                    : elementBytes == 2 ? copyOnHost<2>
                                        : copyOnHost<1>;
  copy(static_cast<char*>(to), static_cast<const char*>(from), std::move(ordered));
}

void convertFloats(DeviceType device, void* to, const void* from, size_t count, bool widens) {
  if (count == 0) return;
  if (device == DEVICE_TYPE_GPU)
    return runtime::convertFloats(to, from, count, widens, Stream().handle());
  const auto convert = [&](auto* target, const auto* source) {
    parallelRanges(count, count / 4, [&](size_t begin, size_t end) {
      std::copy(source + begin, source + end, target + begin);
    });
  };
  widens ? convert(static_cast<double*>(to), static_cast<const float*>(from))
         : convert(static_cast<float*>(to), static_cast<const double*>(from));
}

void copyArray(const Array& to, const Array& from, Stream stream, bool wait) {
  checkCopy(to, from);
  if (to.size() == 0) return;
  if (!to.place().isGpu() && !from.place().isGpu()) {
    copyInScope(to, from);
    return;
  }
  // A stream belongs to the current GPU, so a copy that involves another one waits for them all.
  const auto isElsewhere = [](Place place) { return place.isGpu() && place != Place::gpu(); };
  if (isElsewhere(to.place()) || isElsewhere(from.place())) {
    stream.synchronize();
    if (to.place().isGpu()) {
      const GpuScope destination(to.place().id);
      Stream().synchronize();
    }
    stream = Stream();
    wait = true;
  }
  const GpuScope scope((from.place().isGpu() ? from : to).place().id, stream);
  copyInScope(to, from);
  if (wait) Stream().synchronize();
}

}  // namespace paddle
