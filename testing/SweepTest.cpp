// The sweep must notice a wrong function.
#include "paddle/testing/Sweep.h"

#include <gtest/gtest-spi.h>
#include <hwy/targets.h>

#include <set>

#include "paddle/testing/Support.h"
#include "paddle/testing/SweepTests.h"

namespace paddle {
namespace {

// MulOp, and then the fault that the key `fault` names.
template <DeviceType kDevice>
class Faulty : public FunctionBase {
  void init(const FuncConfig& config) override { fault_ = config.get<std::string>("fault"); }

  void calc(const BufferArgs& inputs, const BufferArgs& outputs) override {
    const Array& c = outputs[0].array();
    const Array corner = c.slice(0, 4, 5).slice(1, 4, 5);
    const Array old = corner.to(Place::cpu());
    makeFunction(kDevice == DEVICE_TYPE_GPU ? "MulOp-GPU" : "MulOp-CPU")->calc(inputs, outputs);
    const auto change = [](float* at, const auto& how) {
      const Array element = Array::view(at, {1});
      element.copyFrom(Array::of<float>({1}, {how(element.toVector<float>()[0])}));
    };
    const auto twice = [](float x) { return 2 * x; };
    if (fault_ == "nan") change(corner.data<float>(), [](float) { return NAN; });
    if (fault_ == "transposed") c.copyFrom(c.transposed());
    if (fault_ == "unwritten") corner.copyFrom(old);
    if (fault_ == "pastEnd") change(corner.data<float>() + 1, twice);
    if (fault_ == "beforeStart") change(c.data<float>() - 1, twice);
    if (fault_ == "gap") change(c.data<float>() + 5, twice);
    if (fault_ == "input") change(inputs[1].data<float>(), twice);
    if (fault_ == "drift" && calls_++ > 0) {
      change(c.data<float>(), [](float x) { return std::nextafter(x, 100.0F); });
    }
  }

  std::string fault_;
  int calls_ = 0;
};
REGISTER_TYPED_FUNC(TestFaulty, CPU, Faulty);
REGISTER_TYPED_FUNC(TestFaulty, GPU, Faulty);

class Sound : public FunctionBase {
  void calc(const BufferArgs& inputs, const BufferArgs& outputs) override {
    makeFunction("MulOp-REF")->calc(inputs, outputs);
  }
};
[[maybe_unused]] const bool kSoundIsRegistered =
    (FunctionBase::funcRegistrar_.registerClass<Sound>("TestFaulty-REF"), true);

class SweepFinds : public BackendTest {
 protected:
  // The messages of the failures that the sweep reports.
  static std::string failures(const std::string& fault,
                              const std::string& expected = "TestFaulty-REF") {
    const CaseArg square = CaseArg::random(VALUE_TYPE_FLOAT, {5, 5}, Layout::kPadded);
    const Case item{"planted", FuncConfig().set("fault", fault), {square, square}, {square}};
    ::testing::TestPartResultArray results;
    {
      const ::testing::ScopedFakeTestPartResultReporter reporter(&results);
      expectAgreement(expected, "TestFaulty-" + GetParam(), item);
    }
    std::string messages;
    for (int i = 0; i < results.size(); ++i) messages += results.GetTestPartResult(i).message();
    return messages;
  }
};
INSTANTIATE_FOR(SweepFinds, "CPU", "GPU");

TEST_P(SweepFinds, NothingInARightFunction) { EXPECT_EQ(failures("none"), ""); }

TEST_P(SweepFinds, ANan) {
  EXPECT_TRUE(mentions(failures("nan"), {"1 of 25", "at (4, 4), is nan", "--seed="}));
}

TEST_P(SweepFinds, ATransposedResult) {
  EXPECT_TRUE(mentions(failures("transposed"), {"in output 0, 20 of 25", "--gtest_filter="}));
}

TEST_P(SweepFinds, AnElementThatNeitherSideWrites) {
  EXPECT_TRUE(mentions(failures("unwritten", "TestFaulty-CPU"), {"1 of 25"}));
}

TEST_P(SweepFinds, AWriteOutsideTheOutput) {
  EXPECT_TRUE(mentions(failures("pastEnd"), {"wrote outside", "at byte 150"}));
  EXPECT_TRUE(mentions(failures("beforeStart"), {"wrote outside", "at byte -2"}));
  EXPECT_TRUE(mentions(failures("gap"), {"wrote outside", "at byte 22"}));
  EXPECT_TRUE(mentions(failures("input"), {"wrote to float32 (5, 5)"}));
}

TEST_P(SweepFinds, ALastBitThatChanges) {
  EXPECT_TRUE(mentions(failures("drift"), {"other bits"}));
}

TEST(Sweep, CaseNamesAreUniqueAndCanBeFiltered) {
  for (const std::string& type : functionTypes()) {
    std::set<std::string> names;
    for (const Case& item : casesOf(type)) {
      EXPECT_TRUE(names.insert(item.name).second) << type << " " << item.name;
      EXPECT_EQ(item.name.find_first_of("-:*? "), std::string::npos) << item.name;
    }
  }
}

TEST(Sweep, TheSeedAndTheNameFixTheData) {
  const Case item = casesOf("MulOp")[0];
  const auto result = [&](uint64_t seed) {
    return valuesOf(CaseData(item, seed).inputs.at(0)).toVector<float>();
  };
  EXPECT_EQ(result(5), result(5));
  EXPECT_NE(result(5), result(6));
}

// The sweep itself runs only the best one.
TEST(Sweep, PassesOnEveryInstructionSetOfThisProcessor) {
  const int64_t all = hwy::SupportedTargets();
  for (int64_t rest = all & (all - 1); rest != 0; rest &= rest - 1) {
    hwy::SetSupportedTargetsForTest(rest);
    SCOPED_TRACE(cpuInfo().vectorInstructions);
    for (const std::string& type : builtinTypes()) {
      const std::vector<Case> cases = casesOf(type);
      for (size_t i = testSeed() % 3; i < cases.size(); i += 3) {
        expectAgreement(type + "-REF", type + "-CPU", cases[i]);
      }
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace
}  // namespace paddle
