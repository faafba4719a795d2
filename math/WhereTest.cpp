#include "paddle/math/Where.h"

#include <gtest/gtest.h>

namespace paddle {
namespace {

template <class Rule>
std::string whereIn(size_t rows, size_t cols, const Rule& isMarked) {
  std::vector<bool> marked(rows * cols);
  for (size_t at = 0; at < marked.size(); ++at) marked[at] = isMarked(at / cols, at % cols);
  return whereText({rows, cols}, marked);
}

TEST(Where, NamesThePatternOfCommonBugs) {
  using I = size_t;
  EXPECT_EQ(whereIn(7, 100, [](I i, I) { return i == 6; }), "; they lie in the last row");
  EXPECT_EQ(whereIn(7, 100, [](I, I j) { return j % 32 == 31; }),
            "; they lie in every 32nd column from 31");
  EXPECT_EQ(whereIn(7, 100, [](I i, I j) { return i < 2 && j >= 96; }),
            "; they lie in rows 0 to 1 and the last 4 columns, from 96 on");
  EXPECT_EQ(whereIn(7, 100, [](I i, I j) { return i == 2 && j == 0; }),
            "; it lies in row 2 and column 0");
  EXPECT_EQ(whereIn(7, 100, [](I i, I j) { return (i + j) % 3 == 0; }), "; they are scattered");
  EXPECT_EQ(whereIn(7, 100, [](I, I) { return true; }), "");
  EXPECT_EQ(whereText({2, 1, 1}, {false, true}), "; it lies in the last slice of dimension 0");
}

}  // namespace
}  // namespace paddle
