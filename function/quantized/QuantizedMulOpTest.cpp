#include <hwy/targets.h>

#include "paddle/function/quantized/DotKernels.h"
#include "paddle/testing/CaseFiles.h"
#include "paddle/testing/Support.h"

namespace paddle {
namespace {

class QuantizedMul : public BackendTest {};
INSTANTIATE_FOR(QuantizedMul, "REF", "CPU", "GPU");

TEST_P(QuantizedMul, TheExactVectors) {
  for (const nlohmann::json& item : casesIn("qgemm")) {
    SCOPED_TRACE(item.at("name"));
    const auto shape = [&](const char* rows, const char* cols) {
      return TensorShape{item.at("batch"), item.at(rows), item.at(cols)};
    };
    const auto bytes = [&](const char* name, const TensorShape& dims) {
      std::vector<uint8_t> values = item.at(name);
      values.resize(dims.getElements(), values[0]);
      return placed(dims, values);
    };
    std::vector<AnyArray> inputs = {bytes("a", shape("m", "k")), bytes("b", shape("k", "n"))};
    if (!item.at("bias").is_null())
      inputs.emplace_back(placed<int32_t>({item.at("bias").size()}, item.at("bias")));
    const FuncConfig config = FuncConfig()
                                  .set("aZeroPoint", -item.at("offset_i0").get<int>())
                                  .set("bZeroPoint", -item.at("offset_i1").get<int>())
                                  .set("cZeroPoint", item.at("offset_o").get<int>())
                                  .set("aScale", item.at("scale_i0").get<double>())
                                  .set("bScale", item.at("scale_i1").get<double>())
                                  .set("cScale", item.at("scale_o").get<double>());
    const Array c(VALUE_TYPE_BYTE, shape("m", "n"), place());
    const Array sums(VALUE_TYPE_INT32, c.shape(), place());
    call("QuantizedMulOp", config, inputs, c);
    call("QuantizedMulOp", config, inputs, sums);
    EXPECT_EQ(c.toVector<uint8_t>(), item.at("expected").get<std::vector<uint8_t>>());
    EXPECT_EQ(sums.toVector<int32_t>(), item.at("acc").get<std::vector<int32_t>>());
  }
}

TEST_P(QuantizedMul, AByteComesFromTheWholeSumAndBias) {
  const auto byte = [](int aZeroPoint, int32_t bias, int cZeroPoint, double cScale) {
    const Array a = placed<uint8_t>({1, 33025}, std::vector<uint8_t>(33025, 255 - aZeroPoint));
    const Array b = placed<uint8_t>({33025, 1}, std::vector<uint8_t>(33025, 255));
    const Array c(VALUE_TYPE_BYTE, {1, 1}, place());
    call("QuantizedMulOp",
         FuncConfig()
             .set("aZeroPoint", aZeroPoint)
             .set("cZeroPoint", cZeroPoint)
             .set("cScale", cScale),
         {a, b, placed<int32_t>({1}, {bias})}, c);
    return c.toVector<uint8_t>()[0];
  };
  // The sums are 2^31 - 33023 and its negative.
  EXPECT_EQ(byte(0, INT32_MAX, 0, 0x1p25), 128);
  EXPECT_EQ(byte(0, 1 << 30, 0, 0x1p25), 96);
  EXPECT_EQ(byte(255, INT32_MIN, 200, 0x1p25), 72);
  EXPECT_EQ(byte(0, INT32_MAX, 0, 0x1p32), 1);
  EXPECT_EQ(byte(0, INT32_MAX, 0, 0x1p-29), 255);
  EXPECT_EQ(byte(255, INT32_MIN, 200, 1.0000001), 0);
}

TEST_P(QuantizedMul, AnInt32OutputGetsTheNearestValue) {
  const Array sums(VALUE_TYPE_INT32, {1, 1}, place());
  const Array byte = placed<uint8_t>({1, 1}, {9});
  call("QuantizedMulOp", {}, {byte, byte, placed<int32_t>({1}, {INT32_MAX - 1})}, sums);
  EXPECT_EQ(sums.toVector<int32_t>()[0], INT32_MAX);
}

TEST_P(QuantizedMul, SignedWeightsWithAScaleAndZeroPointForEachColumn) {
  // Less their zero points, the rows are (-129, 126) and (1, 2), and the weights' rows (1, 1),
  // (-130, 0) and (130, -2).
  const Array x = placed<int8_t>({2, 2}, {-128, 127, 2, 3});
  const Array weights = placed<int8_t>({3, 2}, {1, 1, -128, 2, 127, -5});
  const auto withScales = [](const std::vector<double>& scales) {
    return FuncConfig()
        .set("bTrans", true)
        .set("aZeroPoint", 1)
        .set("bZeroPoint", {0, 2, -3})
        .set("bScale", scales)
        .set("cZeroPoint", -10);
  };
  const FuncConfig config = withScales({2, 0.125, 1.0 / 256});
  const Array sums(VALUE_TYPE_INT32, {2, 3}, place());
  call("QuantizedMulOp", config, {x, weights}, sums);
  EXPECT_EQ(sums.toVector<int32_t>(), std::vector<int32_t>({-3, 16770, -17022, 3, -130, 126}));
  const Array c(VALUE_TYPE_INT8, {2, 3}, place());
  const auto function = makeFunction("QuantizedMulOp-" + GetParam(), config);
  function->calc(argsOf({x, weights}), argsOf({c}));
  EXPECT_EQ(c.toVector<int8_t>(), std::vector<int8_t>({-16, 127, -76, -4, -26, -10}));
  function->init(withScales({1, 1, 1}).set("aTrans", true));
  function->calc(argsOf({x.transposed(), weights}), argsOf({c}));
  EXPECT_EQ(c.toVector<int8_t>(), std::vector<int8_t>({-13, 127, -128, -7, -128, 116}));
}

TEST_P(QuantizedMul, RefusesListsThatDoNotFit) {
  const Array row(VALUE_TYPE_INT8, {1, 2}, place());
  const Array square(VALUE_TYPE_INT8, {2, 2}, place());
  const auto with = [&](const FuncConfig& config) {
    call("QuantizedMulOp", config, {row, square}, row.to(place()));
  };
  using Scales = std::vector<double>;
  EXPECT_REFUSED(with(FuncConfig().set("bScale", Scales{1, 2, 3})), "has 3 values", "N is 2");
  EXPECT_REFUSED(with(FuncConfig().set("bScale", Scales{1, 2}).set("bZeroPoint", {1, 2, 3})),
                 "bZeroPoint has 3", "bScale has 2");
  EXPECT_REFUSED(with(FuncConfig().set("bScale", Scales{1, 1e-12})), "in column 1");
  EXPECT_REFUSED(with(FuncConfig().set("bScale", Scales())), "bScale", "empty");
  EXPECT_REFUSED(with(FuncConfig().set("bScale", "small")), "bScale", "small");
  EXPECT_REFUSED(with(FuncConfig().set("bZeroPoint", {0, -(1 << 23)})), "K is 2", "-8388608");
}

TEST_P(QuantizedMul, NamesItsLimits) {
  const auto bytes = [](const TensorShape& shape) {
    return Array(VALUE_TYPE_BYTE, shape, place());
  };
  const Array one = bytes({1, 1});
  EXPECT_REFUSED(call("QuantizedMulOp", {}, {bytes({1, 33026}), bytes({33026, 1})}, one),
                 "K is 33026", "33025");
  EXPECT_REFUSED(makeFunction("QuantizedMulOp-CPU", FuncConfig().set("bScale", 0)), "bScale",
                 "positive");
  EXPECT_REFUSED(makeFunction("QuantizedMulOp-CPU", FuncConfig().set("cScale", 1e-10)),
                 "below 2^30");
  EXPECT_REFUSED(
      call("QuantizedMulOp", {}, {one, one, placed<int32_t>({2}, {1, 2})}, bytes({1, 1})), "bias",
      "(1)");
  EXPECT_REFUSED(call("QuantizedMulOp", {}, {one, one}, bytes({1, 1}), ADD_TO), "ADD_TO");
}

TEST(QuantizedMulOnCpu, EveryKernelOfThisProcessorIsExact) {
  Random random(testSeed());
  const BufferArgs inputs = argsOf({random.array(VALUE_TYPE_BYTE, {13, 203}, 0, 256),
                                    random.array(VALUE_TYPE_BYTE, {203, 70}, 0, 256)});
  const Array expected(VALUE_TYPE_INT32, {13, 70});
  makeFunction("QuantizedMulOp-REF")->calc(inputs, argsOf({expected}));
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    for (const DotKernel& kernel : dotKernels()) {
      const Array actual = random.array(VALUE_TYPE_INT32, expected.shape());
      Workspace workspace(DEVICE_TYPE_CPU);
      multiplyQuantized(QuantizedMulOp().validate(inputs, argsOf({actual})), kernel, workspace);
      EXPECT_EQ(actual.toVector<int32_t>(), expected.toVector<int32_t>())
          << kernel.name << " " << hwy::TargetName(target);
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace
}  // namespace paddle
