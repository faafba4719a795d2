#include "paddle/function/inverse/InverseOp.h"

#include "paddle/testing/Support.h"

namespace paddle {
namespace {

using Doubles = std::vector<double>;

class Inverse : public BackendTest {
 protected:
  // The inverse's entries and then the determinant, which the judge must accept too.
  static Doubles invert(size_t side, const Doubles& entries, ValueType type = VALUE_TYPE_DOUBLE) {
    const Array a = Array::of({side, side}, entries).convert(type);
    const Array inverse(type, a.shape(), place());
    const Array det(type, TensorShape::scalar(), place());
    makeFunction("BatchMatrixInvDet-" + GetParam())
        ->calc(argsOf({a.to(place())}), argsOf({inverse, det}));
    EXPECT_EQ(
        faultInInverses(argsOf({a}), argsOf({inverse.to(Place::cpu()), det.to(Place::cpu())})), "");
    Doubles results = inverse.convert(VALUE_TYPE_DOUBLE).toVector<double>();
    results.push_back(det.convert(VALUE_TYPE_DOUBLE).toVector<double>()[0]);
    return results;
  }
};
INSTANTIATE_FOR(Inverse, "REF", "CPU", "GPU");

TEST_P(Inverse, OfAMatrixThatIsNotSymmetric) {
  const Array inverse(VALUE_TYPE_DOUBLE, {3, 3}, place());
  const Array det(VALUE_TYPE_DOUBLE, TensorShape::scalar(), place());
  makeFunction("BatchMatrixInvDet-" + GetParam())
      ->calc(argsOf({placed<double>({3, 3}, {0, 2, 0, 1, 0, 3, 0, 0, 4})}), argsOf({inverse, det}));
  EXPECT_EQ(inverse.toVector<double>(), std::vector<double>({0, 1, -0.75, 0.5, 0, 0, 0, 0, 0.25}));
  EXPECT_EQ(det.toVector<double>()[0], -8);
}

TEST_P(Inverse, ASingularMatrixSpoilsOnlyItself) {
  const Array a = placed<float>({2, 2, 2}, {1, 2, 2, 4, 1, 2, 0, 4});
  const Array inverse(VALUE_TYPE_FLOAT, {2, 2, 2}, place());
  const Array det(VALUE_TYPE_FLOAT, {2}, place());
  call("BatchMatrixInverse", {}, {a}, inverse);
  call("BatchMatrixDet", {}, {a}, det);
  EXPECT_FALSE(std::isfinite(inverse.toVector<float>()[0]));
  EXPECT_EQ(inverse.slice(0, 1, 2).toVector<float>(), std::vector<float>({1, -0.5, 0, 0.25}));
  EXPECT_EQ(det.toVector<float>(), std::vector<float>({0, 4}));
}

TEST_P(Inverse, OfAFlatElementKeepsItsDigits) {
  // With J all ones, the inverse of J + e I is (I - J / (3 + e)) / e.
  const double e = 1.0000001 - 1;
  const Doubles results = invert(3, {1 + e, 1, 1, 1, 1 + e, 1, 1, 1, 1 + e});
  for (size_t i = 0; i < 9; ++i)
    EXPECT_NEAR(results[i] * e, (i % 4 == 0 ? 1 : 0) - 1 / (3 + e), 1e-15);
  EXPECT_NEAR(results[9] / (e * e), 3 + e, 2e-15);
}

TEST_P(Inverse, AtAnyScaleOfItsRowsAndColumns) {
  const Doubles matrix = {1, 2, 3, 0, 1, 4, 5, 6, 0};
  const Doubles inverse = {-24, 18, 5, 20, -15, -4, -5, 4, 1};
  Random random(testSeed());
  for (int trial = 0; trial < 100; ++trial) {
    const bool single = trial % 2 == 0;
    const int most = single ? 60 : 500;
    std::array<int, 6> exponents{};
    for (int& exponent : exponents) exponent = static_cast<int>(random.below(2 * most)) - most;
    Doubles scaled(9);
    for (size_t i = 0; i < 9; ++i)
      scaled[i] = std::ldexp(matrix[i], exponents[i / 3] + exponents[3 + i % 3]);
    const Doubles results = invert(3, scaled, single ? VALUE_TYPE_FLOAT : VALUE_TYPE_DOUBLE);
    for (size_t i = 0; i < 9; ++i)
      EXPECT_EQ(std::ldexp(results[i], exponents[i % 3] + exponents[3 + i / 3]), inverse[i]);
  }
  EXPECT_EQ(invert(2, {0, 0x1p600, 0x1p700, 0}), Doubles({0, 0x1p-700, 0x1p-600, 0, -INFINITY}));
  EXPECT_EQ(invert(2, {0x1p-600, 0, 0, 0x1p-600}), Doubles({0x1p600, 0, 0, 0x1p600, 0}));
  EXPECT_EQ(invert(1, {0x1p1023}), Doubles({0x1p-1023, 0x1p1023}));
}

TEST_P(Inverse, OfTwoEqualRowsOrColumnsIsNotFinite) {
  Random random(testSeed());
  for (size_t trial = 0; trial < 120; ++trial) {
    const size_t side = 2 + trial % 2;
    const Array a = random.array(VALUE_TYPE_DOUBLE, {side, side});
    const size_t dim = random.below(2);
    const size_t from = random.below(side);
    const size_t to = (from + 1) % side;
    a.slice(dim, to, to + 1).copyFrom(a.slice(dim, from, from + 1).to(Place::cpu()));
    Doubles results =
        invert(side, a.toVector<double>(), trial % 3 == 0 ? VALUE_TYPE_FLOAT : VALUE_TYPE_DOUBLE);
    EXPECT_EQ(results.back(), 0);
    results.pop_back();
    for (const double entry : results) EXPECT_FALSE(std::isfinite(entry));
  }
  EXPECT_EQ(invert(3, {1, 2, 3, 4, 5, 6, 7, 8, 9}).back(), 0);
}

TEST(InverseFault, FindsADeterminantThatLostDigitsToCancellation) {
  const double e = 1.0000001 - 1;
  const Array a = Array::of<double>({3, 3}, {1 + e, 1, 1, 1, 1 + e, 1, 1, 1, 1 + e});
  const Array det = Array::of<double>(TensorShape::scalar(), {e * e * (3 + e) * (1 + 1e-9)});
  EXPECT_TRUE(mentions(faultInInverses(argsOf({a}), argsOf({det})), {"the determinant"}));
}

TEST_P(Inverse, RefusesWrongShapes) {
  const auto array = [](const TensorShape& shape) {
    return Array(VALUE_TYPE_FLOAT, shape, place());
  };
  EXPECT_REFUSED(call("BatchMatrixInverse", {}, {array({4, 4})}, array({4, 4})), "n from 1 to 3");
  EXPECT_REFUSED(call("BatchMatrixDet", {}, {array({5, 2, 2})}, array({4})), "output det", "(5)");
  EXPECT_REFUSED(call("BatchMatrixDet", {}, {array({5, 2, 2})}, array({5}), ADD_TO), "ADD_TO");
}

}  // namespace
}  // namespace paddle
