#include "paddle/function/circuit/Angle.h"

#include <algorithm>
#include <utility>

#include "paddle/function/circuit/AngleEvaluation.h"
#include "paddle/math/base/Fail.h"

namespace paddle {

Angle Angle::parameter(int index) {
  Angle angle;
  angle.ops_ = {{AngleOp::kParameter, index}};
  return angle;
}

double Angle::evaluate(const std::vector<double>& parameters) const {
  return evaluateAngle(*this, [&](size_t index) {
    if (index >= parameters.size())
      fail("an angle uses parameter {}, but {} values are given", index, parameters.size());
    return parameters[index];
  });
}

void Angle::append(const Angle& operand) {
  if (operand.isNumber()) ops_.push_back({AngleOp::kNumber, 0, operand.number_});
  ops_.insert(ops_.end(), operand.ops_.begin(), operand.ops_.end());
}

Angle Angle::apply(AngleOp::Kind kind, Angle x, const Angle& y) {
  if (kind == AngleOp::kDivide && y.isNumber() && y.number_ == 0) fail("division by zero");
  if (x.isNumber() && y.isNumber()) {
    const double value = applyAngleOp(kind, x.number_, y.number_);
    if (!std::isfinite(value)) fail("the expression gives {}, not a finite number", value);
    return value;
  }
  // A long sum grows in place.
  Angle result;
  result.depth_ = x.depth_;
  result.ops_ = std::move(x.ops_);
  if (result.ops_.empty()) result.append(x.number_);
  if (kind >= AngleOp::kAdd) {
    result.append(y);
    result.depth_ = std::max(result.depth_, y.depth_ + 1);
  }
  result.ops_.push_back({kind});
  if (result.ops_.size() > kMaxOps || result.depth_ > kMaxAngleDepth) {
    fail("an expression in parameters may have at most {} operations, nested {} deep", kMaxOps,
         kMaxAngleDepth);
  }
  return result;
}

}  // namespace paddle
