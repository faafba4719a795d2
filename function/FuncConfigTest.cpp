#include "paddle/testing/Support.h"

namespace paddle {
namespace {

TEST(FuncConfig, ConvertsNumbersThatFit) {
  const FuncConfig config = FuncConfig()
                                .set("count", 3)
                                .set("huge", UINT64_MAX)
                                .set("half", 0.5)
                                .set("minus", -1)
                                .set("turn", complex128(0, 1));
  EXPECT_EQ(config.get<size_t>("count"), 3U);
  EXPECT_EQ(config.get<complex64>("count"), complex64(3));
  EXPECT_EQ(config.get<unsigned long long>("huge"), UINT64_MAX);
  EXPECT_EQ(config.get<float>("half"), 0.5F);
  EXPECT_REFUSED(config.get<int64_t>("huge"), "huge", "does not fit");
  EXPECT_REFUSED(config.get<int>("half"), "half is 0.5");
  EXPECT_REFUSED(config.get<size_t>("minus"), "minus is -1");
  EXPECT_REFUSED(config.get<bool>("count"), "count is 3");
  EXPECT_REFUSED(config.get<double>("turn"), "turn is 0+1i");
}

TEST(FuncConfig, HoldsListsTextAndObjects) {
  const FuncConfig config = FuncConfig()
                                .set<std::vector<uint32_t>>("kernel", {2, 3})
                                .set("targets", {4, 1})
                                .set("one", 7)
                                .set("text", "a b")
                                .set("object", TensorShape{2});
  EXPECT_EQ(config.get<std::vector<size_t>>("kernel"), std::vector<size_t>({2, 3}));
  EXPECT_EQ(config.get<std::vector<int>>("one"), std::vector<int>{7});
  EXPECT_EQ(config.get<std::string>("text"), "a b");
  EXPECT_EQ(config.get<TensorShape>("object"), TensorShape{2});
  EXPECT_REFUSED(config.get<int>("targets"), "targets is 4,1");
  EXPECT_EQ(config.toString(), R"(kernel=2,3 object=an object one=7 targets=4,1 text="a b")");
}

TEST(FuncConfig, ReportsThroughAnErrorIfGivenOne) {
  Error error;
  FuncConfig config;
  EXPECT_EQ(config.set("key", 1, &error).get<int>("key", &error), 1);
  EXPECT_TRUE(error.isOK());
  EXPECT_EQ(error.msg(), nullptr);
  EXPECT_EQ(config.set("key", 2, &error).get<int>("key", &error), 1);
  EXPECT_STREQ(error.msg(), "the key key is set twice");
  EXPECT_EQ(config.get<int>("100%s", &error), 0);
  EXPECT_REFUSED(error.check(), "100%s is missing");
  EXPECT_REFUSED(config.set("key", 2), "twice");
}

}  // namespace
}  // namespace paddle
