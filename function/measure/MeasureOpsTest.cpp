// Values worked out by hand, which pin the references, and refusals.
#include <omp.h>

#include "paddle/function/circuit/RandomCircuit.h"
#include "paddle/testing/Support.h"

namespace paddle {
namespace {

using Doubles = std::vector<double>;
using State = std::vector<complex128>;

class Measure : public BackendTest {
 protected:
  template <class T = double>
  static std::vector<T> read(const std::string& type, const FuncConfig& config, const State& state,
                             size_t size) {
    const Array results(DataType<T>::value, {size}, place());
    call(type, config, {placed({state.size()}, state)}, results);
    return results.toVector<T>();
  }

  static Doubles expect(const std::string& observables, const State& state, size_t size) {
    return read("Expectation", FuncConfig().set("observables", observables), state, size);
  }

  static State collapsed(const FuncConfig& config, const State& before) {
    const Array state = placed({before.size()}, before);
    call("Collapse", config, {}, state);
    return state.toVector<complex128>();
  }
};
INSTANTIATE_FOR(Measure, "REF", "CPU", "GPU");

TEST_P(Measure, AReducedDensityTakesTheFirstQubitAsTheLowBit) {
  const Array state = placed<complex128>({8}, {1, {0, 2}, 0, 0, 3, 0, 0, 4});
  const Array density(VALUE_TYPE_COMPLEX128, {4, 4}, place());
  call("ReducedDensity", FuncConfig().set("qubits", {2, 0}), {state}, density);
  TensorCheckErr(
      Array::of<complex128>(
          {4, 4},
          {1, 3, {0, -2}, 0, /**/ 3, 9, {0, -6}, 0, /**/ {0, 2}, {0, 6}, 4, 0, /**/ 0, 0, 0, 16}),
      density);
  EXPECT_REFUSED(call("ReducedDensity", FuncConfig().set("qubits", 3), {state}, density),
                 "qubit 3");
}

TEST_P(Measure, ProbabilitiesTakeTheFirstQubitAsTheLowBit) {
  const State state = {1, {0, 2}, 3, 4};
  EXPECT_EQ(read("Probabilities", FuncConfig().set("qubits", {1}), state, 2), Doubles({5, 25}));
  EXPECT_EQ(read("Probabilities", FuncConfig().set("qubits", {1, 0}), state, 4),
            Doubles({1, 9, 4, 16}));
  EXPECT_EQ(read("Probabilities", FuncConfig().set("qubits", {1}).set("largest", true), state, 2),
            Doubles({4, 16}));
  EXPECT_REFUSED(read("Probabilities", FuncConfig().set("qubits", {2}), state, 2),
                 "qubit 2 is out of range");
  EXPECT_REFUSED(read("Probabilities", FuncConfig().set("qubits", {0, 0}), state, 4), "repeated");
  EXPECT_REFUSED(read("Probabilities", FuncConfig().set("qubits", {0}), state, 4), "the shape (2)");
}

TEST_P(Measure, CollapseKeepsOneResult) {
  const auto result = [](int value) {
    return FuncConfig().set("qubits", {1, 0}).set("result", value);
  };
  EXPECT_EQ(collapsed(result(1), {NAN, 1, -4, 3}), State({0, 0, -1, 0}));
  EXPECT_EQ(collapsed(result(2).set("normalize", false), {5, 2, 4, 3}), State({0, 2, 0, 0}));
  EXPECT_EQ(collapsed(result(0), {0, 2, 4, 3}), State(4));
  EXPECT_REFUSED(collapsed(result(4), State(4)), "result is 4");
}

TEST_P(Measure, ExpectationSumsPauliStrings) {
  EXPECT_EQ(expect("X0, Y0, Z0, I, -2*y0 + 0.5", {1, {0, 2}}, 5), Doubles({0, 4, -3, 5, -5.5}));
  EXPECT_EQ(expect("X0 X1,Y0Y1,Z1 Z0 - Z1", {1, 0, 0, 1}, 3), Doubles({2, -2, 2}));
  EXPECT_REFUSED(expect("Z0,", {1, 0}, 2), "character 4");
  EXPECT_REFUSED(expect("Z0 Q1", {1, 0}, 1), "character 4", "Q1");
  EXPECT_REFUSED(expect("Z0 X0", {1, 0}, 1), "qubit 0 is repeated");
  EXPECT_REFUSED(expect("Z1", {1, 0}, 1), "qubit 1 is out of range");
}

TEST_P(Measure, ShotsFollowTheWeights) {
  const auto shots = [](const State& state, int seed) {
    return read<int64_t>("Sample", FuncConfig().set("shots", 40000).set("seed", seed), state,
                         40000);
  };
  const std::vector<int64_t> results = shots({1, 0, {0, -1}, M_SQRT2}, 1);
  const auto share = [&](int64_t index) {
    return static_cast<double>(std::count(results.begin(), results.end(), index)) / 40000;
  };
  EXPECT_NEAR(share(0), 0.25, 0.01);
  EXPECT_EQ(share(1), 0);
  EXPECT_NEAR(share(3), 0.5, 0.01);
  EXPECT_NE(shots({1, 1}, 1), shots({1, 1}, -1));
  EXPECT_EQ(shots({0, 0}, 1)[0], -1);
  EXPECT_EQ(shots({1, NAN}, 1)[0], -1);
}

TEST_P(Measure, EachCallWithoutASeedDrawsNewShots) {
  const Array state = placed({1024}, State(1024, 1));
  const auto repeats = [&](FuncConfig config) {
    const auto sample = makeFunction("Sample-" + GetParam(), config.set("shots", 50));
    const Array shots(VALUE_TYPE_INT64, {50}, place());
    sample->calc(argsOf({state}), argsOf({shots}));
    const std::vector<int64_t> first = shots.toVector<int64_t>();
    sample->calc(argsOf({state}), argsOf({shots}));
    return first == shots.toVector<int64_t>();
  };
  EXPECT_FALSE(repeats({}));
  EXPECT_TRUE(repeats(FuncConfig().set("seed", 0)));
}

TEST(Sample, DoesNotDependOnTheThreads) {
  const Array state = Random(testSeed()).array(VALUE_TYPE_COMPLEX64, {1 << 18});
  const int usual = omp_get_max_threads();
  const auto shotsWith = [&](int threads) {
    omp_set_num_threads(threads);
    Array shots(VALUE_TYPE_INT64, {5000});
    makeFunction("Sample-CPU", FuncConfig().set("shots", 5000).set("seed", 0))
        ->calc(argsOf({state}), argsOf({shots}));
    omp_set_num_threads(usual);
    return shots;
  };
  TensorCheckEqual(shotsWith(1), shotsWith(3));
}

TEST(LargeGpu, OneCircuitGivesBothDevicesNearlyTheSameShots) {
  PADDLE_NEEDS_GPU();
  constexpr size_t kShots = 100000;
  Random random(testSeed());
  const Circuit circuit = randomCircuit(26, 1500, 0, false, random);
  const auto shotsOn = [&](Place place, const std::string& suffix) {
    const Array state(VALUE_TYPE_COMPLEX64, {size_t{1} << 26}, place);
    const complex64 uniform = 0x1p-13F;
    state.copyFrom(Array::view(&uniform, state.shape(), {0}));
    const Array shots(VALUE_TYPE_INT64, {kShots}, place);
    makeFunction("ApplyCircuit" + suffix, FuncConfig().set("circuit", circuit))
        ->calc({}, argsOf({state}));
    makeFunction("Sample" + suffix, FuncConfig().set("shots", kShots).set("seed", 0))
        ->calc(argsOf({state}), argsOf({shots}));
    return shots.to(Place::cpu());
  };
  const size_t different = compareArrays(shotsOn(Place::cpu(), "-CPU"),
                                         shotsOn(Place::gpu(), "-GPU"), Tolerance::exact())
                               .badElements;
  RecordProperty("different", static_cast<int>(different));
  EXPECT_LE(different, kShots / 1000);
}

}  // namespace
}  // namespace paddle
