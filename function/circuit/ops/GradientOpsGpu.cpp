#include "paddle/function/circuit/gpu/GpuGeometry.h"
#include "paddle/function/circuit/gpu/Kernels.h"
#include "paddle/function/circuit/ops/GradientOps.h"
#include "paddle/function/circuit/run/ChainRule.h"

namespace paddle {
namespace {

class Gpu final : public GradientDevice {
 public:
  explicit Gpu(Workspace& own)
      : GradientDevice(own, gpuGeometry, gpuBackwardGeometry, GateOp::gpu) {}

  const void* zeroAndOne(PlannedCircuit& owner, const Plan& plan, ValueType type) override {
    return owner.programOf(plan, type, workspace).zeroAndOne.data();
  }

  void run(PlannedCircuit& owner, const Plan& plan, const CircuitRun& states,
           const Costates* costates) override {
    const GpuProgram& program = owner.programOf(plan, states.type, workspace);
    costates == nullptr ? runPlanOnGpu(plan, program, states, workspace)
                        : runBackwardOnGpu(plan, program, states, *costates, workspace);
  }

  void applyChainRule(PlannedCircuit& owner, const BackwardPlan& plan, ChainRule rule) override {
    const std::vector<Array>& tables = owner.tablesOf(plan, workspace);
    rule.ops = static_cast<const AngleOp*>(tables[0].data());
    rule.starts = static_cast<const int64_t*>(tables[1].data());
    rule.weights = static_cast<const double*>(tables[2].data());
    rule.firstUse = static_cast<const int64_t*>(tables[3].data());
    rule.uses = static_cast<const int*>(tables[4].data());
    launchChainRule(rule);
  }

  void findValues(const ExpectationProblem& problem) override {
    ExpectationOp::gpu(problem, workspace);
  }

  void applyPaulis(ProductObservables& observables, const ObservableProduct& product) override {
    observables.applyPaulisOnGpu(product, workspace);
  }

  void addMatrix(ProductObservables& observables, const ObservableProduct& product,
                 size_t which) override {
    observables.addMatrixOnGpu(product, which, workspace);
  }
};

}  // namespace

void GradientOp::gpu(const GradientProblem& problem, Workspace& workspace) {
  GradientProblem onGpu = problem;
  Array parameters;
  if (const Array& given = *problem.parameters.array; given.size() > 0 && !given.place().isGpu()) {
    parameters = uploadParameters(given, workspace);
    const size_t each =
        problem.kind == GradientKind::kGradient ? problem.observables->paulis().count() : 1;
    onGpu.parameters = rowsOf(parameters, problem.batch, each, 1);
  }
  Gpu device(workspace);
  runAdjointMethod(onGpu, device);
}

}  // namespace paddle
