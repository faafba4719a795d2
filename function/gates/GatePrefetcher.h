#pragma once

#include "paddle/function/gates/GateLanes.h"
#include "paddle/function/gates/GateWalk.h"

namespace paddle {

/// Asks for the cache lines that a vector kernel will need soon. Where a target's two streams lie
/// in one page, it asks for them in the order of memory: taken in turns, they defeat the
/// processor's own prefetcher, and the gate takes up to twice as long.
template <class T, int kVectors>
class Prefetcher {
 public:
  Prefetcher(const GroupRun<T>& run, const GateLanes& plan) : ahead_(run) {
    uint64_t targets = 0;
    for (int v = 0; v < kVectors; ++v) targets |= plan.offsets[v] ^ plan.offsets[0];
    // Swap and fSim skip some values of their targets, so their streams stay apart.
    const bool everyValue = 1 << __builtin_popcountll(targets) == kVectors;
    const uint64_t near = everyValue ? targets & (kPageBytes / sizeof(T) - 1) : 0;
    for (int v = 0; v < kVectors; ++v) {
      if ((plan.offsets[v] & near) == 0) starts_[streams_++] = run.state + plan.offsets[v];
    }
    const uint64_t skip = (run.skipMask & ~near) | (kLineBytes / sizeof(T) - 1);
    ahead_.skipMask = skip;
    ahead_.index = ((run.index | skip) + spreadBits(kDistanceBytes / kLineBytes, skip)) & ~skip;
  }

  /// Call it whenever the kernel has loaded this much more from each vector's stream.
  template <size_t kBytes>
  void advance() {
    for (size_t line = 0; line < kVectors * kBytes / kLineBytes; line += streams_) {
      const uint64_t index = ahead_.next();
      for (int s = 0; s < kVectors; ++s) {
        if (s < streams_) __builtin_prefetch(starts_[s] + index, 1);
      }
    }
  }

 private:
  static constexpr size_t kLineBytes = 64;
  static constexpr size_t kPageBytes = 4096;
  static constexpr size_t kDistanceBytes = 6144;

  GroupRun<T> ahead_;
  int streams_ = 0;
  std::array<const T*, kVectors> starts_{};
};

}  // namespace paddle
