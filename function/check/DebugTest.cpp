#include "paddle/function/check/Debug.h"

#include <set>

#include "paddle/function/CallLabel.h"
#include "paddle/function/check/CrossCheck.h"
#include "paddle/function/check/Replay.h"
#include "paddle/function/check/SavedCall.h"
#include "paddle/testing/Support.h"

namespace paddle {
namespace {

class Watched : public BackendTest {
 protected:
  Watched() : folder_(::testing::TempDir() + "paddle_like_XXXXXX"), outer_(crossCheckOptions()) {
    PCHECK(mkdtemp(folder_.data()) != nullptr);
    CrossCheckOptions options;
    options.every = 0;
    options.folder = folder_;
    setCrossCheck(options);
  }
  ~Watched() override {
    setNanTrap(false);
    setProfile(false);
    setCrossCheck(outer_);
    std::filesystem::remove_all(folder_);
  }

  std::vector<CallRecord> saved() const {
    std::vector<CallRecord> calls;
    for (const auto& entry : std::filesystem::directory_iterator(folder_))
      calls.push_back(loadCall(entry.path()));
    return calls;
  }

 private:
  std::string folder_;
  CrossCheckOptions outer_;
};
INSTANTIATE_FOR(Watched, "CPU", "GPU");

TEST_P(Watched, TheTrapCatchesAndSavesTheCallThatMakesAnInfinity) {
  setNanTrap();
  const Array a = placed<float>({2, 1}, {1, 1e30F});
  const Array b = placed<float>({1, 2}, {1, 1e30F});
  const Array c = placed<float>({2, 2}, {NAN, NAN, NAN, NAN});
  const CallLabel label("grow");
  EXPECT_REFUSED(call("MulOp", {}, {a, b}, c), "MulOp-" + GetParam(), "NaN trap", "in output C",
                 "1 of 4", "at (1, 1), is inf", "label grow", "--replay=");
  // What is not finite already has been made somewhere else.
  call("MulOp", {}, {c, c}, c.to(place()));
  call("MulOp", FuncConfig().set("scaleAB", INFINITY), {a, b}, c);
  const std::vector<CallRecord> calls = saved();
  ASSERT_EQ(calls.size(), 1);
  Replay replay(calls[0], "");
  replay.run();
  EXPECT_TRUE(mentions(replay.nonFinite(), {"at (1, 1), is inf"}));
}

TEST_P(Watched, TheTrapSavesAnOutputThatIsReadAsItWas) {
  setNanTrap();
  const Array one = placed<float>({1, 1}, {1});
  const FuncConfig scales = FuncConfig().set("scaleT", 1e10);
  call("MulOp", scales, {one, one}, placed<float>({1, 1}, {NAN}));
  call("MulOp", {}, {one, one}, placed<float>({1, 1}, {INFINITY}), ADD_TO);
  EXPECT_REFUSED(call("MulOp", scales, {one, one}, placed<float>({1, 1}, {1e30F})), "is inf");
  EXPECT_EQ(LiveCall(saved().at(0), DEVICE_TYPE_CPU).outputs[0].array().toVector<float>()[0],
            1e30F);
}

TEST_P(Watched, TheTrapReadsEveryTypeAndLayout) {
  setNanTrap();
  const Array large = placed<float16>({1, 1}, {float16(300)});
  EXPECT_REFUSED(call("MulOp", {}, {large, large}, large.to(place())), "is inf");
  const Array huge = placed<bfloat16>({1, 1}, {bfloat16(1e20)});
  EXPECT_REFUSED(call("MulOp", {}, {huge, huge}, huge.to(place())), "is inf");
  const Array all = placed<complex128>({4}, {1, NAN, {1, 1e300}, NAN});
  const FuncConfig config = FuncConfig().set("targets", {0});
  call("ApplyZ", config, {}, all.slice(0, 0, 3, 2));
  EXPECT_REFUSED(
      call("ApplyZPow", config, {Array::of<complex128>({1}, {1e300})}, all.slice(0, 0, 3, 2)),
      "output state", "at (1)");
}

TEST_P(Watched, ALogDeterminantMayBeInfinite) {
  setNanTrap();
  const Array zeros = placed<double>({2, 2}, {0, 0, 0, 0});
  const Array logdet(VALUE_TYPE_DOUBLE, TensorShape::scalar(), place());
  makeFunction("QR-" + GetParam())
      ->calc(argsOf({zeros}), argsOf({zeros.to(place()), zeros.to(place()), logdet}));
  EXPECT_EQ(logdet.toVector<double>()[0], -INFINITY);
  EXPECT_REFUSED(call("BatchMatrixInverse", {}, {zeros}, zeros.to(place())), "output inverse");
}

TEST_P(Watched, AChosenCallIsSavedAsItWasBeforeItRan) {
  const Array one = placed<float>({1, 1}, {1});
  const Array sum = placed<float>({1, 1}, {0});
  saveNthCall("MulOp", 3);
  ::testing::internal::CaptureStderr();
  for (int i = 0; i < 5; ++i) call("MulOp", {}, {one, one}, sum, ADD_TO);
  EXPECT_TRUE(mentions(::testing::internal::GetCapturedStderr(), {"call 3 of MulOp", "--replay="}));
  const std::vector<CallRecord> calls = saved();
  ASSERT_EQ(calls.size(), 1);
  Replay replay(calls[0], "");
  replay.run();
  const Replay::Timing timing = replay.repeat(4);
  EXPECT_EQ(timing.seconds.size(), 4);
  EXPECT_EQ(timing.changed, 0);
  EXPECT_EQ(replay.outputs()[0].array().toVector<float>()[0], 3);
  EXPECT_REFUSED(saveNthCall("Mulop", 1), "unknown function", "MulOp");
}

TEST_P(Watched, TheProfileHasARowForEachLabelFunctionAndShape) {
  const auto multiply = [](size_t n, int times) {
    const Array a = Random(1).array(VALUE_TYPE_FLOAT, {n, n}).to(place());
    for (int i = 0; i < times; ++i) call("MulOp", {}, {a, a}, a.to(place()));
  };
  setProfile();
  multiply(3, 1);
  setProfile();
  multiply(8, 200);
  multiply(16, 2);
  {
    const CallLabel label("late");
    multiply(8, 1);
  }
  setProfile(false);
  multiply(8, 1);
  std::multiset<std::string> found;
  for (const ProfileRow& row : profileRows()) {
    EXPECT_EQ(row.function, "MulOp-" + GetParam());
    found.insert(row.label + row.arguments.substr(9, 3) + std::to_string(row.calls));
    ASSERT_GT(row.firstSeconds, 0);
    EXPECT_GE(row.seconds, row.firstSeconds);
    EXPECT_GT(row.bandwidthShare, 0);
    // 2 n^3 operations on 12 n^2 bytes.
    EXPECT_NEAR(row.operationsPerSecond / row.bytesPerSecond, (row.calls == 2 ? 16 : 8) / 6.0,
                1e-9);
  }
  EXPECT_EQ(found, (std::multiset<std::string>{"(8,200", "(162", "late(8,1"}));
  EXPECT_TRUE(mentions(profileText(), {"GB/s", "late: MulOp-"}));
}

}  // namespace
}  // namespace paddle
