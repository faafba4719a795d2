#include <fmt/ranges.h>

#include "paddle/function/inverse/InverseOp.h"

namespace paddle {

Array dominantMatrices(ValueType type, const TensorShape& shape, Random& random) {
  const Array matrices = random.array(VALUE_TYPE_DOUBLE, shape);
  const size_t side = shape.dims().back();
  for (size_t i = 0; i < matrices.size(); ++i)
    matrices.data<double>()[i] += (i / side + 1) % side == i % side ? 4 : 0;
  return matrices.convert(type);
}

std::vector<Case> InverseOp::cases(bool inverts, bool determines) {
  std::vector<Case> cases;
  const auto add = [&](ValueType type, std::vector<size_t> dims, size_t side, Layout layout) {
    const TensorShape batch(dims);
    dims.insert(dims.end(), 2, side);
    const TensorShape shape(dims);
    Case& item = cases.emplace_back();
    item.name =
        fmt::format("{}_{}_{}", valueTypeName(type), fmt::join(dims, "x"), layoutName(layout));
    item.inputs = {{[=](Random& random) { return dominantMatrices(type, shape, random); }, layout}};
    if (inverts) item.outputs.push_back(CaseArg::random(type, shape, layout));
    if (determines) item.outputs.push_back(CaseArg::random(type, batch, layout));
  };
  for (const ValueType type : {VALUE_TYPE_FLOAT, VALUE_TYPE_DOUBLE}) {
    for (const size_t side : {1, 2, 3}) {
      for (const std::vector<size_t>& batch :
           std::vector<std::vector<size_t>>{{}, {0}, {257}, {70, 100}})
        add(type, batch, side, Layout::kRowMajor);
      for (const Layout layout : {Layout::kColumnMajor, Layout::kStrided, Layout::kReversed})
        add(type, {3, 5}, side, layout);
    }
  }
  return cases;
}

}  // namespace paddle
