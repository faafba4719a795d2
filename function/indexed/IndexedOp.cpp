#include "paddle/function/indexed/IndexedOp.h"

#include "paddle/function/Twins.h"
#include "paddle/math/Fail.h"
#include "paddle/math/Parallel.h"

namespace paddle {
namespace {

std::vector<OutputSpec> specsFor(const FuncConfig& /*config*/, const BufferArgs& inputs) {
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i].shape().ndims() != 1)
      fail("input {} is {}, but must be a vector", i, inputs[i].toString());
  }
  if (inputs.size() == 2) return {{inputs[0].valueType(), inputs[1].shape()}};
  if (inputs[2].numElements() == 0)
    fail("input offsets is empty, but has one element more than the output");
  return {{inputs[0].valueType(), {inputs[2].numElements() - 1}}};
}

double longestSum(const FuncConfig& /*config*/, const BufferArgs& inputs,
                  const BufferArgs& /*outputs*/) {
  const std::vector<int> offsets = inputs[2].array().toVector<int>();
  double longest = 0;
  for (size_t i = 1; i < offsets.size(); ++i)
    longest = std::max(longest, 1.0 * offsets[i] - offsets[i - 1]);
  return std::min(longest, static_cast<double>(inputs[1].numElements()));
}

StridedVector vectorOf(const BufferArg& arg) {
  return {arg.data(), static_cast<int64_t>(arg.numElements()), arg.array().strides()[0]};
}

}  // namespace

IndexedOp::IndexedOp(bool sums) {
  const std::vector<ValueType> types = {VALUE_TYPE_FLOAT, VALUE_TYPE_DOUBLE};
  FunctionSchema schema;
  schema.help =
      sums ? "out[i] is the sum of in[positions[j]], for j from offsets[i] up to offsets[i + 1]."
           : "out[i] is in[positions[i]].";
  schema.inputs = {{"in", types, "a vector"}, {"positions", {VALUE_TYPE_INT32}, "a vector"}};
  if (sums)
    schema.inputs.push_back(
        {"offsets", {VALUE_TYPE_INT32}, "a vector, one longer than the output"});
  schema.outputs = {{"out", types, "a vector; NaN wherever an index is out of range"}};
  schema.outputSpecs = specsFor;
  schema.cases = [sums] { return cases(sums); };
  schema.crossCheck.sumsOfProducts = true;
  if (sums) schema.crossCheck.longestSum = longestSum;
  schema_ = std::make_shared<FunctionSchema>(std::move(schema));
}

IndexedProblem IndexedOp::validate(const BufferArgs& inputs, const BufferArgs& outputs) const {
  schema_->checkAssigned(outputs, specsFor({}, inputs));
  return {inputs[0].valueType(), vectorOf(inputs[0]), vectorOf(inputs[1]),
          inputs.size() > 2 ? vectorOf(inputs[2]) : StridedVector(), vectorOf(outputs[0])};
}

void IndexedOp::cpu(const IndexedProblem& problem, Workspace& /*workspace*/) {
  visitTypeAmong<float, double>(problem.type, [&](auto zero) {
    parallelRanges(problem.out.size, ops(problem), [&](size_t begin, size_t end) {
      for (size_t i = begin; i < end; ++i) problem.compute<decltype(zero)>(static_cast<int64_t>(i));
    });
  });
}

void addIndexedOps(FunctionTable& table) {
  addTwins(table, "FlatIndexedScatter", IndexedOp(false));
  addTwins(table, "FlatIndexedSumGather", IndexedOp(true));
}

}  // namespace paddle
