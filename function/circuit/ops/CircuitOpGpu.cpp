#include "paddle/function/circuit/Match.h"
#include "paddle/function/circuit/gpu/GpuGeometry.h"
#include "paddle/function/circuit/ops/CircuitOp.h"
#include "paddle/math/Fail.h"
#include "paddle/math/Runtime.h"
#include "paddle/math/gpu/Cuda.h"

namespace paddle {
namespace {

bool isPinned(const Array& array) {
  cudaPointerAttributes attributes{};
  checkCuda(cudaPointerGetAttributes(&attributes, array.data()), "locating the parameters");
  return attributes.type == cudaMemoryTypeHost;
}

// The caller may change the host's parameters as soon as the call returns. A copy from pageable
// memory has read them by then, but one from pinned memory has only been queued.
Array upload(const Array& parameters, Workspace& workspace) {
  Array onGpu =
      Array::view(workspace.take(parameters.bytes()), VALUE_TYPE_DOUBLE, parameters.shape());
  onGpu.copyFrom(parameters, Stream());
  if (isPinned(parameters) && !runtime::isCapturing(Stream().handle())) Stream().synchronize();
  return onGpu;
}

bool evolvesByParameter(const Plan& plan) {
  return std::any_of(plan.passes.begin(), plan.passes.end(), [](const Pass& pass) {
    return match(
        pass, [](const TilePass&) { return false; }, [](const MatrixPass&) { return false; },
        [](const EvolutionPass& wide) { return !wide.evolution.time.isNumber(); });
  });
}

}  // namespace

void CircuitOp::gpu(const CircuitProblem& problem, Workspace& workspace) {
  if (loopCount(problem.run.batch) == 0) return;
  const ValueType type = problem.run.type;
  const Plan& plan = problem.planned->plan(type, problem.fromZeros, gpuGeometry);
  if (evolvesByParameter(plan) && runtime::isCapturing(Stream().handle()))
    fail("a series whose length depends on a parameter cannot be captured in a CUDA graph");
  auto& program = problem.planned->programsByGpu[{&plan, Place::gpu().id}];
  if (!program) program = std::make_shared<GpuProgram>(plan, type);
  workspace.keepForGraph(program);
  if (problem.fromZeros) problem.start(program->zeroAndOne);

  problem.runWholeOrSpoil([&](CircuitRun& run) {
    Array onGpu;
    if (run.parameters != nullptr && !run.parameters->place().isGpu()) {
      onGpu = upload(*run.parameters, workspace);
      // The sets now follow each other in the order of the states.
      const auto setSize =
          static_cast<int64_t>(onGpu.ndims() > 1 ? onGpu.shape().dims().back() : 0);
      for (Loop& loop : run.batch) loop.strides[1] = loop.strides[2] * setSize;
      run.parameters = &onGpu;
    }
    runPlanOnGpu(plan, *program, run, workspace);
  });
}

}  // namespace paddle
