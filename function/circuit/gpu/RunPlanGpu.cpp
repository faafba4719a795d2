#include "paddle/function/ProgressScope.h"
#include "paddle/function/circuit/AngleEvaluation.h"
#include "paddle/function/circuit/Match.h"
#include "paddle/function/circuit/gpu/CircuitGpu.h"
#include "paddle/function/circuit/gpu/Encoder.h"
#include "paddle/function/circuit/gpu/EvolutionGpu.h"
#include "paddle/function/circuit/gpu/Kernels.h"
#include "paddle/function/circuit/run/Evolution.h"
#include "paddle/function/measure/ObservableProduct.h"
#include "paddle/math/Runtime.h"
#include "paddle/math/base/Bits.h"
#include "paddle/math/gpu/Cuda.h"

namespace paddle {
namespace {

const EvolutionTerm* placeTerms(const std::vector<EvolutionTerm>& terms, Workspace& workspace) {
  auto* onGpu = workspace.take<EvolutionTerm>(terms.size());
  placeTermsOnGpu(terms, onGpu);
  return onGpu;
}

// `places` has the launch's angles on the GPU.
template <class T>
void runBackwardPass(const GpuLaunch& launch, const int* places, const GpuStates<T>& states,
                     const Costates& costates, Workspace& workspace) {
  // Eight times what an H100 runs at once.
  constexpr uint64_t kBlocks = 2112;
  const uint64_t tiles = bit(states.qubits - static_cast<int>(launch.tile.size()));
  const uint64_t chunks = std::clamp<uint64_t>(kBlocks / states.count, 1, tiles);
  const size_t slots = launch.angles.size();
  const Workspace::Reuse reuse(workspace);
  auto* partial = workspace.take<double>(states.count * slots * chunks);
  launchBackwardPass(launch, states, static_cast<T*>(costates.first), chunks, partial);
  if (slots > 0) {
    addUpOnGpu(
        {partial, states.count, slots, chunks, costates.products, costates.rowStride, places});
  }
}

// Runs the plan on evenly spaced states.
template <class T>
void runStates(const Plan& plan, const GpuProgram& program, const CircuitRun& run,
               const Costates* costates, Workspace& workspace) {
  using R = PartOf<T>;
  const Loop& batch = run.batch[0];
  GpuStates<T> states{static_cast<T*>(run.state), plan.qubits, batch.extent, run.stride,
                      batch.strides[0]};
  const bool shared = run.sharesParameters();
  // Even without angles, so that every plan takes the same blocks for an evolution's states.
  T* bound =
      workspace.take<T>(std::max<size_t>((shared ? 1 : batch.extent) * plan.angles.size(), 1));
  if (!plan.angles.empty()) {
    const GpuAngles angles{static_cast<const AngleOp*>(program.angleOps.data()),
                           static_cast<const int64_t*>(program.angleStarts.data()),
                           plan.angles.size(),
                           run.parameterAddress({}, 0),
                           shared ? 1 : batch.extent,
                           batch.strides[1],
                           run.parameters->strides().back()};
    launchBinding(angles, bound);
    states.bound = bound;
    states.boundStride = shared ? 0 : static_cast<int64_t>(angles.count);
  }
  const auto* places = static_cast<const int*>(program.launchAngles.data());
  for (const auto& next : program.launches) {
    ProgressScope::report(&next - program.launches.data(), program.launches.size(),
                          DEVICE_TYPE_GPU);
    match(
        next,
        [&](const GpuLaunch& launch) {
          if constexpr (std::is_same_v<T, complex128>) {
            if (launch.form == GpuForm::kRounds)
              return launchRounds(launch, states, static_cast<const T*>(program.fragments.data()));
          }
          if (costates == nullptr) return launchPass(launch, states);
          runBackwardPass(launch, places, states, *costates, workspace);
          places += launch.angles.size();
        },
        [&](const MatrixPass* wide) {
          forBoth(run, costates, [&](const CircuitRun& own) {
            own.applyMatrix<T>(*wide, GateOp::gpu, workspace);
          });
        },
        [&](const EvolutionPass* wide) {
          forBoth(run, costates, [&](const CircuitRun& own) {
            evolve<R>(*wide, own, {placeTerms, runSeriesStepOnGpu<R>}, workspace);
          });
        },
        [&](const PermutationPass* moving) {
          forBoth(run, costates, [&](const CircuitRun& own) {
            launchPermutation<T>(*moving, {static_cast<T*>(own.state), plan.qubits, batch.extent,
                                           run.stride, batch.strides[0]});
          });
        });
    run.noteBegun();
  }
}

}  // namespace

GpuProgram::GpuProgram(const Plan& plan, ValueType type) {
  std::vector<int> angles;
  std::vector<complex128> matrices;
  // The first call of a function may be captured in a graph, which cannot wait for an upload.
  const bool mayUseRounds = type == VALUE_TYPE_COMPLEX128 && plan.qubits >= kLeastQubitsForRounds &&
                            hasRoundsKernel() && !runtime::isCapturing(Stream().handle());
  const auto encode = [&](const TilePass& pass) {
    const std::vector<Round> rounds =
        mayUseRounds ? fasterRounds(plan, pass) : std::vector<Round>();
    return rounds.empty() ? encodePass(plan, pass, type, maxSharedBytes())
                          : encodeRounds(plan, pass, rounds, matrices);
  };
  for (const Pass& pass : plan.passes) {
    match(
        pass,
        [&](const TilePass& tiled) {
          for (GpuLaunch& launch : encode(tiled)) {
            angles.insert(angles.end(), launch.angles.begin(), launch.angles.end());
            launches.emplace_back(std::move(launch));
          }
        },
        [&](const MatrixPass& wide) { launches.emplace_back(&wide); },
        [&](const EvolutionPass& wide) { launches.emplace_back(&wide); },
        [&](const PermutationPass& moving) { launches.emplace_back(&moving); });
  }
  if (!matrices.empty()) fragments = uploadRecords(matrices);
  if (plan.fromZeros) zeroAndOne = Array::of<double>({2}, {0, 1}).convert(type).to(Place::gpu());
  if (plan.angles.empty()) return;
  AngleCode code;
  for (const Angle& angle : plan.angles) code.add(angle);
  angleOps = uploadRecords(code.ops);
  angleStarts = uploadRecords(code.starts);
  launchAngles = uploadRecords(angles);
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
      runStates<T>(plan, program, run.part(states, offsets), nullptr, workspace);
    });
  });
}

void runBackwardOnGpu(const Plan& plan, const GpuProgram& program, const CircuitRun& run,
                      const Costates& costates, Workspace& workspace) {
  const Workspace::Reuse reuse(workspace);
  visitTypeAmong<complex64, complex128>(run.type, [&](auto zero) {
    runStates<decltype(zero)>(plan, program, run, &costates, workspace);
  });
}

}  // namespace paddle
