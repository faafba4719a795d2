#include "paddle/math/base/Loops.h"

#include <gtest/gtest.h>

namespace paddle {
namespace {

const Loops kLoops = {{2, {35, -1, 0}}, {7, {5, 2, 0}}, {5, {1, 14, 3}}};

// The offsets of every step of kLoops, in order.
std::vector<LoopOffsets> allSteps() {
  std::vector<LoopOffsets> steps(70);
  for (int64_t i = 0; i < 70; ++i)
    steps[i] = {i, -(i / 35) + 2 * (i / 5 % 7) + 14 * (i % 5), 3 * (i % 5)};
  return steps;
}

TEST(Loops, VisitAnyRangeOfStepsInOrder) {
  const std::vector<LoopOffsets> all = allSteps();
  for (int begin = 0; begin <= 70; ++begin) {
    for (int end = begin; end <= 70; ++end) {
      std::vector<LoopOffsets> visited;
      forEachStep(kLoops, begin, end, [&](const LoopOffsets& at) { visited.push_back(at); });
      ASSERT_EQ(visited, std::vector(all.begin() + begin, all.begin() + end));
    }
  }
}

TEST(Loops, SplitIntoRunsThatCoverEachStepOnce) {
  for (const size_t most : {size_t{1}, size_t{3}, size_t{7}, SIZE_MAX}) {
    std::vector<LoopOffsets> visited;
    size_t longest = 0;
    forEachRun(kLoops, most, [&](const Loop& run, LoopOffsets at) {
      longest = std::max(longest, run.extent);
      for (size_t i = 0; i < run.extent; ++i, turnLoop(at, run)) visited.push_back(at);
    });
    std::sort(visited.begin(), visited.end());
    EXPECT_EQ(visited, allSteps());
    EXPECT_EQ(longest, std::min<size_t>(most, 7));
  }
}

}  // namespace
}  // namespace paddle
