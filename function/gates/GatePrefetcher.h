#pragma once

#include "paddle/function/gates/GateLanes.h"
#include "paddle/function/gates/GateWalk.h"

namespace paddle {

/// Asks for the cache lines that a vector kernel will need soon. Where a target's two streams are
/// near, it asks for them in the order of memory: taken in turns, they defeat the processor's own
/// prefetcher, and the gate takes up to twice as long. Streams share their cache sets, so lines go
/// to the second cache only, and each stream that stays apart is a little further ahead.
template <class T, int kVectors>
class Prefetcher {
 public:
  Prefetcher(const GroupRun<T>& run, const GateLanes& plan) {
    uint64_t targets = 0;
    for (int v = 0; v < kVectors; ++v) targets |= plan.offsets[v] ^ plan.offsets[0];
    // Swap and fSim skip some values of their targets, so their streams stay apart.
    const bool everyValue = 1 << __builtin_popcountll(targets) == kVectors;
    const uint64_t near = everyValue ? targets & (kNearBytes / sizeof(T) - 1) : 0;
    const uint64_t skip = (run.skipMask & ~near) | (kLineBytes / sizeof(T) - 1);
    size_t bytes = (near == targets ? kDistanceBytes : kDistanceBytes / 2) + near * sizeof(T);
    for (int v = 0; v < kVectors; ++v) {
      if ((plan.offsets[v] & near) != 0) continue;
      const uint64_t index = ((run.index | skip) + spreadBits(bytes / kLineBytes, skip)) & ~skip;
      ahead_[streams_++] = {run.state + plan.offsets[v], index, run.count, skip};
      bytes += kStaggerBytes;
    }
  }

  /// Call it whenever the kernel has loaded this much more from each vector's stream.
  template <size_t kBytes>
  void advance() {
    for (int done = 0; done < kVectors; done += streams_) {
      for (int s = 0; s < kVectors && s < streams_; ++s) {
        for (size_t line = 0; line < kBytes / kLineBytes; ++line)
          __builtin_prefetch(ahead_[s].state + ahead_[s].next(), 1, 2);
      }
    }
  }

 private:
  static constexpr size_t kLineBytes = 64;
  static constexpr size_t kNearBytes = 32768;
  static constexpr size_t kStaggerBytes = 512;
  static constexpr size_t kDistanceBytes = 6144;

  int streams_ = 0;
  std::array<GroupRun<T>, kVectors> ahead_{};
};

}  // namespace paddle
