#include <cmath>

#include "paddle/function/lu/Lapack.h"
#include "paddle/math/CudaGraph.h"
#include "paddle/testing/LuCheck.h"
#include "paddle/testing/Support.h"

namespace paddle {
namespace {

using Results = std::vector<Array>;

constexpr std::array kTypes = {VALUE_TYPE_FLOAT, VALUE_TYPE_DOUBLE, VALUE_TYPE_COMPLEX64,
                               VALUE_TYPE_COMPLEX128};

Results run(const std::string& name, const std::vector<Array>& inputs, const FuncConfig& config) {
  const Place place = Place::current(deviceOfFunction(name));
  const auto function = makeFunction(name, config);
  std::vector<AnyArray> placed;
  placed.reserve(inputs.size());
  for (const Array& input : inputs) placed.emplace_back(input.to(place));
  Results results;
  for (const OutputSpec& spec : function->schema()->outputSpecs(config, argsOf(placed)))
    results.emplace_back(spec.type, spec.shape, place);
  function->calc(argsOf(placed), argsOf({results.begin(), results.end()}));
  for (Array& result : results) result = result.to(Place::cpu());
  return results;
}

std::vector<complex128> numbersIn(const Array& array) {
  return array.convert(VALUE_TYPE_COMPLEX128).toVector<complex128>();
}

bool isAllNan(const Array& array) {
  const std::vector<complex128> all = numbersIn(array);
  return std::all_of(all.begin(), all.end(), [](complex128 x) { return std::isnan(x.real()); });
}

// A real type takes the real parts.
template <class Entry>
Array matricesOf(ValueType type, size_t count, size_t n, const Entry& entry) {
  const Array all = Random(testSeed()).array(VALUE_TYPE_COMPLEX128, {count, n, n});
  std::vector<double> real(all.size());
  for (size_t at = 0; at < all.size(); ++at) {
    complex128& own = all.data<complex128>()[at];
    own = entry(at / n / n, at / n % n, at % n, own);
    real[at] = own.real();
  }
  return (isComplexType(type) ? all : Array::of(all.shape(), real)).convert(type);
}

class Lu : public BackendTest {
 protected:
  static Results call(const std::string& type, const std::vector<Array>& inputs,
                      bool withLogdet = false) {
    return run(type + "-" + GetParam(), inputs,
               withLogdet ? FuncConfig().set("logdet", true) : FuncConfig());
  }

  // One for each path of the twin.
  static std::vector<size_t> sides() {
    if (GetParam() == "GPU") return {3, 7, 12, 27, 50, 150, 700};
    return GetParam() == "CPU" ? std::vector<size_t>{3, 27, 513} : std::vector<size_t>{3, 27};
  }
};
INSTANTIATE_FOR(Lu, "REF", "CPU", "GPU");

TEST_P(Lu, OfASmallMatrix) {
  const Array a = Array::of<double>({3, 3}, {1, 1, 1, 4, 2, 0, 2, 5, 2});
  const Results factors = call("Getrf", {a});
  TensorCheckEqual(Array::of<double>({3, 3}, {4, 2, 0, 0.5, 4, 2, 0.25, 0.125, 0.75}), factors[0]);
  EXPECT_EQ(factors[1].toVector<int32_t>(), std::vector<int32_t>({2, 3, 3}));
  const Array b = Array::of<double>({3}, {6, 8, 18});
  TensorCheckErr(Array::of<double>({3}, {1, 2, 3}), call("Getrs", {factors[0], factors[1], b})[0]);
  TensorCheckErr(Array::of<double>({3}, {1, 2, 3}), call("Solve", {a, b})[0]);
  const Results inverse = call("Inverse", {a}, true);
  std::vector<double> expected = {4, 3, -2, -8, 0, 4, 16, -3, -2};
  for (double& cofactor : expected) cofactor /= 12;
  TensorCheckErr(Array::of({3, 3}, expected), inverse[0]);
  EXPECT_EQ(inverse[1].toVector<double>()[0], 1);
  EXPECT_NEAR(inverse[2].toVector<double>()[0], std::log(12), 1e-15);
}

TEST_P(Lu, TheSignOfAComplexDeterminantIsItsPhase) {
  // 1 * 3 - 2i * 2 = 3 - 4i
  const Results results = call("Slogdet", {Array::of<complex128>({2, 2}, {1, {0, 2}, 2, 3})});
  EXPECT_LT(std::abs(numbersIn(results[0])[0] - complex128(0.6, -0.8)), 1e-15);
  EXPECT_NEAR(results[1].toVector<double>()[0], std::log(5), 1e-15);
}

TEST_P(Lu, AnEmptyMatrixHasTheDeterminantOne) {
  const Results results = call("Slogdet", {Array(VALUE_TYPE_DOUBLE, {2, 0, 0})});
  EXPECT_EQ(results[0].toVector<double>(), std::vector<double>({1, 1}));
  EXPECT_EQ(results[1].toVector<double>(), std::vector<double>({0, 0}));
}

TEST_P(Lu, ThePivotsAndFactorsAreLapacks) {
  for (const size_t n : sides()) {
    const Array a = Random(testSeed()).array(VALUE_TYPE_COMPLEX128, {n, n});
    const Array theirs = a.transposed().to(Place::cpu());
    std::vector<int32_t> pivots(n);
    lapack::getrf(static_cast<int>(n), theirs.data<complex128>(), pivots.data());
    const Results ours = call("Getrf", {a});
    EXPECT_EQ(ours[1].toVector<int32_t>(), pivots);
    TensorCheckErr(theirs.transposed(), ours[0], Tolerance::of(a.valueType(), 1e6));
  }
}

// Where each row is one run of ones, elimination makes only 0, 1 and -1, so nearly all pivots tie.
TEST_P(Lu, AmongEqualPivotsTheFirstRowWins) {
  for (const size_t n : {4, 8, 16, 32, 128}) {
    const Array a =
        matricesOf(VALUE_TYPE_DOUBLE, 1, n, [&](size_t, size_t i, size_t j, complex128) {
          const size_t last = (i * 5 + 3) % n;
          return j <= last && j >= last * (i % 4) / 4;
        });
    std::vector<int32_t> pivots(n);
    lapack::getrf(static_cast<int>(n), a.transposed().to(Place::cpu()).data<double>(),
                  pivots.data());
    EXPECT_EQ(call("Getrf", {a})[1].toVector<int32_t>(), pivots) << n;
  }
  const Array close = Array::of<double>({2, 2}, {1, 0, std::nextafter(1.0, 2.0), 1});
  EXPECT_EQ(call("Getrf", {close})[1].toVector<int32_t>()[0], 2);
}

TEST_P(Lu, MeetsLapacksRatios) {
  for (const ValueType type : kTypes) {
    std::vector<size_t> all = sides();
    // On a GPU, these panels do not fit in shared memory.
    if (GetParam() == "GPU" && type == VALUE_TYPE_COMPLEX128) all.push_back(900);
    if (GetParam() == "CPU") all.push_back(150);
    for (const size_t n : all) {
      SCOPED_TRACE(std::string(valueTypeName(type)) + " " + std::to_string(n));
      // Random; nearly of rank one; and with graded rows or columns.
      const size_t count = n == 900 ? 6 : n > 200 ? 1 : 4;
      const Array a =
          matricesOf(type, count, n, [&](size_t item, size_t i, size_t j, complex128 x) {
            const double small = std::sqrt(machineEpsilon(type));
            if (item == 1) return x * small + std::cos(i) * std::cos(3 * j);
            return x * std::pow(small, static_cast<double>(item == 2 ? i : item == 3 ? j : 0) / n);
          });
      const Array b = Random(testSeed() + 1).array(type, {n, 11});
      const Results factors = call("Getrf", {a});
      const Array first = call("Getrs", {factors[0], factors[1], b})[0];
      const Array second = call("Solve", {a, b})[0];
      const Array inverse = call("Inverse", {a})[0];
      for (size_t item = n > 200 ? count - 1 : 0; item < count; ++item) {
        const Array own = itemOf(a, item);
        EXPECT_LT(factorRatio(own, itemOf(factors[0], item), itemOf(factors[1], item)), 30);
        EXPECT_LT(solutionRatio(own, itemOf(first, item), b), 30);
        EXPECT_LT(solutionRatio(own, itemOf(second, item), b), 30);
        EXPECT_LT(solutionRatio(own, itemOf(inverse, item), identityMatrix(n)), 30);
      }
    }
  }
}

TEST_P(Lu, APivotOfZeroSpoilsOnlyItsOwnMatrix) {
  for (const ValueType type : {VALUE_TYPE_FLOAT, VALUE_TYPE_COMPLEX128}) {
    for (const size_t n : sides()) {
      SCOPED_TRACE(n);
      const Array a = matricesOf(type, 3, n, [&](size_t item, size_t i, size_t j, complex128 x) {
        return (item == 0 && j == 1) || (item == 2 && i == 1) ? 0 : x;
      });
      const Results results = call("Inverse", {a}, true);
      const Results factors = call("Getrf", {a});
      const Array x = call("Getrs", {factors[0], factors[1], Random(1).array(type, {n})})[0];
      for (const size_t item : {0, 2}) {
        EXPECT_TRUE(isAllNan(itemOf(results[0], item)));
        EXPECT_TRUE(isAllNan(itemOf(x, item)));
        EXPECT_EQ(numbersIn(results[1])[item], 0.0);
        EXPECT_EQ(numbersIn(results[2])[item].real(), -INFINITY);
        EXPECT_LT(factorRatio(itemOf(a, item), itemOf(factors[0], item), itemOf(factors[1], item)),
                  30);
      }
      EXPECT_LT(solutionRatio(itemOf(a, 1), itemOf(results[0], 1), identityMatrix(n)), 30);
    }
  }
}

// Its other entries are zeros, which a method might skip, and in the first matrix a pivot is zero.
TEST_P(Lu, ANanAnywhereReachesTheResults) {
  for (const size_t n : sides()) {
    SCOPED_TRACE(n);
    const std::vector<std::pair<size_t, size_t>> places = {{1, n - 1}, {0, n - 1}, {n - 1, 0}};
    for (const ValueType type : {VALUE_TYPE_DOUBLE, VALUE_TYPE_COMPLEX128}) {
      const Array a = matricesOf(type, 3, n, [&](size_t item, size_t i, size_t j, complex128) {
        if (places[item] == std::pair(i, j))
          return isComplexType(type) ? complex128(0, -NAN) : complex128(NAN);
        return complex128(i == j && i + item > 0 ? 2 : 0);
      });
      for (const Array& result :
           call("Solve", {a, Array::of({n}, std::vector<double>(n)).convert(type)}, true))
        EXPECT_TRUE(isAllNan(result));
      const Results factors = call("Getrf", {a});
      EXPECT_TRUE(isAllNan(call("Getrs", {factors[0], factors[1], Random(1).array(type, {n})})[0]));
    }
  }
}

TEST_P(Lu, DeterminantsNeitherUnderflowNorOverflow) {
  for (const size_t n : sides()) {
    const auto scaled = [&](double scale) {
      return matricesOf(VALUE_TYPE_COMPLEX128, 1, n,
                        [&](size_t, size_t, size_t, complex128 x) { return x * scale; });
    };
    const Results plain = call("Slogdet", {scaled(1)});
    for (const double scale : {0x1p-900, 0x1p900}) {
      const Results results = call("Inverse", {scaled(scale)}, true);
      EXPECT_LT(solutionRatio(itemOf(scaled(scale), 0), itemOf(results[0], 0), identityMatrix(n)),
                30);
      EXPECT_LT(std::abs(numbersIn(results[1])[0] - numbersIn(plain[0])[0]), 1e-9) << n;
      EXPECT_NEAR(results[2].toVector<double>()[0],
                  plain[1].toVector<double>()[0] + n * std::log(scale), 1e-9);
    }
  }
}

TEST_P(Lu, APivotMayBeTooSmallToHaveAReciprocal) {
  for (const size_t n : {2, 40, GetParam() == "CPU" ? 513 : 70}) {
    const auto entry = [](size_t, size_t i, size_t j, complex128) {
      return i == j ? 0x1p-1060 : i == j + 1 ? 0x1p-1061 : 0;
    };
    const Array a = matricesOf(VALUE_TYPE_DOUBLE, 1, n, entry);
    const Results results = call("Solve", {a, a}, true);
    TensorCheckEqual(identityMatrix(n), itemOf(results[0], 0));
    EXPECT_NEAR(results[2].toVector<double>()[0], n * std::log(0x1p-1060), 3e-12 * n);
  }
}

TEST_P(Lu, AnEntryMayDwarfThePivotBelowIt) {
  const auto entry = [](size_t, size_t i, size_t j, complex128) {
    return j == 1 && i < 2 ? (i == 0 ? 0x1p600 : 0x1p-600) : i == j ? 1 : 0;
  };
  for (const size_t n : {3, 40}) {
    const Array a = matricesOf(VALUE_TYPE_COMPLEX128, 1, n, entry);
    const Array first = identityMatrix(n).slice(1, 0, 1);
    const Array b = first.convert(VALUE_TYPE_COMPLEX128);
    EXPECT_EQ(numbersIn(call("Solve", {a, b})[0]), numbersIn(first)) << n;
  }
}

TEST_P(Lu, OutputsMayOverlapInputs) {
  for (const size_t n : sides()) {
    const Array a = Random(testSeed()).array(VALUE_TYPE_COMPLEX128, {2, n, n});
    const Array b = Random(testSeed() + 1).array(VALUE_TYPE_COMPLEX128, {2, n, 40});
    const Array x = b.to(place());
    BackendTest::call("Solve", {}, {a.to(place()), x}, x);
    TensorCheckEqual(call("Solve", {a, b})[0], x);
    const Array expected = call("Inverse", {a})[0];
    for (const int64_t step : {1, -1}) {
      const Array own = a.to(place());
      BackendTest::call("Inverse", {}, {own}, own.slice(0, 0, 2, step));
      TensorCheckEqual(expected, own.slice(0, 0, 2, step));
    }
    const Array packed = a.to(place());
    makeFunction("Getrf-" + GetParam())
        ->calc(argsOf({packed}), argsOf({packed, Array(VALUE_TYPE_INT32, {2, n}, place())}));
    TensorCheckEqual(call("Getrf", {a})[0], packed);
  }
}

TEST_P(Lu, APivotThatNamesNoRowGivesNoSolution) {
  for (const size_t n : sides()) {
    for (const int32_t bad : {0, static_cast<int32_t>(n) + 1}) {
      std::vector<int32_t> pivots(2 * n, static_cast<int32_t>(n));
      pivots[n + 1] = bad;
      const Array packed = matricesOf(
          VALUE_TYPE_DOUBLE, 2, n, [](size_t, size_t i, size_t j, complex128) { return i == j; });
      const std::vector<Array> inputs = {packed, Array::of({2, n}, pivots),
                                         Random(1).array(VALUE_TYPE_DOUBLE, {n})};
      if (!place().isGpu()) {
        EXPECT_REFUSED(call("Getrs", inputs), "input pivots has " + std::to_string(bad), "(1, 1)",
                       "from 1");
        continue;
      }
      const Array x = call("Getrs", inputs)[0];
      EXPECT_FALSE(isAllNan(itemOf(x, 0)));
      EXPECT_TRUE(isAllNan(itemOf(x, 1)));
    }
  }
}

TEST_P(Lu, RefusesShapesAndTypesThatDoNotFit) {
  const auto doubles = [](const TensorShape& shape) {
    return Random(1).array(VALUE_TYPE_DOUBLE, shape);
  };
  const Array a = doubles({2, 3, 3});
  EXPECT_REFUSED(call("Inverse", {doubles({2, 3})}), "input A", "(2, 3)", "square");
  EXPECT_REFUSED(call("Slogdet", {doubles({3})}), "input A", "square");
  EXPECT_REFUSED(call("Solve", {a, doubles({2, 3})}), "input B", "(2, 3)", "(..., 3, k) or (3)");
  EXPECT_REFUSED(call("Solve", {a, doubles({})}), "input B");
  EXPECT_REFUSED(call("Solve", {a, doubles({3}).convert(VALUE_TYPE_FLOAT)}), "must be float64");
  EXPECT_REFUSED(call("Solve", {a, doubles({4, 3, 1})}), "do not broadcast");
  EXPECT_REFUSED(call("Getrs", {a, Array(VALUE_TYPE_INT32, {3}), doubles({3})}), "input pivots",
                 "(2, 3)");
  EXPECT_REFUSED(BackendTest::call("Inverse", {}, {a.to(place())}, doubles({3, 3}).to(place())),
                 "output inverse", "(2, 3, 3)");
  EXPECT_REFUSED(BackendTest::call("Inverse", {}, {a.to(place())}, a.to(place()), ADD_TO),
                 "ADD_TO");
}

TEST(LuOnAGpu, EachMethodCanBeCapturedInAGraph) {
  PADDLE_NEEDS_GPU();
  for (const size_t n : {20, 100, 700}) {
    const Array host = Random(testSeed()).array(VALUE_TYPE_COMPLEX128, {n, n});
    const Array a = identityMatrix(n).convert(host.valueType()).to(Place::gpu());
    const Array x = a.to(Place::gpu());
    const auto function = makeFunction("Inverse-GPU");
    const auto invert = [&] { function->calc(argsOf({a}), argsOf({x})); };
    invert();
    const CudaGraph graph(invert);
    a.copyFrom(host);
    graph.launch();
    TensorCheckEqual(run("Inverse-GPU", {host}, {})[0], x);
  }
}

std::string faultIn(const std::string& type, const std::vector<Array>& inputs,
                    const Results& outputs) {
  return makeFunction(type + "-REF")
      ->schema()
      ->crossCheck.fault({}, argsOf({inputs.begin(), inputs.end()}),
                         argsOf({outputs.begin(), outputs.end()}));
}

TEST_P(Lu, TheCrossCheckAcceptsBadlyConditionedMatrices) {
  for (const ValueType type : kTypes) {
    for (const size_t n : {5, 14, 45}) {
      // Hilbert's, one of rank one, one of signs, one with a row of zeros, and a random one.
      const Array a = matricesOf(type, 5, n, [](size_t item, size_t i, size_t j, complex128 x) {
        return std::array<complex128, 5>{1.0 / (i + j + 1), std::cos(i) * std::cos(j),
                                         std::copysign(1, x.real()), i == 2 ? 0 : x, x}[item];
      });
      const Array b = Random(testSeed() + 1).array(type, {n, 3});
      const Results factors = call("Getrf", {a});
      for (const auto& [name, inputs] :
           std::map<std::string, std::vector<Array>>{{"Getrf", {a}},
                                                     {"Getrs", {factors[0], factors[1], b}},
                                                     {"Solve", {a, b}},
                                                     {"Inverse", {a}},
                                                     {"Slogdet", {a}}})
        EXPECT_EQ(faultIn(name, inputs, call(name, inputs)), "") << name << " " << a.toString();
    }
  }
}

TEST(LuCrossCheck, FindsOneWrongNumberInAnyOutput) {
  const Array a = Random(5).array(VALUE_TYPE_DOUBLE, {2, 9, 9});
  const Array b = Random(6).array(VALUE_TYPE_DOUBLE, {9});
  const Results factors = run("Getrf-CPU", {a}, {});
  for (const auto& [name, inputs] :
       std::map<std::string, std::vector<Array>>{{"Getrf", {a}},
                                                 {"Getrs", {factors[0], factors[1], b}},
                                                 {"Solve", {a, b}},
                                                 {"Inverse", {a}},
                                                 {"Slogdet", {a}}}) {
    for (size_t output = 0; output < makeFunction(name + "-CPU")->schema()->outputs.size();
         ++output) {
      for (const double error : {1e-9, double{NAN}}) {
        const Results results = run(name + "-CPU", inputs, {});
        const Array& wrong = results[output];
        if (wrong.valueType() == VALUE_TYPE_INT32) {
          wrong.data<int32_t>()[9] = wrong.data<int32_t>()[9] % 9 + 1;
        } else {
          wrong.data<double>()[wrong.size() - 1] += error;
        }
        EXPECT_TRUE(mentions(faultIn(name, inputs, results), {"in matrix 1"})) << name << output;
      }
    }
  }
}

}  // namespace
}  // namespace paddle
