#include "paddle/function/quantized/QuantizedMulOp.h"

#include <cfloat>
#include <cmath>

#include "paddle/function/Twins.h"
#include "paddle/math/base/Fail.h"
#include "paddle/math/base/LockFree.h"

namespace paddle {
namespace {

FunctionSchema makeSchema() {
  FunctionSchema schema;
  schema.help =
      "A product of 8-bit matrices, where a byte means scale x (byte - zero point). Batch "
      "dimensions broadcast as in NumPy.";
  for (const std::string name : {"a", "b", "c"}) {
    const std::string matrix(1, static_cast<char>(name[0] - 'a' + 'A'));
    schema.keys.push_back(
        {name + "ZeroPoint", KeyType::kInteger, "0", "the byte that means 0 in " + matrix});
    schema.keys.push_back(
        {name + "Scale", KeyType::kReal, "1", "one step of " + matrix + ", taken as float32"});
  }
  schema.inputs = {
      {"A", {VALUE_TYPE_BYTE}, "(..., M, K)"},
      {"B", {VALUE_TYPE_BYTE}, "(..., K, N)"},
      {"bias", {VALUE_TYPE_INT32}, "(N), added to each row of sums", ArgSchema::kOptional}};
  schema.outputs = {
      {"C", {VALUE_TYPE_BYTE, VALUE_TYPE_INT32}, "(..., M, N); as int32, the raw sums"}};
  schema.outputSpecs = [](const FuncConfig& /*config*/, const BufferArgs& inputs) {
    return std::vector<OutputSpec>{{VALUE_TYPE_BYTE, MulOp().productShape(inputs[0], inputs[1])}};
  };
  schema.cases = QuantizedMulOp::cases;
  return schema;
}

int32_t zeroPointOf(const FuncConfig& config, const char* key) {
  const int64_t value = config.find<int64_t>(key).value_or(0);
  if (value != static_cast<int32_t>(value))
    fail("the key {} is {}, but must fit 32 bits", key, value);
  return static_cast<int32_t>(value);
}

float scaleOf(const FuncConfig& config, const char* key) {
  const double value = config.find<double>(key).value_or(1);
  if (!(value >= FLT_TRUE_MIN && value <= FLT_MAX))
    fail("the key {} is {}, but must be positive, from {} to {}", key, value, FLT_TRUE_MIN,
         FLT_MAX);
  return static_cast<float>(value);
}

int64_t furthestByte(int64_t zeroPoint) {
  return std::max(std::abs(zeroPoint), std::abs(255 - zeroPoint));
}

}  // namespace

const FunctionSchema& QuantizedMulOp::schema() {
  return lasting([] { return makeSchema(); });
}

void QuantizedMulOp::configure(const FuncConfig& config) {
  const float multiplier =
      scaleOf(config, "aScale") * scaleOf(config, "bScale") / scaleOf(config, "cScale");
  if (multiplier < 0x1p-32F || multiplier >= 0x1p30F)
    fail("aScale x bScale / cScale is {}, but must be at least 2^-32 and below 2^30", multiplier);
  int exponent = 0;
  const auto fraction = static_cast<int32_t>(std::ldexp(std::frexp(multiplier, &exponent), 31));
  settings_ = {{},
               false,
               zeroPointOf(config, "aZeroPoint"),
               zeroPointOf(config, "bZeroPoint"),
               {fraction, -exponent, zeroPointOf(config, "cZeroPoint")}};
}

QuantizedProblem QuantizedMulOp::validate(const BufferArgs& inputs,
                                          const BufferArgs& outputs) const {
  const Array& c = outputs[0].array();
  const MulOp layout;
  schema().checkAssigned(outputs, {{c.valueType(), layout.productShape(inputs[0], inputs[1])}});
  if (outputs[0].isTransposed())
    fail("output C has the transposed flag; pass Array::transposed() instead");
  QuantizedProblem problem = settings_;
  problem.layout = layout.validate(
      inputs, argsOf({Array::view(c.data(), VALUE_TYPE_BYTE, c.shape(), c.strides())}));
  problem.raw = c.valueType() == VALUE_TYPE_INT32;
  const auto limit = static_cast<size_t>(
      INT32_MAX / (furthestByte(problem.aZeroPoint) * furthestByte(problem.bZeroPoint)));
  if (problem.layout.k() > limit) {
    fail(
        "K is {}, but with the zero points {} and {} a sum of more than {} terms could overflow 32 "
        "bits",
        problem.layout.k(), problem.aZeroPoint, problem.bZeroPoint, limit);
  }
  if (inputs.size() < 3) return problem;
  if (inputs[2].shape() != TensorShape{problem.layout.n()})
    fail("input bias is {}, but must have the shape ({})", inputs[2].toString(),
         problem.layout.n());
  problem.bias = inputs[2].data<int32_t>();
  problem.biasStride = inputs[2].array().strides()[0];
  return problem;
}

void addQuantizedMulOp(FunctionTable& table) {
  addTwins(table, "QuantizedMulOp", QuantizedMulOp());
}

}  // namespace paddle
