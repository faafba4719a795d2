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
    EXPECT_TRUE(runAndShrink("TestSum-REF", "TestSum-CPU", item, seed).faults.empty()) << seed;
    item.mayCancel = false;
    pastTolerance += runCase("TestSum-REF", "TestSum-CPU", item, data).faults.size();
  }
  EXPECT_GT(pastTolerance, 0);
}

template <int kFault>
void addVectors(const KernelCall& call, InputView<float, 1> a, InputView<float, 1> b,
                OutputView<float, 1> sum) {
  if (kFault == 1) b.strides[0] = a.strides[0] == 1 || b.strides[0] == 1 ? 1 : b.strides[0];
  if (kFault == 2 && b.strides[0] == 0) a.strides[0] = 0;
  for (size_t i = 0; i < call.size("n"); ++i) sum(i) = a(i) + b(i);
}

template <class T, int kFault>
void sumSquares(const KernelCall& call, const T* x, T* sum) {
  const size_t n = call.size("n");
  double total = 0;
  for (size_t i = 0; i + (kFault == 1 && n > 4000 ? 1 : 0) < n; ++i) total += 1 + x[i] * x[i] / 9;
  *sum = static_cast<T>(kFault == 2 && n > 300 ? 42 : total);
}

// The names of the cases from the statement in which the two lists of kernels differ.
std::string failingCases(const FunctionSchema& schema, const std::vector<TypedKernel>& expected,
                         const std::vector<TypedKernel>& actual) {
  static int count = 0;
  const std::string type = fmt::format("TestPair{}", ++count);
  FunctionSchema unswept = schema;
  unswept.sweepConfigs = {};
  for (const auto& [suffix, kernels] : {std::pair{"-REF", expected}, {"-CPU", actual}}) {
    FunctionBase::funcRegistrar_.registerClass(
        type + suffix, kernelCreator(
                           DEVICE_TYPE_CPU, [=] { return unswept; }, kernels));
  }
  std::string names;
  for (const Case& item : casesFromShapes(schema))
    names +=
        runAndShrink(type + "-REF", type + "-CPU", item, 1).faults.empty() ? "" : item.name + " ";
  return names;
}

TEST(ShapeCases, GiveEachArgumentStridesOfItsOwn) {
  const FunctionSchema schema = schemaOf<float>("", "a: (n), b: (n) -> sum: (n)");
  EXPECT_EQ(failingCases(schema, {addVectors<0>}, {addVectors<0>}), "");
  EXPECT_TRUE(mentions(failingCases(schema, {addVectors<0>}, {addVectors<1>}), {"strided_b"}));
  EXPECT_EQ(failingCases(schema, {addVectors<0>}, {addVectors<2>}), "float32_n33_broadcast_b ");
}

TEST(ShapeCases, RoundingExcusesNeitherALostTermNorAWrongReference) {
  const FunctionSchema schema = schemaOf<float, double>("", "x: (n) -> sum: ()");
  const std::vector<TypedKernel> right = {sumSquares<float, 0>, sumSquares<double, 0>};
  EXPECT_EQ(failingCases(schema, right, {sumSquares<float, 1>, sumSquares<double, 0>}),
            "float32_n4099 ");
  EXPECT_EQ(failingCases(schema, {sumSquares<float, 2>, sumSquares<double, 0>}, right),
            "float32_n515 float32_n1031 float32_n4099 ");
}

TEST(ShapeCases, MoveToSizesThatTheRuleTakes) {
  const auto namesWith = [](const SizeRule& rule) {
    std::string names;
    for (const Case& item :
         casesFromShapes(schemaOf<float>("", "x: (..., n) -> y: (..., k)", rule)))
      names += item.name + " ";
    return names;
  };
  EXPECT_TRUE(mentions(namesWith([](const FuncConfig&, NamedSizes& sizes) {
                         if (sizes["n"] % 2 != 0 || sizes["n"] < 200) throw Exception("no");
                         if (!sizes.has("k")) sizes.set("k", 9);
                       }),
                       {"_k9_reversed", "_k9_strided_y", "_n8192"}));
  EXPECT_REFUSED(namesWith([](const FuncConfig&, NamedSizes& sizes) {
                   if (sizes["n"] > 1) throw Exception("no");
                 }),
                 "refuses all sizes");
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
