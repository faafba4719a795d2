#include "paddle/math/Compare.h"

#include "paddle/testing/Support.h"

namespace paddle {
namespace {

template <class T>
Comparison compared(const std::vector<T>& expected, const std::vector<T>& actual) {
  return compareArrays(Array::of({expected.size()}, expected), Array::of({actual.size()}, actual),
                       Tolerance::of(DataType<T>::value));
}

TEST(Compare, AcceptsRoundingOfItsOwnTypeOnly) {
  EXPECT_TRUE(compared<float>({1, -2}, {1.000001F, -2}).passed);
  EXPECT_FALSE(compared<float>({1, -2}, {1.0005F, -2}).passed);
  EXPECT_TRUE(compared<double>({1, -2}, {1 + 1e-14, -2}).passed);
  EXPECT_FALSE(compared<double>({1, -2}, {1.000001, -2}).passed);
  EXPECT_TRUE(compared<float16>({float16(1)}, {float16(1.001)}).passed);
  EXPECT_FALSE(compared<float16>({float16(1)}, {float16(1.02)}).passed);
  EXPECT_TRUE(compared<bfloat16>({bfloat16(1)}, {bfloat16(1.016)}).passed);
  EXPECT_FALSE(compared<bfloat16>({bfloat16(1)}, {bfloat16(1.05)}).passed);
  EXPECT_TRUE(mentions(compared<int8_t>({-128}, {127}).report, {"is 127 instead of -128"}));
  EXPECT_FALSE(compared<int64_t>({INT64_MAX}, {INT64_MAX - 1}).passed);
  EXPECT_FALSE(compared<complex64>({{1, 1}}, {{1, -1}}).passed);
}

TEST(Compare, DoesNotTakeAnUnwrittenBoolForTrue) {
  std::array<uint8_t, 3> bytes = {1, 1, 0xff};
  const auto at = [&](size_t i) { return Array::view(&bytes.at(i), VALUE_TYPE_BOOL, {1}); };
  EXPECT_TRUE(compareArrays(at(0), at(1), Tolerance::of(VALUE_TYPE_BOOL)).passed);
  EXPECT_FALSE(compareArrays(at(0), at(2), Tolerance::of(VALUE_TYPE_BOOL)).passed);
}

TEST(Compare, DoesNotTakeZerosForAUniformState) {
  const std::vector<complex64> uniform(size_t{1} << 20, 0x1p-10F);
  EXPECT_EQ(compared(uniform, std::vector<complex64>(uniform.size())).badElements, uniform.size());
  std::vector<complex64> oneWrong = uniform;
  oneWrong[12345] *= 1.001F;
  EXPECT_TRUE(mentions(compared(uniform, oneWrong).report, {"1 of 1048576", "(12345)"}));
}

TEST(Compare, BoundsManySmallErrorsByTheNorm) {
  std::vector<float> expected(10000);
  std::vector<float> actual(10000, 1e-5F);
  expected[0] = actual[0] = 1;
  const Comparison result = compared(expected, actual);
  EXPECT_EQ(result.badElements, 0U);
  EXPECT_FALSE(result.passed);
}

TEST(Compare, KeepsPaddlesRuleBesideALargeElement) {
  EXPECT_FALSE(compared<float>({1e6, 1}, {1e6, 1.01}).passed);
}

TEST(Compare, NeedsNanAndInfinityOnBothSides) {
  EXPECT_FALSE(compared<float>({1, 2}, {1, NAN}).passed);
  EXPECT_FALSE(compared<float>({1, NAN}, {1, 2}).passed);
  EXPECT_FALSE(compared<float>({1, INFINITY}, {1, 2}).passed);
  EXPECT_FALSE(compared<float>({1, INFINITY}, {1, -INFINITY}).passed);
  EXPECT_FALSE(compared<float>({1, INFINITY}, {2, INFINITY}).passed);
  EXPECT_TRUE(compared<float>({NAN, INFINITY}, {NAN, INFINITY}).passed);
}

TEST(Compare, WorksAtTheEndsOfTheRange) {
  EXPECT_TRUE(compared<double>({1e300, 1e300}, {1e300, 1.00000000000001e300}).passed);
  EXPECT_FALSE(compared<double>({1e-300, 1e-300}, {1e-300, 2e-300}).passed);
  EXPECT_FALSE(compared<double>({0}, {1e-300}).passed);
  EXPECT_TRUE(compared<double>({}, {}).passed);
  EXPECT_REFUSED(compared<double>({1}, {1, 2}), "(1)", "(2)");
}

}  // namespace
}  // namespace paddle
