#include <fmt/format.h>

#include "paddle/function/random/RandomOp.h"

namespace paddle {

std::vector<Case> RandomOp::cases() {
  std::vector<Case> cases;
  const auto add = [&](const std::string& name, const std::string& distribution, ValueType type,
                       FuncConfig config, const TensorShape& shape = {9, 1031},
                       Layout layout = Layout::kRowMajor) {
    config.set("distribution", distribution).set("seed", 0x123456789abcdef + cases.size());
    // Only normal numbers are rounded differently.
    cases.push_back({fmt::format("{}_{}_{}", distribution, name, valueTypeName(type)),
                     config,
                     {},
                     {CaseArg::random(type, shape, layout)},
                     distribution == "normal" ? Tolerance::of(type, 8) : Tolerance::exact()});
  };
  const auto range = [](auto low, auto high) {
    return FuncConfig().set("low", low).set("high", high);
  };
  for (const ValueType type : kValueTypes) {
    if (isIntegerType(type)) {
      add("coin", "integers", type, range(0, 2));
      if (type != VALUE_TYPE_BOOL) add("die", "integers", type, range(1, 7).set("offset", 1));
      continue;
    }
    add("plain", "uniform", type, {});
    add("range", "uniform", type, range(-0.3, 77.7).set("offset", 3));
    add("plain", "normal", type, {});
    // The block's number passes 2^32.
    add("far", "normal", type, FuncConfig().set("offset", (int64_t{1} << 34) - 4001));
  }
  add("words", "integers", VALUE_TYPE_INT32, range(INT32_MIN, int64_t{1} << 31));
  add("wide", "integers", VALUE_TYPE_INT64, range(-5, int64_t{3} << 61));
  add("top", "integers", VALUE_TYPE_UINT64, range(uint64_t{3} << 62, UINT64_MAX));
  add("all", "integers", VALUE_TYPE_INT64, range(INT64_MIN, uint64_t{1} << 63));
  for (const Layout layout : {Layout::kColumnMajor, Layout::kPadded, Layout::kStrided,
                              Layout::kReversed, Layout::kUnaligned}) {
    add(layoutName(layout), "uniform", VALUE_TYPE_COMPLEX64, {}, {3, 50, 41}, layout);
  }
  add("empty", "normal", VALUE_TYPE_FLOAT, {}, {0, 3});
  add("scalar", "uniform", VALUE_TYPE_DOUBLE, FuncConfig().set("offset", 5), TensorShape::scalar());
  for (const bool onHost : {false, true}) {
    add(onHost ? "hostOffset" : "deviceOffset", "uniform", VALUE_TYPE_FLOAT, {});
    cases.back().inputs = {CaseArg::random(VALUE_TYPE_INT64, TensorShape::scalar())};
    cases.back().inputs[0].onHost = onHost;
  }
  return cases;
}

}  // namespace paddle
