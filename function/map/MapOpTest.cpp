#include <omp.h>

#include <cmath>

#include "paddle/function/Call.h"
#include "paddle/math/CudaGraph.h"
#include "paddle/testing/Support.h"

namespace paddle {
namespace {

FuncConfig expr(const std::string& text) { return FuncConfig().set("expr", text); }

class Map : public BackendTest {
 protected:
  static void run(const FuncConfig& config, const std::vector<AnyArray>& inputs,
                  const std::vector<AnyArray>& outputs) {
    makeFunction("Map-" + GetParam(), config)->calc(argsOf(inputs), argsOf(outputs));
  }

  // The one result of a text.
  template <class T>
  static std::vector<T> valuesOf(const std::string& text, const std::vector<AnyArray>& inputs) {
    const auto function = makeFunction("Map-" + GetParam(), expr(text));
    const OutputSpec spec = function->schema()->outputSpecs(expr(text), argsOf(inputs)).at(0);
    const Array out(spec.type, spec.shape, place());
    function->calc(argsOf(inputs), argsOf({out}));
    return out.toVector<T>();
  }

  static Array scalar(double value) { return placed<double>(TensorShape::scalar(), {value}); }
};
INSTANTIATE_FOR(Map, "REF", "CPU", "GPU");

class FastMap : public Map {};
INSTANTIATE_FOR(FastMap, "CPU", "GPU");

using Doubles = std::vector<double>;
using Ints = std::vector<int32_t>;

TEST_P(Map, TakesAStepOfConjugateGradients) {
  const Array x = placed<double>({2}, {1, 2});
  const Array r = placed<double>({2}, {5, 8});
  const Array rr = scalar(NAN);
  run(expr("x += a * p; r -= a * q; rr = sum(abs2(r))"),
      {scalar(2), placed<double>({2}, {10, 20}), placed<double>({2}, {1, 2})}, {x, r, rr});
  EXPECT_EQ(x.toVector<double>(), Doubles({21, 42}));
  EXPECT_EQ(r.toVector<double>(), Doubles({3, 4}));
  EXPECT_EQ(rr.toVector<double>(), Doubles({25}));
}

TEST_P(Map, HasPythonsPrecedenceAndDivision) {
  const Array a = placed<int32_t>({5}, {7, -7, 7, INT32_MIN, 3});
  const Array b = placed<int32_t>({5}, {2, 2, -2, -1, 0});
  EXPECT_EQ(valuesOf<int32_t>("a // b", {a, b}), Ints({3, -4, -4, INT32_MIN, 0}));
  EXPECT_EQ(valuesOf<int32_t>("a % b", {a, b}), Ints({1, 1, -1, 0, 0}));
  EXPECT_EQ(valuesOf<int32_t>("-b ** 2 + 1 << 1 | 2 ** 3 ** 0 - 1", {b}), Ints({-5, -5, -5, 1, 3}));
  EXPECT_EQ(valuesOf<double>("a // 0.1 + a % -0.75", {scalar(1)}), Doubles({8.5}));
}

TEST_P(Map, ReducesOverAxesAndUsesTheResult) {
  const Array a = placed<double>({2, 3}, {1, 2, 5, 4, 0, 12});
  EXPECT_EQ(valuesOf<double>("sum(a, axis=0)", {a}), Doubles({5, 2, 17}));
  EXPECT_EQ(valuesOf<double>("max(a, axis=-1) - min(a)", {a}), Doubles({5, 12}));
  EXPECT_EQ(valuesOf<double>("a / sum(a, axis=1, keepdims=True) * 16", {a}),
            Doubles({2, 4, 10, 4, 0, 12}));
  EXPECT_EQ(valuesOf<int64_t>("sum(a > 1)", {a})[0], 4);
  EXPECT_TRUE(std::isnan(valuesOf<double>("max(a / a)", {a})[0]));
}

TEST_P(Map, GivesComplexFunctionsTheirPrincipalValues) {
  const Array z = placed<complex128>({3}, {{-4, 0}, {-4, -0.0}, {3, 4}});
  EXPECT_EQ(valuesOf<complex128>("sqrt(z)", {z}),
            std::vector<complex128>({{0, 2}, {0, -2}, {2, 1}}));
  EXPECT_NEAR(valuesOf<double>("imag(log(z))", {z})[1], -M_PI, 1e-15);
  EXPECT_NEAR(valuesOf<double>("real(exp(1j * pi * a))", {scalar(1)})[0], -1, 1e-15);
}

TEST_P(Map, KeepsOldValuesForAsLongAsTheyAreRead) {
  const Array x = placed<double>({2}, {1, 2});
  const Array y = placed<double>({2}, {0, 0});
  const Array s = scalar(100);
  run(expr("_old = x * s; x += 1; s = sum(x); y = _old + s"), {}, {x, s, y});
  EXPECT_EQ(x.toVector<double>(), Doubles({2, 3}));
  EXPECT_EQ(s.toVector<double>(), Doubles({5}));
  EXPECT_EQ(y.toVector<double>(), Doubles({105, 205}));
}

TEST_P(Map, ReadsOverlappingInputsAsNumpyDoes) {
  const Array u = placed<double>({4}, {1, 10, 100, 1000});
  const Array low = u.slice(0, 0, 3);
  const Array high = u.slice(0, 1, 4);
  run(expr("high += low"), {low}, {high});
  EXPECT_EQ(u.toVector<double>(), Doubles({1, 11, 110, 1100}));
  const Array total = scalar(0);
  run(expr("y = 2 * x; total = sum(x)"), {u}, {u, total});
  EXPECT_EQ(total.toVector<double>(), Doubles({2444}));
  EXPECT_REFUSED(run(expr("high += 1; t = sum(low)"), {low}, {high, total}), "low overlaps high");
  EXPECT_REFUSED(run(expr("a = 1; b = 2"), {}, {low, high}), "a and b are both written");
}

TEST_P(Map, FollowsItsNumbersFromCallToCall) {
  const auto function = FunctionBase::funcRegistrar_.createByType("Map-" + GetParam());
  const Array x = placed<int8_t>({1}, {1});
  const auto add = [&](const std::string& number) {
    function->init(expr("x += n").set("numbers", "n = " + number));
    function->calc({}, argsOf({x}));
  };
  add("3");
  add("-100");
  EXPECT_REFUSED(add("200"), "200 does not fit int8");
  EXPECT_REFUSED(add("0.5"), "x is int8, but its value is float64");
  EXPECT_EQ(x.toVector<int8_t>()[0], -96);
}

// A float32 total stops growing at 2^24 such terms.
TEST_P(FastMap, SumsFloat32ToTheLastPlace) {
  constexpr size_t kCount = size_t{1} << 25;
  const Array tenth = placed<float>({1024}, std::vector<float>(1024, 0.1F));
  const Array many = Array::view(tenth.data<float>(), {kCount / 1024, 1024}, {0, 1});
  EXPECT_EQ(valuesOf<float>("sum(a)", {many})[0], 0.1F * kCount);
  EXPECT_EQ(valuesOf<float>("sum(a, axis=0)", {many})[7], 0.1F * kCount / 1024);
}

TEST(MapOnCpu, GivesTheSameBitsOnAnyNumberOfThreads) {
  const Array a = Random(testSeed()).array(VALUE_TYPE_DOUBLE, {700, 601});
  const int usual = omp_get_max_threads();
  std::vector<Doubles> results;
  for (const int threads : {1, 3}) {
    omp_set_num_threads(threads);
    const Array out(VALUE_TYPE_DOUBLE, {601});
    call("Map", {a}, {out}, expr("sum(sin(a), axis=0) + sum(a)"));
    results.push_back(out.toVector<double>());
  }
  omp_set_num_threads(usual);
  EXPECT_EQ(results[0], results[1]);
}

TEST(MapOnCpu, TakesOnePassUnlessAReductionIsUsed) {
  const auto logOf = [](const char* text) {
    const Array x = Random(1).array(VALUE_TYPE_FLOAT, {9});
    const Array s(VALUE_TYPE_FLOAT, TensorShape::scalar());
    return logged(1, [&] { makeFunction("Map-CPU", expr(text))->calc({}, argsOf({x, s})); });
  };
  EXPECT_TRUE(mentions(logOf("_t = x * 2; x += _t; s = sum(x * _t)"), {"1 pass:"}));
  EXPECT_TRUE(mentions(logOf("x /= max(x); s = sum(x)"), {"2 passes:"}));
}

TEST(MapText, AnErrorPointsAtItsPlace) {
  const auto read = [](const std::string& text) { makeFunction("Map-CPU", expr(text)); };
  EXPECT_REFUSED(read("y = 1\nα = expp(x)"), "line 2, column 5", "mean exp",
                 "\n  α = expp(x)\n      ^");
  EXPECT_REFUSED(read("y = (x + 1"), "column 11", "expected \")\", but found the end");
  EXPECT_REFUSED(read("y = x; }); //"), "column 8");
  EXPECT_REFUSED(read("y = max(x, 0)"), "maximum compares two arrays");
  EXPECT_REFUSED(read("y = where(x, 1)"), "where takes 3 arguments, but has 2");
  EXPECT_REFUSED(read("y = 0 < x < 1"), "do not chain");
  EXPECT_REFUSED(read("y = x * (1 / 0)"), "column 12", "divided by zero");
  EXPECT_REFUSED(read("_y = x"), "there is no result");
  EXPECT_REFUSED(read(""), "there is no result");
  EXPECT_REFUSED(read(std::string(100000, '(')), "nested more than 200 deep");
  std::string chain = "x";
  for (int i = 0; i < 5000; ++i) chain += "+x";
  EXPECT_REFUSED(read(chain), "more than 8192");
  EXPECT_REFUSED(makeFunction("Map-CPU", expr("y = a").set("numbers", "a=x")), "numbers", "a=x");
}

TEST(MapText, ARefusalNamesTheArrayAndLeavesItAlone) {
  const Array x = Array::of<float>({2}, {1, 2});
  const Array wide = Array::of<double>({2}, {1, 2});
  const Array square = Array::of<float>({2, 2}, {1, 2, 3, 4});
  const Array three = Array::of<float>({3}, {1, 2, 3});
  EXPECT_REFUSED(call("Map", {wide}, {x}, expr("x += 1; x *= a")), "x is float32", "float64",
                 "narrowed");
  EXPECT_REFUSED(call("Map", {square}, {x}, expr("x += a")), "x has the shape (2)", "(2, 2)");
  EXPECT_REFUSED(call("Map", {three}, {x}, expr("x += a")), "column 3",
                 "(2) and (3) do not broadcast");
  EXPECT_REFUSED(call("Map", {three}, {x}, expr("x = a + b")), "takes 2 inputs (a, b), but got 1");
  EXPECT_REFUSED(call("Map", {square}, {x}, expr("x = sum(a, axis=2)")), "has no axis 2");
  EXPECT_REFUSED(call("Map", {}, {x}, expr("x = float32(x * 1j)")), "imaginary part");
  EXPECT_REFUSED(call("Map", {three.slice(0, 0, 0)}, {x}, expr("x = max(a)")), "no element");
  EXPECT_REFUSED(call("Map", {}, {BufferArg(x, ADD_TO)}, expr("x = 1")), "x cannot be ADD_TO");
  EXPECT_EQ(x.toVector<float>(), std::vector<float>({1, 2}));
}

TEST(MapOnGpu, TakesOnlySingleElementsFromTheHost) {
  PADDLE_NEEDS_GPU();
  const Array x = Array::of<float>({2}, {1, 2});
  const Array y = x.to(Place::gpu());
  EXPECT_REFUSED(call("Map", {x}, {y}, expr("y += a")), "input a", "on the host");
  call("Map", {x.slice(0, 1, 2)}, {y}, expr("y += a"));
  EXPECT_EQ(y.toVector<float>(), std::vector<float>({3, 4}));
}

TEST(MapOnGpu, ACudaGraphRepeatsItsCalls) {
  PADDLE_NEEDS_GPU();
  const Array x = Array::of<int64_t>({100000}, std::vector<int64_t>(100000)).to(Place::gpu());
  const Array total = Array::of<int64_t>({1}, {0}).to(Place::gpu());
  const auto step = [&] { call("Map", {}, {x, total}, expr("x += 1; total += sum(x)")); };
  step();
  const CudaGraph graph([&] {
    step();
    step();
  });
  for (int i = 0; i < 2; ++i) graph.launch();
  EXPECT_EQ(total.toVector<int64_t>()[0], 15 * 100000);
  EXPECT_REFUSED(CudaGraph([&] { total.toVector<int64_t>(); }), "captur");
  graph.launch();
  EXPECT_EQ(total.toVector<int64_t>()[0], 28 * 100000);
}

TEST(MapOnGpu, WalksMoreThan2To31Elements) {
  PADDLE_NEEDS_GPU();
  PADDLE_NEEDS_GPU_GIB(10);
  constexpr int64_t kCount = (int64_t{1} << 31) + 1003;
  const Array x(VALUE_TYPE_FLOAT, {kCount}, Place::gpu());
  const Array total(VALUE_TYPE_FLOAT, {1}, Place::gpu());
  const Array positives(VALUE_TYPE_INT64, {1}, Place::gpu());
  call("Map", {}, {x}, expr("x = 0.1"));
  call("Map", {x}, {total, positives}, expr("sum(x); sum(x > 0)"));
  EXPECT_EQ(total.toVector<float>()[0], static_cast<float>(double{0.1F} * kCount));
  EXPECT_EQ(positives.toVector<int64_t>()[0], kCount);
}

}  // namespace
}  // namespace paddle
