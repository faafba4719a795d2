#include "AcroTensor.hpp"
#include "paddle/testing/Support.h"

namespace acro {
namespace {

using paddle::refuses;

TEST(AcroTensor, IsRowMajorAndReshapes) {
  Tensor t(2, 3, 4);
  t.Set(2);
  t(1, 2, 3) = 5;
  t.Mult(3);
  EXPECT_EQ(t[23], 15);
  EXPECT_EQ(t.GetRawIndex({1, 1, 1}), 17);
  EXPECT_EQ(t.GetStride(0), 12);
  t.Reshape(6, 4);
  EXPECT_EQ(Tensor(t)(5, 3), 15);
  EXPECT_REFUSED(t.Reshape(5, 5), "24 elements");
  EXPECT_REFUSED(t.Init(2), "already");
  EXPECT_REFUSED(Tensor(10, 0), "positive");
  EXPECT_REFUSED(Tensor(65536, 65536), "limit");
}

TEST(AcroTensor, BorrowsAndRetargets) {
  double first[2] = {1, 2};
  double second[2] = {3, 4};
  Tensor t(2, first, first);
  EXPECT_TRUE(t.IsMappedToGPU() && !t.IsOnGPU());
  EXPECT_EQ(Tensor(2, first, second).GetCurrentData(), first);
  EXPECT_EQ(Tensor(2, first, second, true).GetCurrentData(), second);
  t.Retarget(second, second);
  EXPECT_EQ(t(1), 4);
  EXPECT_REFUSED(Tensor(2).Retarget(first), "owns");
  EXPECT_REFUSED(Tensor(2, nullptr, first), "host data");
  EXPECT_REFUSED(Tensor(2, first, nullptr, true), "device data");
}

TEST(AcroTensor, SlicesViewTheirParent) {
  const Tensor parent(Tensor::Ints(10, 2));
  SliceTensor slice(parent, 0, 0, 0, 0, 0, 0, 0, 1, 1);
  EXPECT_EQ(slice.GetData(), parent.GetData() + 6);
  slice.SliceInit(parent, 1);
  EXPECT_EQ(SliceTensor(slice, 1).GetData(), parent.GetData() + 768);
  EXPECT_REFUSED(slice.SliceInit(parent, 2), "out of range");
  EXPECT_REFUSED(SliceTensor(Tensor(3), 0), "no dimension");
  EXPECT_REFUSED(slice.Retarget(parent.GetData()), "slice");
}

TEST(AcroTensor, KeepsACopyOnEachSideOfTheGpu) {
  PADDLE_NEEDS_GPU();
  Tensor t(2, 2);
  SliceTensor row(t, 1);
  t.Set(1);
  row.MoveToGPU();
  EXPECT_TRUE(t.IsOnGPU());
  EXPECT_EQ(row.GetDeviceData(), t.GetDeviceData() + 2);
  row.Set(2);
  t.Mult(3);
  t.MoveToGPU();
  EXPECT_EQ(t[3], 1);
  t.MoveFromGPU();
  EXPECT_EQ(std::vector(t.GetData(), t.GetData() + 4), std::vector<double>({3, 3, 6, 6}));
  EXPECT_REFUSED(t.MapToGPU(), "already");
  row.UnmapFromGPU();
  t.UnmapFromGPU();
  EXPECT_REFUSED(t.UnmapFromGPU(), "not mapped");
}

TEST(AcroIndexMapping, InvertsWithAnUnusedIndex) {
  IndexMapping map(3, 4);
  std::copy_n(std::array{2, 0, 2, 0}.begin(), 4, map.GetMap().GetData());
  EXPECT_REFUSED(map.GetInvMap(), "ComputeInverse");
  map.ComputeInverse();
  const auto values = [](const IndexVector& v) {
    return std::vector(v.GetData(), v.GetData() + v.GetSize());
  };
  EXPECT_EQ(values(map.GetInvMap()), std::vector({1, 3, 0, 2}));
  EXPECT_EQ(values(map.GetInvMapOffsets()), std::vector({0, 2, 2, 4}));
  EXPECT_REFUSED(map.ComputeInverse(), "already");
}

}  // namespace
}  // namespace acro
