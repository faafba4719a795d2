#include <numeric>

#include "paddle/function/indexed/IndexedOp.h"

namespace paddle {

template <class T>
void indexedReference(const IndexedProblem<T>& problem) {
  const auto& [in, positions, offsets, out] = problem;
  std::vector<double> picked(positions.extent(0), NAN);
  for (size_t j = 0; j < picked.size(); ++j) {
    if (positions(j) >= 0 && static_cast<size_t>(positions(j)) < in.extent(0))
      picked[j] = in(positions(j));
  }
  const auto sumOf = [&](int64_t begin, int64_t end) {
    if (begin < 0 || end < begin || end > static_cast<int64_t>(picked.size())) return std::nan("");
    return std::accumulate(picked.begin() + begin, picked.begin() + end, 0.0);
  };
  for (size_t i = 0; i < out.extent(0); ++i)
    out(i) = static_cast<T>(offsets.extent(0) == 0 ? picked[i] : sumOf(offsets(i), offsets(i + 1)));
}

template void indexedReference(const IndexedProblem<float>&);
template void indexedReference(const IndexedProblem<double>&);

}  // namespace paddle
