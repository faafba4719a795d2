#include <algorithm>

#include "paddle/function/circuit/Match.h"
#include "paddle/function/circuit/ops/PlannedCircuit.h"
#include "paddle/math/Runtime.h"
#include "paddle/math/base/Fail.h"
#include "paddle/math/gpu/Cuda.h"

namespace paddle {
namespace {

bool isPinned(const Array& array) {
  cudaPointerAttributes attributes{};
  checkCuda(cudaPointerGetAttributes(&attributes, array.data()), "locating the parameters");
  return attributes.type == cudaMemoryTypeHost;
}

bool evolvesByParameter(const Plan& plan) {
  return std::any_of(plan.passes.begin(), plan.passes.end(), [](const Pass& pass) {
    return match(
        pass, [](const TilePass&) { return false; }, [](const MatrixPass&) { return false; },
        [](const EvolutionPass& wide) { return !wide.evolution.time.isNumber(); },
        [](const PermutationPass&) { return false; });
  });
}

}  // namespace

const GpuProgram& PlannedCircuit::programOf(const Plan& plan, ValueType type,
                                            Workspace& workspace) {
  if (evolvesByParameter(plan) && runtime::isCapturing(Stream().handle()))
    fail("a series whose length depends on a parameter cannot be captured in a CUDA graph");
  auto& program = programs_[{&plan, Place::gpu().id}];
  if (!program) program = std::make_shared<GpuProgram>(plan, type);
  workspace.keepForGraph(program);
  return *program;
}

const std::vector<Array>& PlannedCircuit::tablesOf(const BackwardPlan& plan, Workspace& workspace) {
  auto& tables = tables_[{&plan, Place::gpu().id}];
  if (!tables) {
    tables = std::make_shared<std::vector<Array>>(std::vector{
        uploadRecords(plan.angles.ops), uploadRecords(plan.angles.starts),
        uploadRecords(plan.weights), uploadRecords(plan.firstUse), uploadRecords(plan.uses)});
  }
  workspace.keepForGraph(tables);
  return *tables;
}

// A copy from pageable memory has read it when it returns, but one from pinned memory has only been
// queued.
Array uploadParameters(const Array& parameters, Workspace& workspace) {
  Array onGpu =
      Array::view(workspace.take(parameters.bytes()), VALUE_TYPE_DOUBLE, parameters.shape());
  onGpu.copyFrom(parameters, Stream());
  if (isPinned(parameters) && !runtime::isCapturing(Stream().handle())) Stream().synchronize();
  return onGpu;
}

}  // namespace paddle
