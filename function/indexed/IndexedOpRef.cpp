#include <numeric>

#include "paddle/function/indexed/IndexedOp.h"

namespace paddle {

void IndexedOp::reference(const IndexedProblem& problem) {
  visitTypeAmong<float, double>(problem.type, [&](auto zero) {
    using T = decltype(zero);
    std::vector<double> picked(problem.positions.size, NAN);
    for (int64_t j = 0; j < problem.positions.size; ++j) {
      const int32_t position = problem.positions.at<int32_t>(j);
      if (position >= 0 && position < problem.in.size) picked[j] = problem.in.at<T>(position);
    }
    const auto sumOf = [&](int64_t begin, int64_t end) {
      if (begin < 0 || end < begin || end > problem.positions.size) return std::nan("");
      return std::accumulate(picked.begin() + begin, picked.begin() + end, 0.0);
    };
    for (int64_t i = 0; i < problem.out.size; ++i) {
      problem.out.at<T>(i) =
          static_cast<T>(problem.offsets.size == 0 ? picked[i]
                                                   : sumOf(problem.offsets.at<int32_t>(i),
                                                           problem.offsets.at<int32_t>(i + 1)));
    }
  });
}

}  // namespace paddle
