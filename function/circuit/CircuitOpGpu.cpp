#include "paddle/function/circuit/CircuitOp.h"

namespace paddle {

void CircuitOp::gpu(const CircuitProblem& problem, Workspace& workspace) {
  CircuitRun run = problem.run;
  if (loopCount(run.batch) == 0) return;
  const Plan& plan = problem.planned->plan(run.type, gpuGeometry);
  auto& program = problem.planned->programsByGpu[{run.type, Place::gpu().id}];
  if (!program) program = std::make_shared<GpuProgram>(plan, run.type);
  workspace.keepForGraph(program);

  Array onGpu;
  if (run.parameters != nullptr && !run.parameters->place().isGpu()) {
    onGpu = Array::view(workspace.take(run.parameters->bytes()), VALUE_TYPE_DOUBLE,
                        run.parameters->shape());
    onGpu.copyFrom(*run.parameters, Stream());
    // The sets now follow each other in the order of the states.
    const auto setSize = static_cast<int64_t>(onGpu.ndims() > 1 ? onGpu.shape().dims().back() : 0);
    for (Loop& loop : run.batch) loop.strides[1] = loop.strides[2] * setSize;
    run.parameters = &onGpu;
  }
  runPlanOnGpu(plan, *program, run, workspace);
}

}  // namespace paddle
