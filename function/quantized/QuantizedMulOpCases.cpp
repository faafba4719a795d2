#include <fmt/ranges.h>

#include <cmath>

#include "paddle/function/quantized/QuantizedMulOp.h"

namespace paddle {
namespace {

// A layer of a model: weights that are stored N x K, with a scale and a zero point for each column.
// The bits of `variant` choose the rest.
Case layerCase(size_t batch, size_t m, size_t n, size_t k, unsigned variant, Layout layout) {
  const auto has = [&](int bit) { return (variant >> bit & 1) != 0; };
  const auto bytes = [&](ValueType type, const TensorShape& shape) {
    return CaseArg{[=](Random& random) { return random.array(type, shape, -128, 256); }, layout};
  };
  const auto typeOf = [](bool isSigned) { return isSigned ? VALUE_TYPE_INT8 : VALUE_TYPE_BYTE; };
  const auto middleOf = [](bool isSigned) { return isSigned ? 0 : 128; };
  const bool symmetric = has(3);
  const bool aTrans = variant % 3 == 2;
  const bool bTrans = variant % 5 != 4;
  const ValueType out = has(4) ? VALUE_TYPE_INT32 : typeOf(has(2));
  std::vector<int64_t> zeroPoints(n, middleOf(has(1)));
  std::vector<double> scales(n);
  for (size_t j = 0; j < n; ++j) {
    zeroPoints[j] += symmetric ? 0 : static_cast<int64_t>(j * 7 % 23) - 11;
    scales[j] = 0.25 + 0.125 * static_cast<double>(j * 5 % 17);
  }
  Case item;
  item.name = fmt::format("layer{}_{}x{}x{}x{}_{}", variant, batch, m, n, k, layoutName(layout));
  item.config.set("aZeroPoint", middleOf(has(0)) - (symmetric ? 0 : 9))
      .set("bZeroPoint", zeroPoints)
      .set("bScale", scales)
      .set("cZeroPoint", middleOf(has(2)) + 3)
      .set("cScale", 170 * std::sqrt(k))
      .set("aTrans", aTrans)
      .set("bTrans", bTrans);
  item.inputs = {bytes(typeOf(has(0)), {batch, aTrans ? k : m, aTrans ? m : k}),
                 bytes(typeOf(has(1)), {bTrans ? n : k, bTrans ? k : n}),
                 CaseArg::random(VALUE_TYPE_INT32, {n})};
  item.outputs = {bytes(out, {batch, m, n})};
  return item;
}

}  // namespace

std::vector<Case> QuantizedMulOp::cases() {
  std::vector<Case> cases;
  const auto add = [&](const TensorShape& a, const TensorShape& b, Layout layout) {
    const auto uniform = [=](ValueType type, const TensorShape& shape, double low, double high) {
      return CaseArg{[=](Random& random) { return random.array(type, shape, low, high); }, layout};
    };
    const TensorShape c =
        MulOp().productShape(BufferArg(VALUE_TYPE_BYTE, a), BufferArg(VALUE_TYPE_BYTE, b));
    for (const ValueType type : {VALUE_TYPE_BYTE, VALUE_TYPE_INT32}) {
      Case& item = cases.emplace_back();
      item.name = fmt::format("{}_by_{}_{}_{}", fmt::join(a.dims(), "x"), fmt::join(b.dims(), "x"),
                              layoutName(layout), valueTypeName(type));
      // With this scale few results saturate.
      item.config.set("aZeroPoint", 120)
          .set("bZeroPoint", 131)
          .set("cZeroPoint", 128)
          .set("cScale", 170 * std::sqrt(a.dims().back() + 1));
      item.inputs = {uniform(VALUE_TYPE_BYTE, a, 0, 256), uniform(VALUE_TYPE_BYTE, b, 0, 256)};
      if (cases.size() % 3 != 0 && b.ndims() > 1)
        item.inputs.push_back(uniform(VALUE_TYPE_INT32, {b.dims().back()}, -6000, 6000));
      item.outputs = {uniform(type, c, 0, 256)};
    }
  };
  for (const auto& [m, n, k] : std::vector<std::array<size_t, 3>>{{1, 1, 1},
                                                                  {0, 3, 4},
                                                                  {3, 0, 4},
                                                                  {3, 4, 0},
                                                                  {7, 3, 5},
                                                                  {1, 130, 33},
                                                                  {199, 1, 18},
                                                                  {17, 19, 1031},
                                                                  {200, 132, 144}}) {
    add({m, k}, {k, n}, Layout::kRowMajor);
  }
  for (const Layout layout : {Layout::kRowMajor, Layout::kColumnMajor, Layout::kPadded,
                              Layout::kStrided, Layout::kReversed, Layout::kUnaligned})
    add({3, 20, 48}, {3, 48, 68}, layout);
  add({2, 1, 5, 9}, {3, 9, 7}, Layout::kRowMajor);
  add({0, 5, 9}, {9, 7}, Layout::kRowMajor);
  add({66000, 1, 2}, {66000, 2, 1}, Layout::kRowMajor);
  add({70, 1, 9}, {9, 7}, Layout::kPadded);
  add({6, 5, 9}, {9, 7}, Layout::kRowMajor);
  add({9}, {4, 9, 7}, Layout::kRowMajor);
  add({5, 9}, {9}, Layout::kRowMajor);
  for (unsigned variant = 0; variant < 32; ++variant) {
    // The GPU reads signed factors of these sizes where they lie.
    cases.push_back(layerCase(2, 16, 80, 144, variant, Layout::kRowMajor));
    cases.push_back(
        layerCase(3, 7, 67, 37, variant, variant % 2 == 0 ? Layout::kPadded : Layout::kReversed));
  }
  return cases;
}

}  // namespace paddle
