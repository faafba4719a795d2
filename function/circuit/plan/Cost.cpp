#include "paddle/function/circuit/plan/Cost.h"

#include <algorithm>
#include <cmath>

#include "paddle/function/circuit/Match.h"
#include "paddle/math/base/Bits.h"

namespace paddle {
namespace {

// For each amplitude of the block. A factor's terms are worked out once for all of them.
double multiplyAdds(const BlockOp& blockOp, int blockBits) {
  const auto ofTerms = [&](const PhaseFactor& factor) {
    return std::ldexp(4.0 * static_cast<double>(factor.terms.size()), -blockBits);
  };
  return match(
      blockOp,
      [&](const PhaseOp& op) { return std::ldexp(4, -countBits(op.mask)) + ofTerms(op.factor); },
      [&](const ShearOp& op) { return 4 + ofTerms(op.factor); },
      [](const ScaledShearOp& op) {
        return (op.product == ScaledShearOp::kSquaredCosine ? 2 : 3) + 0.5 * countBits(op.partners);
      },
      [&](const RotationOp& op) { return 6 + ofTerms(op.factor); },
      [](const SingleOp&) { return 8.0; }, [](const PairOp&) { return 16.0; },
      [](const ParityOp&) { return 5.0; },
      [](const FlipOp& op) { return std::ldexp(3, -countBits(op.controls)); },
      [](const DenseOp& op) { return std::ldexp(4, countBits(op.targets)); });
}

// From the first that is not linear on, each flip moves every address by itself.
size_t flipsOneByOne(const std::vector<FlipOp>& flips) {
  return flips.end() - std::find_if_not(flips.begin(), flips.end(),
                                        [](const FlipOp& flip) { return flip.isLinear(); });
}

}  // namespace

double workOf(const TilePass& pass, const Costs& costs) {
  double work = costs.stage * static_cast<double>(pass.stages.size() - 1);
  for (const Stage& stage : pass.stages) {
    work += 2 * costs.multiplyAdd * static_cast<double>(flipsOneByOne(stage.flips));
    for (const BlockOp& op : stage.ops)
      work += costs.multiplyAdd * multiplyAdds(op, static_cast<int>(stage.block.size()));
  }
  return work;
}

double costOf(const PermutationPass& pass, const Costs& costs) {
  return std::max(costs.pass, 4 * costs.multiplyAdd * static_cast<double>(pass.moves.size()));
}

double workOf(const FusedCircuit& fused) {
  double work = 0;
  for (const FusedCircuit::Segment& segment : fused.segments) {
    for (const Step& step : segment.steps) {
      work += match(
          step.action, [](const PhaseStep&) { return 0.5; },
          [](const RotationStep&) { return 4.0; }, [](const SingleStep&) { return 4.0; },
          [](const PairStep&) { return 16.0; }, [](const ParityStep&) { return 5.0; },
          [](const FlipStep&) { return 3.0; },
          [&](const DenseStep&) { return std::ldexp(4, countBits(step.targets)); });
    }
  }
  return work;
}

double estimatedSeconds(const Plan& plan, const Geometry& geometry) {
  const Costs& costs = geometry.costs;
  double picoseconds = 0;
  for (const Pass& pass : plan.passes) {
    picoseconds += match(
        pass,
        [&](const TilePass& tiled) {
          const double work = workOf(tiled, costs);
          const double traffic = (lowBits(geometry.lowBits) & ~maskOf(tiled.tile)) != 0
                                     ? costs.passInHalfLines
                                     : costs.pass;
          const double hidden = costs.overlap * std::min(traffic, work);
          return std::ldexp(traffic + work - hidden, -countBits(tiled.zeros));
        },
        [&](const MatrixPass&) { return costs.pass; },
        [&](const EvolutionPass&) { return costs.pass; },
        [&](const PermutationPass& moving) { return costOf(moving, costs); });
  }
  return std::ldexp(picoseconds * 1e-12, plan.qubits);
}

}  // namespace paddle
