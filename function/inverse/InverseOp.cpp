#include "paddle/function/inverse/InverseOp.h"

#include "paddle/function/Twins.h"
#include "paddle/math/base/Fail.h"

namespace paddle {
namespace {

SmallMatrices matricesOf(const BufferArg& arg) {
  const Strides& strides = arg.array().strides();
  return {arg.data(), strides.end()[-2], strides.back()};
}

}  // namespace

InverseOp::InverseOp(bool inverts, bool determines) : inverts_(inverts), determines_(determines) {
  FunctionSchema schema = schemaOf<float, double>(
      fmt::format("The {} of each matrix in a batch, up to 3 x 3.", inverts && determines
                                                                        ? "inverse and determinant"
                                                                    : inverts ? "inverse"
                                                                              : "determinant"),
      fmt::format("A: (..., n, n) -> {}{}{}; 1 <= n <= 3", inverts ? "inverse: (..., n, n)" : "",
                  inverts && determines ? ", " : "", determines ? "det: (...)" : ""));
  if (inverts) schema.outputs[0].help += "; not finite for a singular matrix";
  schema.inputs[0].sample = [](const Array& a, Random& random, const NamedSizes& /*sizes*/) {
    a.copyFrom(dominantMatrices(a.valueType(), a.shape(), random));
  };
  schema.cases = [=] { return cases(inverts, determines); };
  schema.crossCheck.fault = [](const FuncConfig&, const BufferArgs& inputs,
                               const BufferArgs& outputs) {
    return faultInInverses(inputs, outputs);
  };
  schema_ = std::make_shared<FunctionSchema>(std::move(schema));
}

InverseProblem InverseOp::validate(const BufferArgs& inputs, const BufferArgs& outputs) const {
  const Array& input = inputs[0].array();
  const Array& last = outputs[outputs.size() - 1].array();
  InverseProblem problem{input.valueType(), static_cast<int>(input.shape().dims().back()),
                         matricesOf(inputs[0])};
  if (inverts_) problem.inverse = matricesOf(outputs[0]);
  if (determines_) problem.determinant = last.data();
  for (size_t dim = 0; dim + 2 < input.ndims(); ++dim) {
    appendLoop(problem.batch,
               {input.shape()[dim],
                {input.strides()[dim], outputs[0].array().strides()[dim], last.strides()[dim]}});
  }
  return problem;
}

size_t InverseOp::ops(const InverseProblem& problem) {
  constexpr std::array<size_t, 3> kEach = {1, 8, 42};
  return loopCount(problem.batch) * kEach.at(problem.side - 1);
}

void addInverseOps(FunctionTable& table) {
  addTwins(table, "BatchMatrixInverse", InverseOp(true, false));
  addTwins(table, "BatchMatrixDet", InverseOp(false, true));
  addTwins(table, "BatchMatrixInvDet", InverseOp(true, true));
}

}  // namespace paddle
