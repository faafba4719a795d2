#include "paddle/testing/Support.h"

namespace paddle {
namespace {

class Indexed : public BackendTest {};
INSTANTIATE_FOR(Indexed, "REF", "CPU", "GPU");

TEST_P(Indexed, ScattersAndGathers) {
  const Array in = placed<double>({3}, {10, 20, 40});
  const Array positions = placed<int32_t>({3}, {2, 0, 2});
  const Array out(VALUE_TYPE_DOUBLE, {3}, place());
  call("FlatIndexedScatter", {}, {in, positions}, out);
  EXPECT_EQ(out.toVector<double>(), std::vector<double>({40, 10, 40}));
  call("FlatIndexedSumGather", {}, {in, positions, placed<int32_t>({4}, {0, 2, 2, 3})}, out);
  EXPECT_EQ(out.toVector<double>(), std::vector<double>({50, 0, 40}));
  call("FlatIndexedScatter", {}, {in, placed<int32_t>({3}, {3, 0, 0})}, out);
  EXPECT_TRUE(std::isnan(out.toVector<double>()[0]));
  EXPECT_REFUSED(call("FlatIndexedScatter", {}, {in, positions}, out.slice(0, 0, 2)), "output out",
                 "(3)");
}

}  // namespace
}  // namespace paddle
