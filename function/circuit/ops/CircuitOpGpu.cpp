#include "paddle/function/circuit/gpu/GpuGeometry.h"
#include "paddle/function/circuit/ops/CircuitOp.h"

namespace paddle {

void CircuitOp::gpu(const CircuitProblem& problem, Workspace& workspace) {
  if (loopCount(problem.run.batch) == 0) return;
  const ValueType type = problem.run.type;
  const Plan& plan = problem.planned->plan(type, problem.fromZeros, gpuGeometry, problem.like);
  const GpuProgram& program = problem.planned->programOf(plan, type, workspace);
  if (problem.fromZeros) problem.start(program.zeroAndOne);

  problem.runWholeOrSpoil([&](CircuitRun& run) {
    Array onGpu;
    if (run.parameters != nullptr && !run.parameters->place().isGpu()) {
      onGpu = uploadParameters(*run.parameters, workspace);
      // The sets now follow each other in the order of the states.
      const auto setSize =
          static_cast<int64_t>(onGpu.ndims() > 1 ? onGpu.shape().dims().back() : 0);
      for (Loop& loop : run.batch) loop.strides[1] = loop.strides[2] * setSize;
      run.parameters = &onGpu;
    }
    runPlanOnGpu(plan, program, run, workspace);
  });
}

}  // namespace paddle
