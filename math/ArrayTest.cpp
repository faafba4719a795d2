#include "paddle/math/Array.h"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "paddle/math/ConvertNumbers.h"
#include "paddle/math/Overlap.h"
#include "paddle/testing/Support.h"

namespace paddle {
namespace {

using Ints = std::vector<int>;

Array counting(const TensorShape& shape) {
  Ints values(shape.getElements());
  std::iota(values.begin(), values.end(), 0);
  return Array::of(shape, values);
}

// Each element's distance in bytes from `base`, in row-major order.
std::vector<ptrdiff_t> byteOffsets(const Array& view, const Array& base) {
  std::vector<ptrdiff_t> offsets;
  for (size_t flat = 0; flat < view.size(); ++flat) {
    ptrdiff_t elements = 0;
    size_t rest = flat;
    for (size_t dim = view.ndims(); dim-- > 0; rest /= view.shape()[dim]) {
      elements += static_cast<ptrdiff_t>(rest % view.shape()[dim]) * view.strides()[dim];
    }
    offsets.push_back(static_cast<char*>(view.data()) - static_cast<char*>(base.data()) +
                      elements * sizeOfValuType(view.valueType()));
  }
  return offsets;
}

// A view of `shape` into a cube, with its dimensions in any order, direction and step.
Array randomView(const Array& cube, const TensorShape& shape, Random& random) {
  std::vector<size_t> order = {0, 1, 2};
  for (size_t turns = random.below(6); turns > 0; --turns)
    std::next_permutation(order.begin(), order.end());
  Array view = cube.permute(order);
  for (size_t dim = 0; dim < 3; ++dim) {
    const auto step = static_cast<int64_t>(1 + random.below(2));
    const size_t span = (shape[dim] - 1) * step + 1;
    const size_t begin = random.below(view.shape()[dim] - span + 1);
    view = view.slice(dim, begin, begin + span, random.below(3) == 0 ? -step : step);
  }
  return view;
}

TEST(TensorShape, FollowsPaddle) {
  EXPECT_EQ(TensorShape().getElements(), 0U);
  EXPECT_EQ(TensorShape::scalar().getElements(), 1U);
  EXPECT_NE(TensorShape(), TensorShape::scalar());
  EXPECT_EQ(TensorShape(3), TensorShape({1, 1, 1}));
  TensorShape shape{8, 10};
  shape.setDim(1, 3);
  EXPECT_EQ(shape.getElements(), 24U);
  shape.reshape({2, 3, 5});
  EXPECT_EQ(shape.toString(), "(2, 3, 5)");
  EXPECT_REFUSED(shape[3], "(2, 3, 5)", "dimension 3");
  EXPECT_REFUSED(TensorShape({size_t{1} << 40, 0, size_t{1} << 40}), "too large");
}

TEST(Float16, RoundsToNearestEven) {
  EXPECT_EQ(float16(1.0).bits, 0x3c00);
  EXPECT_EQ(float16(-2.5).bits, 0xc100);
  EXPECT_EQ(float16(2049.0).bits, float16(2048.0).bits);
  EXPECT_EQ(float16(2051.0).bits, float16(2052.0).bits);
  EXPECT_EQ(float16(65519.0).bits, 0x7bff);
  EXPECT_EQ(float16(65520.0).bits, 0x7c00);
  EXPECT_EQ(float16(0x1p-24).bits, 1);
  EXPECT_EQ(float16(0x1p-25).bits, 0);
  for (int bits = 0; bits <= UINT16_MAX; ++bits) {
    float16 half;
    half.bits = bits;
    ASSERT_EQ(std::isnan(half), (bits & 0x7fff) > 0x7c00);
    ASSERT_TRUE(std::isnan(half) || float16(static_cast<double>(half)).bits == bits) << bits;
  }
}

TEST(Bfloat16, RoundsOnceToNearestEven) {
  EXPECT_EQ(bfloat16(1.0).bits, 0x3f80);
  EXPECT_EQ(bfloat16(-2.5).bits, 0xc020);
  EXPECT_EQ(bfloat16(-0.0).bits, 0x8000);
  EXPECT_EQ(bfloat16(1e300).bits, 0x7f80);
  EXPECT_EQ(bfloat16(-1e-300).bits, 0x8000);
  EXPECT_TRUE(std::isnan(bfloat16(std::nan("1"))));
  // Between every two neighbours, from 0 to infinity. Rounding to float first would take the
  // doubles next to the tie for the tie itself.
  for (int bits = 0; bits < 0x7f80; ++bits) {
    const auto valueOf = [](int at) {
      return at < 128 ? std::ldexp(at, -133) : std::ldexp(128 + at % 128, at / 128 - 134);
    };
    const double tie = (valueOf(bits) + valueOf(bits + 1)) / 2;
    ASSERT_EQ(bfloat16(valueOf(bits)).bits, bits);
    ASSERT_EQ(static_cast<float>(bfloat16(valueOf(bits))), valueOf(bits));
    ASSERT_EQ(bfloat16(tie).bits, bits + bits % 2);
    ASSERT_EQ(bfloat16(std::nextafter(tie, 0.0)).bits, bits);
    ASSERT_EQ(bfloat16(-std::nextafter(tie, 1e300)).bits, 0x8000 + bits + 1);
  }
}

TEST(Bfloat16, ConvertsManyAsItConvertsOne) {
  std::vector<float> floats;
  for (uint32_t upper = 0; upper <= UINT16_MAX; ++upper) {
    for (const uint32_t lower : {0, 0x7fff, 0x8000, 0x8001, 0xffff}) {
      const uint32_t bits = upper << 16 | lower;
      std::memcpy(&floats.emplace_back(), &bits, sizeof(bits));
    }
  }
  std::vector<bfloat16> halves(floats.size());
  std::vector<float> back(floats.size());
  convertNumbers(halves.data(), floats.data(), floats.size());
  convertNumbers(back.data(), halves.data(), halves.size());
  for (size_t i = 0; i < floats.size(); ++i)
    ASSERT_TRUE(std::isnan(floats[i]) ? std::isnan(back[i]) : back[i] == bfloat16(floats[i])) << i;
}

TEST(Random, KeepsIntegersWithinTheirType) {
  const auto range = [](ValueType type, double low, double high) {
    const auto values =
        Random(1).array(type, {9999}, low, high).convert(VALUE_TYPE_DOUBLE).toVector<double>();
    const auto [least, most] = std::minmax_element(values.begin(), values.end());
    const auto atMost = std::count(values.begin(), values.end(), *most);
    // The largest value takes no more than its share.
    EXPECT_LT(atMost, 1.5 * 9999 / (*most - *least + 1));
    return std::pair<int, int>(*least, *most);
  };
  EXPECT_EQ(range(VALUE_TYPE_BOOL, -100, 100), std::pair(0, 1));
  EXPECT_EQ(range(VALUE_TYPE_INT8, -1000, 1000), std::pair(-128, 127));
  EXPECT_EQ(range(VALUE_TYPE_INT16, 32760, 1e9), std::pair(32760, 32767));
  EXPECT_EQ(range(VALUE_TYPE_BYTE, -9, -2), std::pair(0, 0));
}

TEST(Float16, ConvertsManyAsItConvertsOne) {
  std::vector<float16> halves(0x7c00 + 3);
  for (size_t i = 0; i < halves.size(); ++i)
    halves[i].bits = (i % 0x7c01) | (i % 3 == 0 ? 0x8000 : 0);
  std::vector<float> floats(halves.size());
  convertNumbers(floats.data(), halves.data(), halves.size());
  for (size_t i = 0; i < halves.size(); ++i) {
    ASSERT_EQ(floats[i], static_cast<float>(halves[i])) << i;
    // A tie between two neighbours.
    if (i + 1 < halves.size())
      floats[i] = std::copysign((std::abs(floats[i]) + std::abs(halves[i + 1])) / 2, floats[i]);
  }
  convertNumbers(halves.data(), floats.data(), floats.size());
  for (size_t i = 0; i < halves.size(); ++i)
    ASSERT_EQ(halves[i].bits, float16(floats[i]).bits) << i;
}

TEST(Array, ViewsShareAndKeepTheMemory) {
  const Array view = counting({2, 3}).transposed().slice(0, 0, 3, -2);
  EXPECT_EQ(view.toVector<int>(), Ints({2, 5, 0, 3}));
  const Array base = counting({2, 3, 2});
  EXPECT_EQ(base.permute({2, 0, 1}).toVector<int>(), Ints({0, 2, 4, 6, 8, 10, 1, 3, 5, 7, 9, 11}));
  base.reshape({12}).slice(0, 11, 12).data<int>()[0] = -1;
  EXPECT_EQ(base.toVector<int>().back(), -1);
  EXPECT_EQ(reinterpret_cast<uintptr_t>(base.data()) % 64, 0U);
}

TEST(Array, TransposesEveryTypeAcrossTheEdgesOfTiles) {
  Random random(testSeed());
  for (const ValueType type : kValueTypes) {
    for (const int64_t step : {1, -1, 2, -2}) {
      const Array source = random.array(type, {150, 2, 134}, 0, 100);
      const Array from = source.slice(2, 0, 134, step).permute({2, 1, 0});
      const Array to(type, from.shape());
      to.copyFrom(from);
      const size_t bytes = sizeOfValuType(type);
      size_t at = 0;
      for (const ptrdiff_t offset : byteOffsets(from, source)) {
        ASSERT_EQ(std::memcmp(static_cast<char*>(to.data()) + bytes * at++,
                              static_cast<char*>(source.data()) + offset, bytes),
                  0)
            << from.toString() << " at " << at - 1;
      }
    }
  }
}

TEST(Array, BroadcastsASourceButNotADestination) {
  const int seven = 7;
  const Array repeated = Array::view(&seven, {2, 2}, {0, 0});
  EXPECT_EQ(repeated.toVector<int>(), Ints({7, 7, 7, 7}));
  EXPECT_REFUSED(repeated.copyFrom(counting({2, 2})), "overlap each other");
}

TEST(Array, RefusesMistakes) {
  const Array array = counting({2, 3});
  EXPECT_REFUSED(array.data<float>(), "int32 (2, 3)", "float32");
  EXPECT_REFUSED(array.copyFrom(counting({3, 2})), "(3, 2)", "(2, 3)");
  EXPECT_REFUSED(array.transposed().reshape({6}), "not contiguous");
  EXPECT_REFUSED(array.permute({0, 0}), "(0, 0)");
  EXPECT_REFUSED(array.slice(1, 2, 4), "[2, 4)");
  EXPECT_REFUSED(Array::view(array.data<int>(), {2, 3}, {1}), "2 strides");
  EXPECT_REFUSED(Array(VALUE_TYPE_COMPLEX64, {1}).convert(VALUE_TYPE_FLOAT), "lose");
  EXPECT_REFUSED(Array(VALUE_TYPE_DOUBLE, {size_t{1} << 57}), "out of memory",
                 "1152921504606846976");
  EXPECT_REFUSED(Array(VALUE_TYPE_DOUBLE, {size_t{1} << 62}), "out of memory");
}

TEST(Overlap, AgreesWithListingEveryElement) {
  Random random(testSeed());
  const Array cube(VALUE_TYPE_FLOAT, {7, 8, 9});
  int overlapping = 0;
  for (int round = 0; round < 2000; ++round) {
    const Array a = randomView(cube, {3, 4, 2}, random);
    const Array b = randomView(cube, {4, 2, 3}, random);
    const std::vector<ptrdiff_t> inA = byteOffsets(a, cube);
    const std::vector<ptrdiff_t> inB = byteOffsets(b, cube);
    const bool expected =
        std::find_first_of(inA.begin(), inA.end(), inB.begin(), inB.end()) != inA.end();
    ASSERT_EQ(overlaps(a, b), expected) << "round " << round;
    ASSERT_FALSE(overlapsItself(a));
    overlapping += expected ? 1 : 0;
  }
  EXPECT_GT(overlapping, 100);
  EXPECT_LT(overlapping, 1900);
}

TEST(Overlap, SeesHalfAnElement) {
  std::vector<float> parts(5);
  const Array one = Array::view(parts.data(), VALUE_TYPE_COMPLEX64, {1});
  EXPECT_TRUE(overlaps(one, Array::view(&parts[1], {1})));
  EXPECT_FALSE(overlaps(one, Array::view(&parts[2], {1})));
}

class ArrayCopy : public BackendTest {};
INSTANTIATE_FOR(ArrayCopy, "CPU", "GPU");

TEST_P(ArrayCopy, MovesAnyViewInAnyDirectionAndNothingElse) {
  Random random(testSeed());
  for (size_t round = 0; round < 192; ++round) {
    const ValueType type = kValueTypes[round % kValueTypes.size()];
    const size_t direction = round / kValueTypes.size() % 3;
    const TensorShape shape{1 + random.below(4), 1 + random.below(4), 1 + random.below(4)};
    const Array source = random.array(type, {7, 8, 9}, 0, 100);
    const Array expected = random.array(type, {7, 8, 9}, 0, 100);
    const Array fromCube = source.to(direction == 0 ? Place::cpu() : place());
    const Array toCube = expected.to(direction == 1 ? Place::cpu() : place());
    const Array from = randomView(fromCube, shape, random);
    const Array to = randomView(toCube, shape, random);
    const std::vector<ptrdiff_t> fromOffsets = byteOffsets(from, fromCube);
    const std::vector<ptrdiff_t> toOffsets = byteOffsets(to, toCube);
    for (size_t i = 0; i < to.size(); ++i) {
      std::memcpy(static_cast<char*>(expected.data()) + toOffsets[i],
                  static_cast<char*>(source.data()) + fromOffsets[i], sizeOfValuType(type));
    }
    to.copyFrom(from, HPPL_STREAM_1);
    hl_stream_synchronize(HPPL_STREAM_1);
    TensorCheckEqual(expected, toCube);
  }
}

TEST_P(ArrayCopy, TransposesALargeMatrix) {
  const Ints values = counting({301, 1003}).to(place()).transposed().toVector<int>();
  for (int at = 0; at < 301 * 1003; ++at) ASSERT_EQ(values[at], at % 301 * 1003 + at / 301);
}

TEST_P(ArrayCopy, KeepsALeadingDimension) {
  const Array wide = counting({3, 4}).to(place());
  wide.slice(1, 1, 3).copyFrom(counting({3, 5}).slice(1, 3, 5));
  EXPECT_EQ(wide.toVector<int>(), Ints({0, 3, 4, 3, 4, 8, 9, 7, 8, 13, 14, 11}));
}

TEST_P(ArrayCopy, SeesTheOldValuesOfAnOverlappingSource) {
  const Array square = counting({2, 2}).to(place());
  square.copyFrom(square.transposed());
  EXPECT_EQ(square.toVector<int>(), Ints({0, 2, 1, 3}));
}

TEST_P(ArrayCopy, UsesPinnedMemory) {
  Ints mine = {4, 5, 6};
  const PinnedRange pinned(mine.data(), mine.size() * sizeof(int));
  const Array middle(VALUE_TYPE_INT32, {3}, place());
  const Array back = Array::pinned(VALUE_TYPE_INT32, {3});
  middle.copyFrom(Array::view(mine.data(), {3}), HPPL_THREAD_STREAM_2);
  back.copyFrom(middle, HPPL_THREAD_STREAM_2);
  hl_stream_synchronize(HPPL_THREAD_STREAM_2);
  EXPECT_EQ(back.toVector<int>(), mine);
  EXPECT_EQ(Place::of(back.data()), Place::cpu());
  EXPECT_EQ(Place::of(mine.data()), Place::cpu());
  EXPECT_EQ(Place::of(middle.data()), place());
}

}  // namespace
}  // namespace paddle
