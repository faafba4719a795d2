#include "paddle/testing/Shrink.h"

#include <fmt/ranges.h>

#include "paddle/function/kernel/Kernel.h"
#include "paddle/testing/ShapeCases.h"
#include "paddle/testing/Support.h"

namespace paddle {
namespace {

// Without cases, so that the sweep of the test program leaves it alone.
FunctionSchema sumSchema() {
  FunctionSchema schema = schemaOf<float>("", "a: (..., m, n) -> sums: (..., m)");
  schema.keys = {{"fault", KeyType::kText, "none", ""}};
  schema.sweepConfigs = {};
  return schema;
}

template <class Sum>
void sumRows(const KernelCall& call, InputView<float, 3> a, OutputView<float, 2> sums) {
  const std::string fault =
      std::is_same_v<Sum, float> ? call.config().find<std::string>("fault").value_or("") : "";
  const size_t n = fault == "short" ? std::min<size_t>(a.extent(2), 1024) : a.extent(2);
  if (fault == "strides" && a.strides[2] != 1) a.strides[1] = 0;
  for (size_t item = 0; item < call.batch(); ++item) {
    for (size_t i = 0; i < a.extent(1); ++i) {
      Sum sum = 0;
      for (size_t j = 0; j < n; ++j) sum += a(item, i, j);
      sums(item, i) = static_cast<float>(fault == "row" && i % 32 == 31 ? 0 : sum);
    }
  }
}
REGISTER_KERNELS("TestSum-REF", sumSchema, sumRows<double>);
REGISTER_KERNELS("TestSum-CPU", sumSchema, sumRows<float>);

std::string faultsOf(const std::string& fault, const TensorShape& batch, size_t m, size_t n,
                     Layout layout = Layout::kRowMajor, uint64_t seed = 1) {
  const Case item = caseOf(
      sumSchema(), {VALUE_TYPE_FLOAT, FuncConfig().set("fault", fault), batch, {m, n}, layout});
  return fmt::to_string(
      fmt::join(runAndShrink("TestSum-REF", "TestSum-CPU", item, seed).faults, "\n"));
}

TEST(Shrink, FindsTheSizesAtWhichABugStarts) {
  EXPECT_TRUE(mentions(faultsOf("short", {3}, 5, 4099, Layout::kStrided),
                       {"in output sums, 15 of 15", "[float32 (1, 1, 1025)] -> [float32 (1, 1)]",
                        "with m = 1, n = 1025: in output sums"}));
  EXPECT_TRUE(mentions(faultsOf("row", {2}, 130, 7),
                       {"8 of 260", "every 32nd column from 31", "with m = 32, n = 1:"}));
}

TEST(Shrink, KeepsALayoutThatTheBugNeeds) {
  EXPECT_TRUE(mentions(faultsOf("strides", {2}, 9, 9, Layout::kStrided),
                       {"with m = 2, n = 1, the layout strided"}));
}

TEST(Shrink, ASumThatCancelsByChanceIsNoFailure) {
  size_t pastTolerance = 0;
  for (uint64_t seed = 0; seed < 400; ++seed) {
    Case item = caseOf(sumSchema(), {VALUE_TYPE_FLOAT, {}, {1}, {1, 4099}});
    const CaseData data(item, seed);
    EXPECT_TRUE(runCase("TestSum-REF", "TestSum-CPU", item, data).faults.empty()) << seed;
    item.mayCancel = false;
    pastTolerance += runCase("TestSum-REF", "TestSum-CPU", item, data).faults.size();
  }
  EXPECT_GT(pastTolerance, 0);
}

TEST(ShapeCases, NeedTheKeysThatHaveNoDefault) {
  FunctionSchema schema = schemaOf<float>("", "x: (n) -> top: (k)");
  schema.keys = {{"k", KeyType::kInteger, "", ""}};
  EXPECT_REFUSED(casesFromShapes(schema), "sweepConfigs", "the key k is missing");
  schema.sweepConfigs = {FuncConfig().set("k", 2)};
  const std::vector<Case> cases = casesFromShapes(schema);
  ASSERT_GT(cases.size(), 5);
  for (const Case& item : cases)
    EXPECT_EQ(valuesOf(CaseData(item, 1).outputs[0]).shape(), TensorShape{2});
}

}  // namespace
}  // namespace paddle
