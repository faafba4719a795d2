#include "paddle/function/circuit/plan/Planner.h"

#include <omp.h>

#include <algorithm>
#include <cmath>
#include <future>
#include <numeric>
#include <utility>

#include "paddle/function/circuit/plan/Blocking.h"
#include "paddle/function/circuit/plan/Cost.h"
#include "paddle/function/circuit/plan/FromZeros.h"
#include "paddle/function/circuit/plan/Fusion.h"
#include "paddle/function/circuit/plan/OpWriter.h"
#include "paddle/function/circuit/plan/PauliFrames.h"
#include "paddle/function/circuit/plan/Permutations.h"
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
        options_(options),
        effort_(options.effort.value_or(effortFor(geometry, qubits_))) {}

  Plan run() const {
    FusedCircuit fused = fuseCheaperSpelling();
    if (!effort_.compares) return schedule({&fused, geometry_}, 0);
    std::vector<Alternative> alternatives = {{&fused, geometry_}};
    FusedCircuit other;
    if (!options_.hasFlips && mixesUnderControl(fused)) {
      other = finished(fuseWith(gates_, false));
      alternatives.push_back({&other, geometry_});
    }
    const bool triesHalfLines = geometry_.costs.passInHalfLines > 0 && qubits_ > geometry_.tileBits;
    if (triesHalfLines && isShort()) {
      for (const Alternative& whole : std::vector(alternatives))
        alternatives.push_back(whole.inHalfLines());
    }
    auto [best, chosen] = cheapestOf(alternatives);
    if (triesHalfLines && !isShort() && keepCheaper(best, schedule(chosen.inHalfLines(), 0)))
      chosen = chosen.inHalfLines();
    if (options_.fromZeros && qubits_ > geometry_.tileBits) {
      const size_t early = putOffWires(chosen.fused->segments[0].steps,
                                       lowBits(qubits_) & ~lowBits(geometry_.lowBits));
      if (early > 0) keepCheaper(best, schedule(chosen, early));
    }
    return std::move(best);
  }

 private:
  struct Alternative {
    FusedCircuit* fused;
    Geometry geometry;

    // A tile then has one more free bit, and passes with much work hide their slower traffic.
    Alternative inHalfLines() const {
      Alternative half = *this;
      --half.geometry.lowBits;
      return half;
    }
  };

  // Whether all alternatives at once take little time and memory.
  bool isShort() const { return gates_.size() < size_t{1} << 16; }

  FusedCircuit fuseWith(const std::vector<KeptGate>& gates, bool hasFlips) const {
    const int beside = geometry_.tileBits - (geometry_.tileBits < qubits_ ? geometry_.lowBits : 0);
    return fuse(gates, qubits_,
                {hasFlips, std::min({kMaxDenseTargets, geometry_.blockBits, beside})});
  }

  FusedCircuit finished(FusedCircuit fused) const {
    if (options_.fromZeros) dropIdleSteps(fused);
    if (geometry_.permutationBits == 0) return fused;
    separatePermutations(fused, geometry_, options_.fromZeros);
    // A wire whose flips cancel in a permutation is still 0 after it.
    if (options_.fromZeros) dropIdleSteps(fused);
    return fused;
  }

  FusedCircuit fuseCheaperSpelling() const {
    const bool hasFlips = options_.hasFlips.value_or(true);
    FusedCircuit fused = fuseWith(gates_, hasFlips);
    if (const std::optional<RespelledGates> respelled = respellRotations(gates_, qubits_)) {
      FusedCircuit other = fuseWith(respelled->gates, hasFlips);
      // Its flips may take further passes, so it must save a good part of the work.
      if (options_.respells.value_or(workOf(other) < 0.75 * workOf(fused)))
        fused = std::move(other);
    }
    return finished(std::move(fused));
  }

  bool keepCheaper(Plan& best, Plan other) const {
    if (estimatedSeconds(other, geometry_) >= estimatedSeconds(best, geometry_)) return false;
    best = std::move(other);
    return true;
  }

  std::pair<Plan, Alternative> cheapestOf(const std::vector<Alternative>& alternatives) const {
    const bool atOnce = omp_get_max_threads() > 1 && isShort();
    std::vector<std::future<Plan>> plans;
    for (const Alternative& alternative : alternatives) {
      const std::launch when = atOnce && !plans.empty() ? std::launch::async | std::launch::deferred
                                                        : std::launch::deferred;
      plans.push_back(std::async(when, [&] { return schedule(alternative, 0); }));
    }
    std::pair best(plans[0].get(), alternatives[0]);
    for (size_t at = 1; at < plans.size(); ++at) {
      if (keepCheaper(best.first, plans[at].get())) best.second = alternatives[at];
    }
    return best;
  }

  // The first `early` steps are tiled before any other.
  Plan schedule(const Alternative& alternative, size_t early) const {
    const FusedCircuit& fused = *alternative.fused;
    const Geometry& geometry = alternative.geometry;
    Plan plan{qubits_, {}, fused.numbers, fused.angles, options_.fromZeros};
    std::vector<int> unmoved(qubits_);
    std::iota(unmoved.begin(), unmoved.end(), 0);
    uint64_t zeros = options_.fromZeros ? lowBits(qubits_) : 0;
    for (const FusedCircuit::Segment& segment : fused.segments) {
      // A wide gate finds each wire at its own position.
      const std::vector<int>& home = segment.wide ? unmoved : fused.finalQubit;
      std::vector<BlockedTile> blocked;
      for (Tile& tile :
           tileSteps(segment.steps, home, geometry, effort_, std::exchange(early, 0))) {
        for (const Step* step : tile.steps) zeros &= ~step->targets;
        tile.zeros = zeros & ~tile.wires;
        blocked.push_back(blockTile(std::move(tile), geometry, effort_));
      }
      for (TilePass& pass : writeOps(blocked, plan.numbers, geometry.scalesShears))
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
  Effort effort_;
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
