// Nested loops that walk up to three strided arrays together.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace paddle {

/// In elements, one for each array.
using LoopOffsets = std::array<int64_t, 3>;

struct Loop {
  size_t extent = 1;
  LoopOffsets strides{};
};

/// Outermost first. No loop at all means one step.
using Loops = std::vector<Loop>;

/// Adds an innermost loop, merged with the one before it where every array continues evenly.
inline void appendLoop(Loops& loops, const Loop& inner) {
  if (inner.extent == 1) return;
  LoopOffsets span = inner.strides;
  for (int64_t& stride : span) stride *= static_cast<int64_t>(inner.extent);
  if (!loops.empty() && loops.back().strides == span) {
    loops.back() = {loops.back().extent * inner.extent, inner.strides};
  } else {
    loops.push_back(inner);
  }
}

/// Removes the longest loop, for a library or a kernel to run. No loop gives one of extent 1.
inline Loop takeLongestLoop(Loops& loops) {
  if (loops.empty()) return {};
  auto longest = loops.begin();
  for (auto loop = loops.begin(); loop != loops.end(); ++loop) {
    if (loop->extent >= longest->extent) longest = loop;
  }
  const Loop taken = *longest;
  loops.erase(longest);
  return taken;
}

inline size_t loopCount(const Loops& loops) {
  size_t count = 1;
  for (const Loop& loop : loops) count *= loop.extent;
  return count;
}

inline void turnLoop(LoopOffsets& offsets, const Loop& loop, size_t turns = 1) {
  for (size_t i = 0; i < offsets.size(); ++i)
    offsets[i] += static_cast<int64_t>(turns) * loop.strides[i];
}

/// Where each array stands at `step`, which is below `loopCount(loops)`.
inline LoopOffsets loopOffsets(const Loops& loops, size_t step) {
  LoopOffsets offsets{};
  for (auto loop = loops.rbegin(); loop != loops.rend(); ++loop) {
    turnLoop(offsets, *loop, step % loop->extent);
    step /= loop->extent;
  }
  return offsets;
}

/// Calls `visit(offsets)` for the steps [begin, end), in order.
template <class Visit>
void forEachStep(const Loops& loops, size_t begin, size_t end, const Visit& visit) {
  const Loop inner = loops.empty() ? Loop() : loops.back();
  const Loop outer = loops.size() < 2 ? Loop() : loops.end()[-2];
  // These two turn without divisions, which would dominate where `inner` is short.
  while (begin < end) {
    size_t skipped = begin % inner.extent;
    LoopOffsets line = loopOffsets(loops, begin - skipped);
    for (size_t turn = begin / inner.extent % outer.extent; turn < outer.extent && begin < end;
         ++turn) {
      LoopOffsets offsets = line;
      turnLoop(offsets, inner, skipped);
      for (const size_t stop = std::min(end, begin + inner.extent - skipped); begin < stop;
           ++begin) {
        visit(offsets);
        turnLoop(offsets, inner);
      }
      skipped = 0;
      turnLoop(line, outer);
    }
  }
}

/// Splits the steps into evenly spaced runs of at most `most`, such as one launch can take, and
/// calls `visit(run, offsets)` for each.
template <class Visit>
void forEachRun(Loops loops, size_t most, const Visit& visit) {
  const Loop all = takeLongestLoop(loops);
  for (size_t step = 0; step < loopCount(loops); ++step) {
    LoopOffsets offsets = loopOffsets(loops, step);
    for (size_t left = all.extent; left > 0;) {
      const Loop run{std::min(most, left), all.strides};
      visit(run, offsets);
      left -= run.extent;
      turnLoop(offsets, run, run.extent);
    }
  }
}

}  // namespace paddle
