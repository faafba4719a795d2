// These need the run-time compiler, but no GPU.
#include "paddle/function/map/gpu/Kernel.h"

#include "paddle/function/map/MapOp.h"
#include "paddle/math/gpu/Compiler.h"
#include "paddle/testing/Support.h"

namespace paddle {
namespace {

std::vector<map::GpuKernel> kernelsOf(const FuncConfig& config, const BufferArgs& inputs,
                                      const BufferArgs& outputs) {
  MapOp op;
  op.configure(config);
  const MapProblem problem = op.validate(inputs, outputs);
  return map::writeKernels(map::makeSchedule(problem.planned->graph), problem.arrays, 0);
}

TEST(MapKernels, OfTheSweepCompile) {
  const std::vector<Case> cases = MapOp::cases();
  Random random(1);
  size_t kernels = 0;
  for (size_t i = testSeed() % 9; i < cases.size(); i += 9) {
    SCOPED_TRACE(cases[i].name);
    BufferArgs inputs;
    BufferArgs outputs;
    for (const CaseArg& arg : cases[i].inputs) inputs.addArg(arg.generate(random));
    for (const CaseArg& arg : cases[i].outputs) outputs.addArg(arg.generate(random));
    for (const map::GpuKernel& kernel : kernelsOf(cases[i].config, inputs, outputs))
      EXPECT_EQ(compileSource(kernel.source, ++kernels % 4 == 0 ? 75 : 90).substr(1, 3), "ELF");
  }
  EXPECT_GT(kernels, 10U);
}

TEST(MapKernels, HaveNoNameOrNumberOfTheTextAndFinishScalarsThemselves) {
  const auto sourcesOf = [](const char* text, size_t count) {
    const BufferArgs outputs =
        argsOf({Array(VALUE_TYPE_FLOAT, {count}), Array(VALUE_TYPE_FLOAT, TensorShape::scalar())});
    std::vector<std::string> sources;
    for (const map::GpuKernel& kernel : kernelsOf(FuncConfig().set("expr", text), {}, outputs))
      sources.push_back(kernel.source);
    return sources;
  };
  const std::vector<std::string> sources = sourcesOf("x *= 0.5; norm = sqrt(sum(x * x))", 100);
  EXPECT_EQ(sources.size(), 1U);
  EXPECT_EQ(sources, sourcesOf("args *= 7.25; threadIdx = sqrt(sum(args * args))  # note", 200));
}

}  // namespace
}  // namespace paddle
