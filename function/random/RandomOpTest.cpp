#include <cmath>

#include "paddle/function/Call.h"
#include "paddle/function/random/Philox.h"
#include "paddle/math/CudaGraph.h"
#include "paddle/testing/Support.h"

namespace paddle {
namespace {

using Words = std::vector<int64_t>;

FuncConfig keys(const char* distribution, int64_t seed = 0) {
  return FuncConfig().set("distribution", distribution).set("seed", seed);
}

class RandomNumbers : public BackendTest {
 protected:
  template <class T>
  static std::vector<T> draw(const FuncConfig& config, size_t count,
                             const std::vector<AnyArray>& inputs = {}) {
    const Array out(DataType<T>::value, {count}, place());
    call("Random", config, inputs, out);
    return out.toVector<T>();
  }

  // Kolmogorov's statistic, which right numbers keep below 1.95 for all but one seed in a thousand.
  template <class T, class Cumulative>
  static double distanceFrom(std::vector<T> values, const Cumulative& cumulative) {
    std::sort(values.begin(), values.end());
    const auto count = static_cast<double>(values.size());
    double most = 0;
    for (size_t i = 0; i < values.size(); ++i)
      most = std::max(most, std::abs(cumulative(values[i]) - (i + 0.5) / count));
    return most * std::sqrt(count);
  }
};
INSTANTIATE_FOR(RandomNumbers, "REF", "CPU", "GPU");

// The vectors are those of Random123's file kat_vectors.
TEST(Philox, GivesThePublishedVectors) {
  const auto words = [](const PhiloxWords& counter, uint32_t key0, uint32_t key1) {
    const PhiloxWords result = philox(counter, key0, key1);
    return Words(result.at, result.at + 4);
  };
  EXPECT_EQ(words({}, 0, 0), Words({0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}));
  EXPECT_EQ(words({{~0U, ~0U, ~0U, ~0U}}, ~0U, ~0U),
            Words({0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}));
  EXPECT_EQ(words({{0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}}, 0xa4093822, 0x299f31d0),
            Words({0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}));
}

TEST_P(RandomNumbers, IntegersOf32BitsAreTheGeneratorsWords) {
  EXPECT_EQ(draw<int64_t>(keys("integers").set("high", int64_t{1} << 32), 4),
            Words({0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}));
}

TEST_P(RandomNumbers, AnOffsetSkipsElements) {
  const auto expectSkipped = [](auto zero, const char* distribution) {
    using T = decltype(zero);
    const std::vector<T> all = draw<T>(keys(distribution), 9000);
    const std::vector<T> rest(all.begin() + 1003, all.end());
    EXPECT_EQ(draw<T>(keys(distribution).set("offset", 1003), rest.size()), rest);
    EXPECT_EQ(
        draw<T>(keys(distribution).set("offset", 1000), rest.size(), {placed<int64_t>({1}, {3})}),
        rest);
    EXPECT_NE(draw<T>(keys(distribution, 1), 9000), all);
  };
  expectSkipped(float(), "normal");
  expectSkipped(double(), "normal");
  expectSkipped(complex64(), "uniform");
}

TEST_P(RandomNumbers, HaveTheirDistributions) {
  constexpr size_t kCount = 50000;
  const auto normal = [](double x) { return std::erfc(-x * M_SQRT1_2) / 2; };
  EXPECT_LT(distanceFrom(draw<float>(keys("normal"), kCount), normal), 1.95);
  EXPECT_LT(distanceFrom(draw<double>(keys("normal"), kCount), normal), 1.95);
  std::vector<double> squares;
  for (const complex128 z : draw<complex128>(keys("normal"), kCount))
    squares.push_back(std::norm(z));
  EXPECT_LT(distanceFrom(squares, [](double x) { return 1 - std::exp(-x); }), 1.95);
  EXPECT_LT(distanceFrom(draw<double>(keys("uniform").set("low", -3).set("high", 5), kCount),
                         [](double x) { return (x + 3) / 8; }),
            1.95);
  EXPECT_LT(distanceFrom(draw<int64_t>(keys("integers").set("high", int64_t{3} << 61), kCount),
                         [](int64_t x) { return static_cast<double>(x) / 0x3p61; }),
            1.95);
  std::map<int, int> faces;
  for (const int8_t face : draw<int8_t>(keys("integers").set("low", -3).set("high", 3), 6000))
    ++faces[face];
  EXPECT_EQ(faces.size(), 6U);
  for (int face = -3; face < 3; ++face) EXPECT_NEAR(faces[face], 1000, 120);
}

TEST_P(RandomNumbers, RoundingNeverLeavesTheRange) {
  for (const float16 value : draw<float16>(keys("uniform").set("low", 0.9988).set("high", 1), 100))
    EXPECT_TRUE(value >= 0.9988 && value < 1) << value;
  for (const float value :
       draw<float>(keys("uniform").set("low", -0x1p24 - 2).set("high", -0x1p24), 100))
    EXPECT_EQ(value, -0x1p24 - 2);
}

TEST_P(RandomNumbers, RefuseWhatTheyCannotDraw) {
  EXPECT_REFUSED(draw<float>(FuncConfig(), 1), "seed is missing");
  EXPECT_REFUSED(draw<float>(keys("norml"), 1), "did you mean normal");
  EXPECT_REFUSED(draw<float>(keys("normal").set("low", 0), 1), "no low");
  EXPECT_REFUSED(draw<float>(keys("uniform").set("low", 2), 1), "low is 2 and high is 1");
  EXPECT_REFUSED(draw<float>(keys("uniform").set("offset", -1), 1), "negative");
  EXPECT_REFUSED(draw<float16>(keys("uniform").set("high", 1e5), 1), "too wide for float16");
  EXPECT_REFUSED(draw<float>(keys("uniform").set("low", 1 - 1e-9), 1), "float32 has no number");
  EXPECT_REFUSED(draw<int32_t>(keys("uniform"), 1), "int32", "integers");
  EXPECT_REFUSED(draw<int32_t>(keys("integers"), 1), "high is missing");
  EXPECT_REFUSED(draw<int32_t>(keys("integers").set("high", 2.5), 1), "whole");
  EXPECT_REFUSED(draw<uint8_t>(keys("integers").set("high", 257), 1), "0 to 256 do not fit uint8");
  EXPECT_REFUSED(draw<float>(keys("uniform"), 1, {placed<int64_t>({2}, {0, 0})}), "one element");
}

TEST(RandomOnGpu, AGraphDrawsNewNumbersAsItsOffsetMoves) {
  PADDLE_NEEDS_GPU();
  const Array offset = Array::of<int64_t>({1}, {0}).to(Place::gpu());
  const Array out(VALUE_TYPE_DOUBLE, {5}, Place::gpu());
  const auto step = [&] {
    call("Random", {offset}, {out}, keys("uniform"));
    call("Map", {}, {offset}, FuncConfig().set("expr", "offset += 5"));
  };
  step();
  const CudaGraph graph(step);
  graph.launch();
  graph.launch();
  const Array expected(VALUE_TYPE_DOUBLE, {5});
  call("Random", {}, {expected}, keys("uniform").set("offset", 10));
  TensorCheckEqual(expected, out);
}

}  // namespace
}  // namespace paddle
