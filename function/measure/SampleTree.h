// How a shot is drawn, the same to the last bit on both devices.
//
// The weights |amplitude|^2 are added in pairs, the pairs' sums in pairs, and so on. A shot starts
// at the root, and takes a fresh random number at each level. Where two states differ by rounding,
// a shot then differs only if one of those numbers falls between two nearly equal thresholds.
#pragma once

#include <cfloat>
#include <cstdint>

#include "paddle/math/base/HostDevice.h"

namespace paddle {

/// Only the sums of 2^6 amplitudes and more are stored. A smaller state is padded with zeros.
constexpr int kLeafBits = 6;

/// Never a fused multiply-add; the build turns those off for the CPU's file.
PADDLE_HOST_DEVICE inline double weightOf(double re, double im) {
#ifdef __CUDA_ARCH__
  return __dadd_rn(__dmul_rn(re, re), __dmul_rn(im, im));
#else
  return re * re + im * im;
#endif
}

/// SplitMix64's step.
PADDLE_HOST_DEVICE inline uint64_t mixKey(uint64_t key, uint64_t counter) {
  uint64_t z = key + (counter + 1) * 0x9e3779b97f4a7c15;
  z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
  z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
  return z ^ (z >> 31);
}

PADDLE_HOST_DEVICE inline uint64_t shotKey(uint64_t seed, uint64_t state, uint64_t shot) {
  return mixKey(mixKey(mixKey(seed, 0), state), shot);
}

/// Whether a shot sets `bit`, where the weights with that bit 0 and 1 are `left` and `right`.
PADDLE_HOST_DEVICE inline bool goesRight(uint64_t key, int bit, double left, double right) {
  const double uniform = 0x1p-53 * static_cast<double>(mixKey(key, bit) >> 11);
  return right > 0 && uniform * (left + right) >= left;
}

/// `tree[1]` is the root, node i has the children 2 i and 2 i + 1, and there are `levels` below the
/// root. `weight(index)` is 0 past the state's end. Returns -1 for a state without a norm.
template <class Weight>
PADDLE_HOST_DEVICE int64_t drawShot(uint64_t key, const double* tree, int levels,
                                    const Weight& weight) {
  if (!(tree[1] > 0 && tree[1] <= DBL_MAX)) return -1;
  const auto descend = [&](const double* sums, int depth, int lowestBit) {
    int64_t node = 1;
    for (int bit = lowestBit + depth - 1; bit >= lowestBit; --bit) {
      node = 2 * node + (goesRight(key, bit, sums[2 * node], sums[2 * node + 1]) ? 1 : 0);
    }
    return node - (int64_t{1} << depth);
  };
  const int64_t first = descend(tree, levels, kLeafBits) << kLeafBits;
  constexpr int kLeaf = 1 << kLeafBits;
  double sums[2 * kLeaf];
  for (int i = 0; i < kLeaf; ++i) sums[kLeaf + i] = weight(first + i);
  for (int64_t i = kLeaf - 1; i > 1; --i) sums[i] = sums[2 * i] + sums[2 * i + 1];
  return first + descend(sums, kLeafBits, 0);
}

}  // namespace paddle
