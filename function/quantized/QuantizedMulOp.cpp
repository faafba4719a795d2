#include "paddle/function/quantized/QuantizedMulOp.h"

#include <cfloat>
#include <cmath>
#include <cstring>

#include "paddle/function/Twins.h"
#include "paddle/math/base/Fail.h"
#include "paddle/math/base/LockFree.h"

namespace paddle {
namespace {

FunctionSchema makeSchema() {
  const std::vector<ValueType> bytes = {VALUE_TYPE_BYTE, VALUE_TYPE_INT8};
  FunctionSchema schema;
  schema.help =
      "A product of 8-bit matrices, where a byte means scale x (byte - zero point). Batch "
      "dimensions broadcast as in NumPy.";
  schema.keys = {{"aZeroPoint", KeyType::kInteger, "0", "the byte that means 0 in A"},
                 {"aScale", KeyType::kReal, "1", "one step of A, taken as float32"},
                 {"bZeroPoint", KeyType::kIntegerList, "0",
                  "the byte that means 0 in B, or one for each column"},
                 {"bScale", KeyType::kRealList, "1",
                  "one step of B, taken as float32, or a list with one for each column"},
                 {"cZeroPoint", KeyType::kInteger, "0", "the byte that means 0 in C"},
                 {"cScale", KeyType::kReal, "1", "one step of C, taken as float32"},
                 {"aTrans", KeyType::kBool, "false", "A is stored K x M"},
                 {"bTrans", KeyType::kBool, "false", "B is stored N x K"}};
  schema.inputs = {
      {"A", bytes, "(..., M, K)"},
      {"B", bytes, "(..., K, N)"},
      {"bias", {VALUE_TYPE_INT32}, "(N), added to each row of sums", ArgSchema::kOptional}};
  schema.outputs = {{"C",
                     {VALUE_TYPE_BYTE, VALUE_TYPE_INT8, VALUE_TYPE_INT32},
                     "(..., M, N), by default in A's type; as int32, the raw sums"}};
  schema.outputSpecs = [](const FuncConfig& config, const BufferArgs& inputs) {
    MulOp layout;
    layout.configure(config);
    return std::vector<OutputSpec>{
        {inputs[0].valueType(), layout.productShape(inputs[0], inputs[1])}};
  };
  schema.cases = QuantizedMulOp::cases;
  return schema;
}

int32_t checkedZeroPoint(const char* key, int64_t value) {
  if (value != static_cast<int32_t>(value))
    fail("the key {} has {}, but a zero point must fit 32 bits", key, value);
  return static_cast<int32_t>(value);
}

float checkedScale(const char* key, double value) {
  if (!(value >= FLT_TRUE_MIN && value <= FLT_MAX)) {
    fail("the key {} has {}, but a scale must be positive, from {} to {}", key, value, FLT_TRUE_MIN,
         FLT_MAX);
  }
  return static_cast<float>(value);
}

int32_t zeroPointOf(const FuncConfig& config, const char* key) {
  return checkedZeroPoint(key, config.find<int64_t>(key).value_or(0));
}

float scaleOf(const FuncConfig& config, const char* key) {
  return checkedScale(key, config.find<double>(key).value_or(1));
}

template <class T>
std::vector<T> listOf(const FuncConfig& config, const char* key, T fallback) {
  std::vector<T> list = config.find<std::vector<T>>(key).value_or(std::vector{fallback});
  if (list.empty())
    fail("the key {} must be a number, or a list with one for each column, but is an empty list",
         key);
  return list;
}

QuantizedColumns columnsOf(const FuncConfig& config) {
  const std::vector<int64_t> zeroPoints = listOf<int64_t>(config, "bZeroPoint", 0);
  const std::vector<double> scales = listOf<double>(config, "bScale", 1);
  if (zeroPoints.size() > 1 && scales.size() > 1 && zeroPoints.size() != scales.size())
    fail("the key bZeroPoint has {} values, but bScale has {}", zeroPoints.size(), scales.size());
  const float aScale = scaleOf(config, "aScale");
  const float cScale = scaleOf(config, "cScale");
  QuantizedColumns columns{{}, INT32_MAX, INT32_MIN};
  for (size_t j = 0; j < std::max(zeroPoints.size(), scales.size()); ++j) {
    const float multiplier = aScale * checkedScale("bScale", scales[j % scales.size()]) / cScale;
    if (multiplier < 0x1p-32F || multiplier >= 0x1p30F) {
      fail("aScale x bScale / cScale is {}{}, but must be at least 2^-32 and below 2^30",
           multiplier, scales.size() > 1 ? fmt::format(" in column {}", j) : "");
    }
    int exponent = 0;
    const auto fraction = static_cast<int32_t>(std::ldexp(std::frexp(multiplier, &exponent), 31));
    const int32_t zeroPoint = checkedZeroPoint("bZeroPoint", zeroPoints[j % zeroPoints.size()]);
    columns.each.push_back({zeroPoint, fraction, -exponent});
    columns.leastZeroPoint = std::min(columns.leastZeroPoint, zeroPoint);
    columns.mostZeroPoint = std::max(columns.mostZeroPoint, zeroPoint);
  }
  return columns;
}

bool isSame(const QuantizedColumns& first, const QuantizedColumns& second) {
  return first.each.size() == second.each.size() &&
         std::memcmp(first.each.data(), second.each.data(),
                     first.each.size() * sizeof(QuantizedColumn)) == 0;
}

void checkLengthOfSums(const QuantizedProblem& problem) {
  const auto furthestByte = [&](MulSlot slot, int64_t zeroPoint) {
    const int64_t least = problem.middleOf(slot) - 128;
    return std::max(std::abs(least - zeroPoint), std::abs(least + 255 - zeroPoint));
  };
  const QuantizedColumns& columns = *problem.columns;
  const int32_t bZeroPoint =
      furthestByte(kSlotB, columns.leastZeroPoint) > furthestByte(kSlotB, columns.mostZeroPoint)
          ? columns.leastZeroPoint
          : columns.mostZeroPoint;
  const auto limit = static_cast<size_t>(
      INT32_MAX / (furthestByte(kSlotA, problem.aZeroPoint) * furthestByte(kSlotB, bZeroPoint)));
  if (problem.layout.k() > limit) {
    fail(
        "K is {}, but with the zero points {} and {} a sum of more than {} terms could overflow 32 "
        "bits",
        problem.layout.k(), problem.aZeroPoint, bZeroPoint, limit);
  }
}

}  // namespace

const FunctionSchema& QuantizedMulOp::schema() {
  return lasting([] { return makeSchema(); });
}

void QuantizedMulOp::configure(const FuncConfig& config) {
  QuantizedProblem settings;
  settings.aZeroPoint = zeroPointOf(config, "aZeroPoint");
  settings.requantizer.zeroPoint = zeroPointOf(config, "cZeroPoint");
  settings.columns = std::make_shared<QuantizedColumns>(columnsOf(config));
  // The old ones may have their copies on the GPU already.
  if (settings_.columns && isSame(*settings_.columns, *settings.columns))
    settings.columns = settings_.columns;
  layout_.configure(config);
  settings_ = std::move(settings);
}

QuantizedProblem QuantizedMulOp::validate(const BufferArgs& inputs,
                                          const BufferArgs& outputs) const {
  const BufferArg& c = outputs[0];
  schema().checkAssigned(outputs, {{c.valueType(), layout_.productShape(inputs[0], inputs[1])}});
  if (c.isTransposed()) fail("output C has the transposed flag; pass Array::transposed() instead");
  QuantizedProblem problem = settings_;
  if (!problem.columns) problem.columns = std::make_shared<QuantizedColumns>(columnsOf({}));
  problem.layout = layout_.describe(inputs[0], inputs[1], c);
  for (const MulSlot slot : {kSlotA, kSlotB})
    problem.isSigned[slot] = inputs[slot].valueType() == VALUE_TYPE_INT8;
  problem.requantizer.least = c.valueType() == VALUE_TYPE_INT8 ? -128 : 0;
  const size_t n = problem.layout.n();
  if (const size_t given = problem.columns->each.size(); given != 1 && given != n) {
    fail("the list in bScale or bZeroPoint has {} values, but N is {}; B is {}", given, n,
         inputs[1].toString());
  }
  checkLengthOfSums(problem);
  if (inputs.size() < 3) return problem;
  if (inputs[2].shape() != TensorShape{n})
    fail("input bias is {}, but must have the shape ({})", inputs[2].toString(), n);
  problem.bias = inputs[2].data<int32_t>();
  problem.biasStride = inputs[2].array().strides()[0];
  return problem;
}

void addQuantizedMulOp(FunctionTable& table) {
  addTwins(table, "QuantizedMulOp", QuantizedMulOp());
}

}  // namespace paddle
