#include "paddle/tools/gemm_validate/Validate.h"

#include "paddle/testing/Support.h"

namespace paddle {
namespace {

// Leaves out the last term of each sum.
template <DeviceType kDevice>
class ShortProduct : public FunctionBase {
  void init(const FuncConfig& config) override {
    product_ = makeFunction(config.has("aScale") ? "QuantizedMulOp-CPU" : "MulOp-CPU", config);
  }
  void calc(const BufferArgs& inputs, const BufferArgs& outputs) override {
    const size_t k = inputs[0].shape()[2] - 1;
    product_->calc(argsOf({inputs[0].array().slice(2, 0, k), inputs[1].array().slice(1, 0, k)}),
                   outputs);
  }

  std::unique_ptr<FunctionBase> product_;
};
REGISTER_TYPED_FUNC(TestShortProduct, CPU, ShortProduct);

std::string outputOf(int status, std::vector<std::string> arguments,
                     const std::string& function = "") {
  std::ostringstream out;
  arguments.insert(arguments.begin(), "--seed=" + std::to_string(testSeed()));
  EXPECT_EQ(validateGemm(arguments, out, out, function), status) << out.str();
  return out.str();
}

class GemmValidate : public BackendTest {};
INSTANTIATE_FOR(GemmValidate, "CPU", "GPU");

TEST_P(GemmValidate, PassesAtItsDefaultsAndAtOddSizes) {
  const std::string device = GetParam() == "GPU" ? "--device=gpu" : "--device=cpu";
  for (const std::string type : {"--type=F32", "--type=f16", "--type=QAsymm8"}) {
    EXPECT_TRUE(mentions(outputOf(0, {type, device}),
                         {"M : 7\nN : 3\nK : 5\nB : 1\n", "MulOp-" + GetParam(), "PASSED"}));
    const std::string text =
        outputOf(0, {type, device, "--example_args=--m=513,--n=257,--k=1031,--b=3", "--beta=0.5",
                     "--offset_i0=-128", "--offset_i1=-128", "--offset_o=128", "--scale_o=0.08"});
    EXPECT_TRUE(mentions(
        text, {"PASSED", type == "--type=QAsymm8" ? "Saturated : 0." : "Beta : 0.500000"}));
  }
}

TEST(GemmValidateFails, ForAWrongFunction) {
  for (const char* type : {"--type=F32", "--type=F16", "--type=QASYMM8"})
    EXPECT_TRUE(mentions(outputOf(1, {type, "--scale_o=0.025"}, "TestShortProduct-CPU"),
                         {"FAILED", "Worst element"}));
  EXPECT_TRUE(mentions(outputOf(0, {"--validate=0"}, "TestShortProduct-CPU"), {"not validated"}));
}

TEST(GemmValidateFails, ForABadFlag) {
  for (const std::string flag :
       {"--m=0", "--n=3x", "--k", "--type=F64", "--alpha=nan", "--device=tpu", "--typo=1"})
    EXPECT_TRUE(mentions(outputOf(2, {flag}), {flag.substr(0, flag.find('='))}));
  EXPECT_TRUE(mentions(outputOf(2, {"--type=qasymm8", "--k=30581"}), {"30580"}));
  EXPECT_TRUE(mentions(outputOf(0, {"--type=qasymm8", "--no-add_bias"}),
                       {"Scale_Src0 : 0.003922\nOffset_Src0 : 10\n", "Bias : 0\n"}));
}

}  // namespace
}  // namespace paddle
