#include "paddle/function/contract/ContractOp.h"

#include <deque>

#include "paddle/function/product/gpu/Kernels.h"
#include "paddle/math/gpu/Compiler.h"
#include "paddle/testing/ContractCases.h"
#include "paddle/testing/GuardedArray.h"
#include "paddle/testing/Support.h"

namespace paddle {
namespace {

// Returns how many kernels the call has.
size_t compileKernels(const FuncConfig& config, const BufferArgs& inputs, const BufferArgs& outputs,
                      int architecture, size_t sharedBytes) {
  ContractOp op;
  op.configure(config);
  const ContractProblem problem = op.validate(inputs, outputs);
  size_t count = 0;
  for (const auto& kernel :
       contract::planForGpu(problem.planned->statements, problem.addresses, sharedBytes).kernels) {
    if (!kernel) continue;
    EXPECT_LE(kernel->sharedBytes, sharedBytes);
    EXPECT_EQ(compileSource(kernel->source, architecture).substr(1, 3), "ELF");
    ++count;
  }
  return count;
}

TEST(ContractKernels, OfTheBenchmarksCompileAndElementOperatorsAreOneKernel) {
  for (const nlohmann::json& item : casesIn("contractions")) {
    SCOPED_TRACE(item.at("name"));
    // Planning reads no data, and these addresses only keep the operands apart.
    const auto apart = [](const TensorShape& shape, size_t number) {
      // NOLINTNEXTLINE(performance-no-int-to-ptr)
      return Array::view(reinterpret_cast<void*>((number + 1) << 40), VALUE_TYPE_DOUBLE, shape);
    };
    const ContractOperands operands(item, item.at("extents"), apart);
    const size_t kernels = compileKernels(
        FuncConfig().set("expr", item.at("expr").get<std::string>()), argsOf(operands.inputs),
        argsOf({apart(operands.outputShape, 9)}), 90, contract::kH100SharedBytes);
    if (item.at("family") == "fem") {
      EXPECT_EQ(kernels, 1U);
    }
  }
}

// Each architecture takes other paths through the source.
TEST(ContractKernels, OfTheSweepCompile) {
  constexpr std::array<std::pair<int, size_t>, 3> kGpus = {
      {{90, 227 << 10}, {80, 163 << 10}, {75, 64 << 10}}};
  const std::vector<Case> cases = ContractOp::cases();
  Random random(1);
  size_t kernels = 0;
  for (size_t i = 0; i < cases.size(); i += 5) {
    SCOPED_TRACE(cases[i].name);
    std::deque<GuardedArray> arrays;
    const auto laidOut = [&](const std::vector<CaseArg>& args) {
      BufferArgs list;
      for (const CaseArg& arg : args) {
        list.addArg(arrays
                        .emplace_back(valuesOf(arg.generate(random)), arg.layout, Place::cpu(),
                                      GuardedArray::kInput)
                        .array(),
                    arg.argType);
      }
      return list;
    };
    const auto [architecture, sharedBytes] = kGpus[i % kGpus.size()];
    kernels += compileKernels(cases[i].config, laidOut(cases[i].inputs), laidOut(cases[i].outputs),
                              architecture, sharedBytes);
  }
  EXPECT_GT(kernels, cases.size() / 5);
}

TEST(ContractOnGpu, WritesMoreThan2To31Elements) {
  PADDLE_NEEDS_GPU();
  PADDLE_NEEDS_GPU_GIB(10);
  constexpr size_t kRows = (size_t{1} << 25) + 3;
  constexpr size_t kCols = 64;
  Random random(1);
  const Array out(VALUE_TYPE_FLOAT, {kRows, kCols}, Place::gpu());
  const Array line = random.array(VALUE_TYPE_FLOAT, {kRows + 32}).to(Place::gpu());
  // These lengths of the sum give plain loops, a chain and a tiled product.
  for (const size_t terms : {1, 2, 16}) {
    const Array a = Array::view(line.data<float>(), {kRows, terms}, {1, 1});
    const Array b = random.array(VALUE_TYPE_FLOAT, {terms, kCols});
    const FuncConfig config = FuncConfig().set("expr", "ik,kj->ij");
    makeFunction("Contract-GPU", config)->calc(argsOf({a, b.to(Place::gpu())}), argsOf({out}));
    const Array expected(VALUE_TYPE_FLOAT, {8, kCols});
    makeFunction("Contract-REF", config)
        ->calc(argsOf({a.slice(0, kRows - 8, kRows).to(Place::cpu()), b}), argsOf({expected}));
    TensorCheckErr(expected, out.slice(0, kRows - 8, kRows));
  }
}

}  // namespace
}  // namespace paddle
