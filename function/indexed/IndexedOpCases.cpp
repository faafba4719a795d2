#include <fmt/format.h>

#include <algorithm>

#include "paddle/function/indexed/IndexedOp.h"

namespace paddle {

std::vector<Case> indexedCases(bool sums) {
  std::vector<Case> cases;
  // With `stray`, that many values on each side are out of range.
  const auto add = [&](ValueType type, size_t count, int stray, Layout layout) {
    const size_t outputs = sums ? count / 3 : count;
    const auto indices = [=](size_t size, size_t limit, bool sorted) {
      return [=](Random& random) {
        Array values =
            random.array(VALUE_TYPE_INT32, {size}, -stray, static_cast<double>(limit + stray));
        if (sorted) std::sort(values.data<int32_t>(), values.data<int32_t>() + size);
        return values;
      };
    };
    Case& item = cases.emplace_back();
    item.name = fmt::format("{}_{}_{}{}", valueTypeName(type), count, layoutName(layout),
                            stray > 0 ? "_stray" : "");
    item.inputs = {CaseArg::random(type, {100}, layout), {indices(count, 100, false), layout}};
    if (sums) item.inputs.push_back({indices(outputs + 1, count + 1, true), layout});
    item.outputs = {CaseArg::random(type, {outputs}, layout)};
  };
  for (const ValueType type : {VALUE_TYPE_FLOAT, VALUE_TYPE_DOUBLE}) {
    for (const size_t count : {0, 3, 771, 100000}) add(type, count, 0, Layout::kRowMajor);
    for (const Layout layout : {Layout::kStrided, Layout::kReversed}) add(type, 300, 0, layout);
    add(type, 300, 10, Layout::kRowMajor);
  }
  return cases;
}

}  // namespace paddle
