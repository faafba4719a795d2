#include "paddle/function/ProgressScope.h"
#include "paddle/function/circuit/Match.h"
#include "paddle/function/circuit/gpu/CircuitGpu.h"
#include "paddle/function/circuit/gpu/Encoder.h"
#include "paddle/function/circuit/gpu/EvolutionGpu.h"
#include "paddle/function/circuit/gpu/Kernels.h"
#include "paddle/function/circuit/run/Evolution.h"
#include "paddle/math/gpu/Cuda.h"

namespace paddle {
namespace {

const EvolutionTerm* placeTerms(const std::vector<EvolutionTerm>& terms, Workspace& workspace) {
  auto* onGpu = workspace.take<EvolutionTerm>(terms.size());
  placeTermsOnGpu(terms, onGpu);
  return onGpu;
}

// Runs the plan on evenly spaced states.
template <class T>
void runStates(const Plan& plan, const GpuProgram& program, const CircuitRun& run,
               Workspace& workspace) {
  using R = PartOf<T>;
  const Loop& batch = run.batch[0];
  GpuStates<T> states{static_cast<T*>(run.state), plan.qubits, batch.extent, run.stride,
                      batch.strides[0]};
  if (!plan.angles.empty()) {
    const bool shared = run.sharesParameters();
    const GpuAngles angles{static_cast<const AngleOp*>(program.angleOps.data()),
                           static_cast<const int64_t*>(program.angleStarts.data()),
                           plan.angles.size(),
                           run.parameterAddress({}, 0),
                           shared ? 1 : batch.extent,
                           batch.strides[1],
                           run.parameters->strides().back()};
    T* bound = workspace.take<T>(angles.sets * angles.count);
    launchBinding(angles, bound);
    states.bound = bound;
    states.boundStride = shared ? 0 : static_cast<int64_t>(angles.count);
  }
  for (const auto& next : program.launches) {
    ProgressScope::report(&next - program.launches.data(), program.launches.size(),
                          DEVICE_TYPE_GPU);
    match(
        next, [&](const GpuLaunch& launch) { launchPass(launch, states); },
        [&](const MatrixPass* wide) { run.applyMatrix<T>(*wide, GateOp::gpu, workspace); },
        [&](const EvolutionPass* wide) {
          evolve<R>(*wide, run, {placeTerms, runSeriesStepOnGpu<R>}, workspace);
        });
    run.noteBegun();
  }
}

}  // namespace

GpuProgram::GpuProgram(const Plan& plan, ValueType type) {
  for (const Pass& pass : plan.passes) {
    match(
        pass,
        [&](const TilePass& tiled) {
          for (GpuLaunch& launch : encodePass(plan, tiled, type))
            launches.emplace_back(std::move(launch));
        },
        [&](const MatrixPass& wide) { launches.emplace_back(&wide); },
        [&](const EvolutionPass& wide) { launches.emplace_back(&wide); });
  }
  if (plan.fromZeros) zeroAndOne = Array::of<double>({2}, {0, 1}).convert(type).to(Place::gpu());
  if (plan.angles.empty()) return;
  std::vector<AngleOp> code;
  std::vector<int64_t> starts = {0};
  for (const Angle& angle : plan.angles) {
    code.insert(code.end(), angle.ops().begin(), angle.ops().end());
    starts.push_back(static_cast<int64_t>(code.size()));
  }
  angleOps = uploadRecords(code);
  angleStarts = uploadRecords(starts);
}

void runPlanOnGpu(const Plan& plan, const GpuProgram& program, const CircuitRun& run,
                  Workspace& workspace) {
  // Few enough states for one grid of thread blocks.
  constexpr size_t kMaxStates = size_t{1} << 30;
  // The most memory for bound angles, unless one state needs more.
  constexpr size_t kBoundBytes = size_t{64} << 20;
  visitTypeAmong<complex64, complex128>(run.type, [&](auto zero) {
    using T = decltype(zero);
    const size_t most = plan.angles.empty() || run.sharesParameters()
                            ? kMaxStates
                            : std::max<size_t>(kBoundBytes / sizeof(T) / plan.angles.size(), 1);
    forEachRun(run.batch, most, [&](const Loop& states, const LoopOffsets& offsets) {
      const Workspace::Reuse reuse(workspace);
      runStates<T>(plan, program, run.part(states, offsets), workspace);
    });
  });
}

}  // namespace paddle
