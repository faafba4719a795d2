#include "paddle/function/circuit/cpu/CircuitCpu.h"
#include "paddle/function/circuit/cpu/CpuGeometry.h"
#include "paddle/function/circuit/ops/GradientOps.h"
#include "paddle/function/circuit/run/ChainRule.h"
#include "paddle/math/base/Parallel.h"

namespace paddle {
namespace {

class Cpu final : public GradientDevice {
 public:
  explicit Cpu(Workspace& own)
      : GradientDevice(own, cpuGeometry, cpuBackwardGeometry, GateOp::cpu) {}

  const void* zeroAndOne(PlannedCircuit& /*owner*/, const Plan& /*plan*/, ValueType type) override {
    static constexpr complex64 kNarrow[] = {0, 1};
    static constexpr complex128 kWide[] = {0, 1};
    return type == VALUE_TYPE_COMPLEX64 ? static_cast<const void*>(kNarrow) : kWide;
  }

  void run(PlannedCircuit& /*owner*/, const Plan& plan, const CircuitRun& states,
           const Costates* costates) override {
    costates == nullptr ? runPlanOnCpu(plan, states, workspace)
                        : runBackwardOnCpu(plan, states, *costates, workspace);
  }

  void applyChainRule(PlannedCircuit& /*owner*/, const BackwardPlan& plan,
                      ChainRule rule) override {
    rule.ops = plan.angles.ops.data();
    rule.starts = plan.angles.starts.data();
    rule.weights = plan.weights.data();
    rule.firstUse = plan.firstUse.data();
    rule.uses = plan.uses.data();
    parallelRanges(rule.count * rule.parameterCount, 16 * rule.count * plan.uses.size(),
                   [&](size_t begin, size_t end) {
                     for (size_t at = begin; at < end; ++at)
                       rule.byParameter[at] = rule.share(at, 0, 1);
                   });
  }

  void findValues(const ExpectationProblem& problem) override {
    ExpectationOp::cpu(problem, workspace);
  }

  void applyPaulis(ProductObservables& observables, const ObservableProduct& product) override {
    observables.applyPaulisOnCpu(product, workspace);
  }

  void addMatrix(ProductObservables& observables, const ObservableProduct& product,
                 size_t which) override {
    observables.addMatrixOnCpu(product, which, workspace);
  }
};

}  // namespace

void GradientOp::cpu(const GradientProblem& problem, Workspace& workspace) {
  Cpu device(workspace);
  runAdjointMethod(problem, device);
}

}  // namespace paddle
