#include "RowDot.h"

using namespace paddle;  // NOLINT(google-build-using-namespace)

const FunctionSchema* RowDot::schema() const {
  constexpr ValueType kFloat = VALUE_TYPE_FLOAT;
  // Never destroyed, so that another thread may still call the function while the program exits.
  static const FunctionSchema& instance = *new FunctionSchema{
      "The dot product of each pair of rows.",
      /*keys=*/{},
      {{"a", {kFloat}, "(m, n)"}, {"b", {kFloat}, "(m, n)"}},
      {{"out", {kFloat}, "(m)"}},
      /*outputSpecs=*/nullptr,
      /*cases=*/[] {
        std::vector<Case> cases;
        for (const size_t n : {0, 1, 33, 1000}) {
          const CaseArg matrix = CaseArg::random(kFloat, {70, n});
          cases.push_back(
              {"n" + std::to_string(n), {}, {matrix, matrix}, {CaseArg::random(kFloat, {70})}});
        }
        return cases;
      }};
  return &instance;
}

void RowDot::check(const BufferArgs& inputs, const BufferArgs& outputs) {
  const TensorShape& shape = inputs[0].shape();
  if (shape.ndims() != 2 || inputs[1].shape() != shape ||
      outputs[0].shape() != TensorShape{shape[0]})
    throw Exception("needs (m, n), (m, n) and (m), but got " + inputs.toString() +
                    outputs.toString());
  for (const BufferArg* arg : {&inputs[0], &inputs[1], &outputs[0]}) {
    if (!arg->array().isContiguous() || arg->getArgType() == ADD_TO)
      throw Exception("takes no strides and no ADD_TO");
  }
}

template <class Sum>
class RowDotOnHost : public RowDot {
  void calc(const BufferArgs& inputs, const BufferArgs& outputs) override {
    const size_t n = inputs[0].shape()[1];
    for (size_t row = 0; row < outputs[0].numElements(); ++row) {
      Sum sum = 0;
      for (size_t at = row * n; at < row * n + n; ++at)
        sum += Sum(inputs[0].data<float>()[at]) * inputs[1].data<float>()[at];
      outputs[0].data<float>()[row] = sum;
    }
  }
};

REGISTER_FUNC("RowDot-CPU", RowDotOnHost<float>);
// Optional. It gives the CPU a twin on a machine without a GPU.
REGISTER_FUNC("RowDot-REF", RowDotOnHost<double>);
