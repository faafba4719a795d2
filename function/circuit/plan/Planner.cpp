#include "paddle/function/circuit/plan/Planner.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "paddle/function/circuit/plan/Blocking.h"
#include "paddle/function/circuit/plan/Cost.h"
#include "paddle/function/circuit/plan/FromZeros.h"
#include "paddle/function/circuit/plan/Fusion.h"
#include "paddle/function/circuit/plan/OpWriter.h"
#include "paddle/function/circuit/plan/Tiling.h"
#include "paddle/math/base/Bits.h"

namespace paddle {
namespace {

// Whether the other way to fuse could give other steps.
bool mixesUnderControl(const FusedCircuit& fused) {
  return std::any_of(fused.segments.begin(), fused.segments.end(), [](const auto& segment) {
    return std::any_of(segment.steps.begin(), segment.steps.end(), [](const Step& step) {
      return countBits(step.targets) == 1 && (step.controls != 0 || step.isFlip());
    });
  });
}

class Planner {
 public:
  Planner(const Circuit& circuit, const Geometry& geometry, const PlanOptions& options)
      : gates_(collapseLadders(circuit)),
        qubits_(circuit.qubits()),
        geometry_(geometry),
        options_(options) {}

  Plan run() const {
    const Effort effort = options_.effort.value_or(effortFor(geometry_, qubits_));
    FusedCircuit fused = fuseWith(options_.hasFlips.value_or(true));
    Plan best = schedule(fused, 0, effort, geometry_);
    if (!effort.compares) return best;
    const auto isBetter = [&](Plan other) {
      if (estimatedSeconds(other, geometry_) >= estimatedSeconds(best, geometry_)) return false;
      best = std::move(other);
      return true;
    };
    Geometry chosen = geometry_;
    if (mayGainByHalfLines(best)) {
      --chosen.lowBits;
      isBetter(schedule(fused, 0, effort, chosen));
    }
    if (!options_.hasFlips && mixesUnderControl(fused)) {
      FusedCircuit other = fuseWith(false);
      if (isBetter(schedule(other, 0, effort, chosen))) fused = std::move(other);
    }
    if (options_.fromZeros && qubits_ > geometry_.tileBits) {
      std::vector<Step>& steps = fused.segments[0].steps;
      const size_t early = putOffWires(steps, lowBits(qubits_) & ~lowBits(geometry_.lowBits));
      if (early > 0) isBetter(schedule(fused, early, effort, chosen));
    }
    return best;
  }

 private:
  // Half lines give a tile one more free bit, and passes with much work hide their slower traffic.
  bool mayGainByHalfLines(const Plan& plan) const {
    const double price = geometry_.costs.passInHalfLines;
    return price > 0 && plan.passes.size() > 2 &&
           estimatedSeconds(plan, geometry_) >
               std::ldexp(price * 1e-12, qubits_) * static_cast<double>(plan.passes.size() - 1);
  }

  FusedCircuit fuseWith(bool hasFlips) const {
    const int beside = geometry_.tileBits - (geometry_.tileBits < qubits_ ? geometry_.lowBits : 0);
    FusedCircuit fused = fuse(
        gates_, qubits_, {hasFlips, std::min({kMaxDenseTargets, geometry_.blockBits, beside})});
    if (options_.fromZeros) dropIdleSteps(fused);
    return fused;
  }

  // The first `early` steps are tiled before any other.
  Plan schedule(const FusedCircuit& fused, size_t early, const Effort& effort,
                const Geometry& geometry) const {
    Plan plan{qubits_, {}, fused.numbers, fused.angles, options_.fromZeros};
    std::vector<int> unmoved(qubits_);
    std::iota(unmoved.begin(), unmoved.end(), 0);
    uint64_t zeros = options_.fromZeros ? lowBits(qubits_) : 0;
    for (const FusedCircuit::Segment& segment : fused.segments) {
      // A wide gate finds each wire at its own position.
      const std::vector<int>& home = segment.wide ? unmoved : fused.finalQubit;
      std::vector<BlockedTile> blocked;
      for (Tile& tile : tileSteps(segment.steps, home, geometry, effort, std::exchange(early, 0))) {
        for (const Step* step : tile.steps) zeros &= ~step->targets;
        tile.zeros = zeros & ~tile.wires;
        blocked.push_back(blockTile(std::move(tile), geometry, effort));
      }
      for (TilePass& pass : writeOps(blocked, plan.numbers))
        plan.passes.emplace_back(std::move(pass));
      if (!segment.wide) continue;
      zeros &= ~targetsOf(*segment.wide);
      plan.passes.push_back(*segment.wide);
    }
    return plan;
  }

  std::vector<KeptGate> gates_;
  int qubits_;
  const Geometry& geometry_;
  const PlanOptions& options_;
};

}  // namespace

Effort effortFor(const Geometry& geometry, int qubits) {
  const double passSeconds = std::ldexp(geometry.costs.pass * 1e-12, qubits);
  return passSeconds < 1e-3 ? Effort() : kThorough;
}

Plan planCircuit(const Circuit& circuit, const Geometry& geometry, const PlanOptions& options) {
  return Planner(circuit, geometry, options).run();
}

}  // namespace paddle
