#include <fmt/ranges.h>

#include <cmath>

#include "paddle/function/quantized/QuantizedMulOp.h"

namespace paddle {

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
  return cases;
}

}  // namespace paddle
