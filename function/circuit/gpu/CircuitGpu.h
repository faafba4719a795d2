// Runs a plan on the GPU. These are defined only in a build with CUDA.
#pragma once

#include "paddle/function/circuit/gpu/Records.h"
#include "paddle/function/circuit/run/CircuitRun.h"

namespace paddle {

/// A plan, made ready for the current GPU and one type of state. It points into the plan.
struct GpuProgram {
  GpuProgram(const Plan& plan, ValueType type);

  std::vector<
      std::variant<GpuLaunch, const MatrixPass*, const EvolutionPass*, const PermutationPass*>>
      launches;
  /// On the GPU. Angle j is the AngleOps from `angleStarts[j]` to `angleStarts[j + 1]`.
  Array angleOps;
  Array angleStarts;
  /// On the GPU: each launch's `angles` in turn.
  Array launchAngles;
  /// On the GPU: the matrices of all rounds.
  Array fragments;
  /// Those two numbers on the GPU, for a plan that starts from all zeros.
  Array zeroAndOne;
};

void runPlanOnGpu(const Plan& plan, const GpuProgram& program, const CircuitRun& run,
                  Workspace& workspace);
void runBackwardOnGpu(const Plan& plan, const GpuProgram& program, const CircuitRun& run,
                      const Costates& costates, Workspace& workspace);

}  // namespace paddle
