// FlatIndexedScatter and FlatIndexedSumGather, which move values between a mesh's nodes and its
// elements. Both are out[i] = the sum of in[positions[j]] over a range of j; a scatter's is i
// alone.
#pragma once

#include <cmath>

#include "paddle/function/kernel/Kernel.h"

namespace paddle {

template <class T>
struct IndexedProblem {
  InputView<T, 1> in;
  InputView<int32_t, 1> positions;
  /// Empty for a scatter.
  InputView<int32_t, 1> offsets;
  OutputView<T, 1> out;

  PADDLE_HOST_DEVICE void compute(int64_t i) const {
    const int64_t begin = offsets.extent(0) > 0 ? offsets(i) : i;
    const int64_t end = offsets.extent(0) > 0 ? offsets(i + 1) : i + 1;
    const bool sound =
        begin >= 0 && begin <= end && end <= static_cast<int64_t>(positions.extent(0));
    double sum = sound ? 0 : NAN;
    for (int64_t j = begin; sound && j < end; ++j) {
      const int32_t position = positions(j);
      sum += position >= 0 && static_cast<size_t>(position) < in.extent(0) ? in(position) : NAN;
    }
    out(i) = static_cast<T>(sum);
  }
};

// Each is for float and double.
template <class T>
void indexedReference(const IndexedProblem<T>& problem);
template <class T>
void indexedOnGpu(const IndexedProblem<T>& problem);

std::vector<Case> indexedCases(bool sums);

}  // namespace paddle
