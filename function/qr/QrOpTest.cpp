#include <cmath>

#include "paddle/function/qr/Lapack.h"
#include "paddle/testing/QrCheck.h"
#include "paddle/testing/Support.h"

namespace paddle {
namespace {

class Qr : public BackendTest {
 protected:
  struct Result {
    Array q, r, logdet;
  };

  static void run(const std::string& type, const std::vector<AnyArray>& inputs,
                  const std::vector<AnyArray>& outputs) {
    makeFunction(type + "-" + GetParam())->calc(argsOf(inputs), argsOf(outputs));
  }

  static Result factor(const Array& a) {
    const auto function = makeFunction("QR-" + GetParam());
    std::vector<AnyArray> outputs;
    for (const OutputSpec& spec : function->schema()->outputSpecs({}, argsOf({a})))
      outputs.emplace_back(Array(spec.type, spec.shape, place()));
    function->calc(argsOf({a.to(place())}), argsOf(outputs));
    return {valuesOf(outputs[0]), valuesOf(outputs[1]), valuesOf(outputs[2])};
  }
};
INSTANTIATE_FOR(Qr, "REF", "CPU", "GPU");

TEST_P(Qr, OfASmallMatrix) {
  const Result result = factor(Array::of<double>({3, 2}, {3, 3, 4, 4, 0, -2}));
  TensorCheckErr(Array::of<double>({3, 2}, {0.6, 0, 0.8, 0, 0, -1}), result.q);
  TensorCheckErr(Array::of<double>({2, 2}, {5, 5, 0, 2}), result.r);
  EXPECT_NEAR(result.logdet.toVector<double>()[0], std::log(10), 1e-14);
}

TEST_P(Qr, OfAColumnNearTheLargestNumber) {
  const Result result = factor(Array::of<double>({2, 1}, {9e307, 1.2e308}));
  TensorCheckErr(Array::of<double>({2, 1}, {0.6, 0.8}), result.q);
  EXPECT_NEAR(result.r.toVector<double>()[0] / 1.5e308, 1, 1e-14);
  EXPECT_NEAR(result.logdet.toVector<double>()[0], std::log(1.5e308), 1e-12);
}

TEST_P(Qr, TinyEntriesCountBesideLargeOnes) {
  EXPECT_NEAR(
      factor(Array::of<double>({2, 2}, {1e-200, 1e200, 0, 1e-200})).logdet.toVector<double>()[0],
      -400 * std::log(10), 1e-10);
  for (const size_t side : {2, 100, 260}) {
    std::vector<double> values(side * side);
    values[0] = 1;
    values[side] = 1e-170;
    const Array a = placed({side, side}, values);
    const Array tau(VALUE_TYPE_DOUBLE, {side}, place());
    run("Geqrf", {a}, {a, tau});
    EXPECT_EQ(a.toVector<double>()[0], -1);
    EXPECT_EQ(tau.toVector<double>()[0], 2);
  }
}

TEST_P(Qr, ThePackedFormIsLapacksAndFeedsIt) {
  for (const auto& [m, n] : {std::pair(7, 7), {150, 70}, {290, 131}, {1100, 30}}) {
    // Column-major, with a leading dimension.
    const auto view = [m = m](const Array& columns) { return columns.slice(1, 0, m).transposed(); };
    const TensorShape shape{static_cast<size_t>(n), static_cast<size_t>(m + 3)};
    const Array theirs = Random(testSeed()).array(VALUE_TYPE_COMPLEX128, shape);
    const Array ours = theirs.to(place());
    const Array theirTau(VALUE_TYPE_COMPLEX128, {shape[0]});
    const Array ourTau = theirTau.to(place());
    std::vector<complex128> work(lapack::workSize(m, n));
    lapack::geqrf(m, n, theirs.data<complex128>(), m + 3, theirTau.data<complex128>(), work.data());
    run("Geqrf", {view(ours)}, {view(ours), ourTau});
    TensorCheckErr(theirs, ours);
    TensorCheckErr(theirTau, ourTau);

    const Array byLapack = ours.to(Place::cpu());
    lapack::ungqr(m, n, n, byLapack.data<complex128>(), m + 3, ourTau.toVector<complex128>().data(),
                  work.data());
    ours.copyFrom(theirs);
    run("Ungqr", {view(ours), theirTau.to(place())}, {view(ours)});
    TensorCheckErr(byLapack, ours);
  }
}

TEST_P(Qr, QMayOverwriteAInAnyLayout) {
  for (const size_t side : {5, 80, 260}) {
    const Array a = Random(testSeed()).array(VALUE_TYPE_DOUBLE, {3, side, side});
    const Result expected = factor(a);
    for (const bool reversed : {false, true}) {
      const Array in = a.to(place());
      const Array q = reversed ? in.slice(0, 0, 3, -1).transposed() : in;
      const Array logdet(VALUE_TYPE_DOUBLE, {3}, place());
      makeFunction("QR-" + GetParam(), FuncConfig().set("mode", "q"))
          ->calc(argsOf({in}), argsOf({q, logdet}));
      TensorCheckErr(expected.q, q);
      TensorCheckErr(expected.logdet, logdet);
    }
  }
}

TEST_P(Qr, RefusesWrongArguments) {
  const auto array = [](const TensorShape& shape, ValueType type = VALUE_TYPE_COMPLEX64) {
    return Array(type, shape, place());
  };
  const Array a = array({2, 5, 3});
  const Array logdet = array({2}, VALUE_TYPE_FLOAT);
  EXPECT_REFUSED(run("QR", {array({5})}, {a, array({3}), logdet}), "input A", "(..., m, n)");
  EXPECT_REFUSED(run("QR", {a}, {a, array({2, 5, 3}), logdet}), "output R", "(2, 3, 3)");
  EXPECT_REFUSED(run("QR", {a}, {a, array({2, 3, 3}), array({2}, VALUE_TYPE_DOUBLE)}),
                 "output logdet", "float32");
  EXPECT_REFUSED(run("QR", {a}, {a, a.slice(1, 0, 3), logdet}), "output R", "overlaps");
  EXPECT_REFUSED(run("QR", {a}, {a, logdet}), "3 outputs");
  EXPECT_REFUSED(makeFunction("QR-CPU", FuncConfig().set("mode", "full")), "qr or q");
  EXPECT_REFUSED(run("Geqrf", {array({5, 3}, VALUE_TYPE_INT32)}, {a, a}), "int32");
  EXPECT_REFUSED(run("Ungqr", {a, array({2, 4})}, {a}), "input tau", "(2, 3)");
  EXPECT_REFUSED(run("Ungqr", {a, array({2, 3})}, {array({2, 5, 6})}), "output Q");
}

class FastQr : public Qr {
 protected:
  // Between them these take every path of both devices, in each type.
  static std::vector<TensorShape> shapes() {
    return {{30, 12},  {12, 30},  {300, 20},  {130, 90},  {290, 70}, {600, 5},
            {520, 20}, {560, 40}, {2100, 20}, {1040, 70}, {4000, 33}};
  }

  static Array conditioned(const TensorShape& shape, double condition, Random& random) {
    const size_t k = std::min(shape[0], shape[1]);
    std::vector<complex128> values(k);
    for (size_t i = 0; i < k; ++i)
      values[i] = std::pow(condition, -static_cast<double>(i) / static_cast<double>(k - 1));
    const auto basis = [&](size_t rows) {
      return factor(random.array(VALUE_TYPE_DOUBLE, {rows, k})).q.convert(VALUE_TYPE_COMPLEX128);
    };
    Array a(VALUE_TYPE_COMPLEX128, shape);
    makeFunction("Contract-CPU", FuncConfig().set("expr", "ik,k,jk->ij"))
        ->calc(argsOf({basis(shape[0]), Array::of({k}, values), basis(shape[1])}), argsOf({a}));
    return a;
  }

  // `change(entry, i, j)` makes the matrix from a random one.
  template <class T, class Change>
  static double expectAccurate(const Array& start, const Change& change) {
    const Array a(DataType<T>::value, start.shape());
    const size_t n = a.shape()[1];
    for (size_t at = 0; at < a.size(); ++at)
      a.data<T>()[at] = narrowValue<T>(change(start.data<complex128>()[at], at / n, at % n));
    const Result result = factor(a);
    const QrRatios ratios = qrRatios(a, result.q, result.r);
    EXPECT_LT(ratios.residual, 30);
    EXPECT_LT(ratios.orthogonality, 30);
    const std::vector<T> r = result.r.toVector<T>();
    for (size_t j = 0; j < result.r.shape()[0]; ++j)
      EXPECT_EQ(r[j * n + j], T(std::abs(r[j * n + j])));
    const double logdet = result.logdet.toVector<PartOf<T>>()[0];
    EXPECT_FALSE(std::isnan(logdet));
    return logdet;
  }

  template <class T>
  static void expectAccurateOnHardMatrices() {
    using Limits = std::numeric_limits<PartOf<T>>;
    Random random(testSeed());
    for (const TensorShape& shape : shapes()) {
      SCOPED_TRACE(std::string(DataType<T>::name) + shape.toString());
      const Array plain = random.array(VALUE_TYPE_COMPLEX128, shape);
      const auto times = [](double factor) {
        return [=](complex128 x, size_t, size_t) { return x * factor; };
      };
      for (const double condition : {1e9, 1e15})
        expectAccurate<T>(conditioned(shape, condition, random), times(1));
      expectAccurate<T>(plain, [](complex128, size_t, size_t) { return 1; });
      expectAccurate<T>(plain, [](complex128 x, size_t i, size_t) {
        return x * std::ldexp(1, -9 * static_cast<int>(i));
      });
      expectAccurate<T>(plain, [](complex128 x, size_t i, size_t) {
        return x * (i == 0 ? 1.0 : 1e3 * Limits::min());
      });
      EXPECT_EQ(expectAccurate<T>(
                    plain, [](complex128 x, size_t, size_t j) { return j % 3 == 1 ? 0 : x; }),
                -INFINITY);
      const double logdet = expectAccurate<T>(plain, times(1));
      for (const double factor : {Limits::max() / 64.0, Limits::min() * 16.0}) {
        const double expected =
            logdet + static_cast<double>(std::min(shape[0], shape[1])) * std::log(factor);
        EXPECT_NEAR(expectAccurate<T>(plain, times(factor)), expected, 1e-5 * std::abs(expected));
      }
    }
  }
};
INSTANTIATE_FOR(FastQr, "CPU", "GPU");

TEST_P(FastQr, PassesLapacksRatiosOnHardMatrices) {
  expectAccurateOnHardMatrices<float>();
  expectAccurateOnHardMatrices<double>();
  expectAccurateOnHardMatrices<complex64>();
  expectAccurateOnHardMatrices<complex128>();
}

TEST_P(FastQr, ANanSpoilsOnlyItsOwnMatrix) {
  for (const TensorShape& shape : shapes()) {
    const Array a = Random(testSeed()).array(VALUE_TYPE_COMPLEX128, {3, shape[0], shape[1]});
    const Result clean = factor(a);
    a.data<complex128>()[shape.getElements() + shape[1]] = NAN;
    const Result spoiled = factor(a);
    EXPECT_TRUE(std::isnan(spoiled.logdet.toVector<double>()[1]));
    TensorCheckEqual(clean.q.slice(0, 0, 3, 2), spoiled.q.slice(0, 0, 3, 2));
    TensorCheckEqual(clean.r.slice(0, 0, 3, 2), spoiled.r.slice(0, 0, 3, 2));
  }
}

}  // namespace
}  // namespace paddle
