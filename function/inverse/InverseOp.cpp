#include "paddle/function/inverse/InverseOp.h"

#include "paddle/function/Twins.h"
#include "paddle/math/Fail.h"

namespace paddle {
namespace {

std::vector<OutputSpec> specsFor(const BufferArg& input, bool inverts, bool determines) {
  const std::vector<size_t>& dims = input.shape().dims();
  if (dims.size() < 2 || dims.back() != dims.end()[-2] || dims.back() < 1 || dims.back() > 3)
    fail("input A is {}, but must be (..., n, n) with n from 1 to 3", input.toString());
  std::vector<OutputSpec> specs;
  if (inverts) specs.push_back({input.valueType(), input.shape()});
  if (determines)
    specs.push_back({input.valueType(), TensorShape(std::vector(dims.begin(), dims.end() - 2))});
  return specs;
}

SmallMatrices matricesOf(const BufferArg& arg) {
  const Strides& strides = arg.array().strides();
  return {arg.data(), strides.end()[-2], strides.back()};
}

}  // namespace

InverseOp::InverseOp(bool inverts, bool determines) : inverts_(inverts), determines_(determines) {
  const std::vector<ValueType> types = {VALUE_TYPE_FLOAT, VALUE_TYPE_DOUBLE};
  FunctionSchema schema;
  schema.help = fmt::format("The {} of each matrix in a batch, up to 3 x 3.",
                            inverts && determines ? "inverse and determinant"
                            : inverts             ? "inverse"
                                                  : "determinant");
  schema.inputs = {{"A", types, "(..., n, n)"}};
  if (inverts)
    schema.outputs.push_back({"inverse", types, "(..., n, n); not finite for a singular matrix"});
  if (determines) schema.outputs.push_back({"det", types, "(...)"});
  schema.outputSpecs = [=](const FuncConfig& /*config*/, const BufferArgs& inputs) {
    return specsFor(inputs[0], inverts, determines);
  };
  schema.cases = [=] { return cases(inverts, determines); };
  schema.crossCheck.fault = [](const FuncConfig&, const BufferArgs& inputs,
                               const BufferArgs& outputs) {
    return faultInInverses(inputs, outputs);
  };
  schema_ = std::make_shared<FunctionSchema>(std::move(schema));
}

InverseProblem InverseOp::validate(const BufferArgs& inputs, const BufferArgs& outputs) const {
  schema_->checkAssigned(outputs, specsFor(inputs[0], inverts_, determines_));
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
