// One step of an evolution's series, for the host and for GPU kernels.
#pragma once

#include "paddle/math/base/Bits.h"

namespace paddle {

/// A Pauli string with its weight, which moves the amplitude at i ^ flips to i. The sign is the
/// parity of i in `signs`.
struct EvolutionTerm {
  double re;
  double im;
  uint64_t flips;
  uint64_t signs;
};

/// out = (re + i im) state + scale H last - older, wherever all of `controls` are 1. Amplitudes are
/// pairs of R, and strides count amplitudes.
template <class R>
struct SeriesStep {
  /// Those with the same flips stand together.
  const EvolutionTerm* terms;
  size_t termCount;
  uint64_t controls;
  /// How many indices have all of `controls`.
  uint64_t count;
  double re;
  double im;
  double scale;
  const R* state;
  int64_t stateStride;
  /// These two are null while they are still zero.
  const R* last;
  const R* older;
  R* out;
  int64_t outStride;

  PADDLE_HOST_DEVICE void runAt(uint64_t number) const {
    const uint64_t index = spreadBits(number, controls) | controls;
    const R* own = state + 2 * stateStride * static_cast<int64_t>(index);
    double sumRe = re * own[0] - im * own[1];
    double sumIm = re * own[1] + im * own[0];
    for (size_t at = 0; last != nullptr && at < termCount;) {
      const uint64_t flips = terms[at].flips;
      double entryRe = 0;
      double entryIm = 0;
      for (; at < termCount && terms[at].flips == flips; ++at) {
        const double factor = hasOddCount(index & terms[at].signs) ? -scale : scale;
        entryRe += factor * terms[at].re;
        entryIm += factor * terms[at].im;
      }
      const R* other = last + 2 * (index ^ flips);
      sumRe += entryRe * other[0] - entryIm * other[1];
      sumIm += entryRe * other[1] + entryIm * other[0];
    }
    R* result = out + 2 * outStride * static_cast<int64_t>(index);
    result[0] = static_cast<R>(older == nullptr ? sumRe : sumRe - older[2 * index]);
    result[1] = static_cast<R>(older == nullptr ? sumIm : sumIm - older[2 * index + 1]);
  }
};

}  // namespace paddle
