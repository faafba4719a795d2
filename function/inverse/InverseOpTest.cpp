#include "paddle/testing/Support.h"

namespace paddle {
namespace {

class Inverse : public BackendTest {};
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
