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
#include "paddle/function/circuit/plan/LoneFlips.h"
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

// Gives each tile the wires outside it that are still 0, and updates those.
void markZeros(std::vector<BlockedTile>& tiles, uint64_t& zeros) {
  for (auto& [tile, stages] : tiles) {
    for (const BlockedTile::StageSteps& stage : stages) {
      for (const Step* step : stage.steps) zeros &= ~step->targets;
      for (const Step* flip : stage.flips) zeros &= ~flip->targets;
    }
    tile.zeros = zeros & ~tile.wires;
  }
}

class Planner {
 public:
  enum Purpose { kOwnPlan, kOutline, kAlongOutline };

  /// The outline has its segments only if that is the purpose.
  struct Scheduled {
    Plan plan;
    Outline outline;
  };

  Planner(const Circuit& circuit, const Geometry& geometry, const PlanOptions& options,
          Purpose purpose)
      : gates_(collapseLadders(circuit)),
        qubits_(circuit.qubits()),
        geometry_(geometry),
        options_(options),
        purpose_(purpose),
        effort_(options.effort.value_or(effortFor(geometry, qubits_))) {}

  Scheduled search() const {
    Spelling first = cheaperSpelling();
    if (!effort_.compares) return schedule({&first, geometry_});
    std::vector<Alternative> alternatives = {{&first, geometry_}};
    Spelling other{{}, false, false};
    if (!options_.hasFlips && mixesUnderControl(first.fused)) {
      other.fused = finished(fuseWith(gates_, false));
      alternatives.push_back({&other, geometry_});
    }
    const bool triesHalfLines = geometry_.costs.passInHalfLines > 0 && qubits_ > geometry_.tileBits;
    if (triesHalfLines && isShort()) {
      for (const Alternative& whole : std::vector(alternatives))
        alternatives.push_back(whole.inHalfLines());
    }
    auto [best, chosen] = cheapestOf(alternatives);
    if (triesHalfLines && !isShort() && keepCheaper(best, schedule(chosen.inHalfLines())))
      chosen = chosen.inHalfLines();
    if (options_.fromZeros && qubits_ > geometry_.tileBits) {
      std::vector<Step>& steps = chosen.spelling->fused.segments[0].steps;
      chosen.lateWires = lateWiresOf(steps, lowBits(qubits_) & ~lowBits(geometry_.lowBits));
      chosen.early = putOffWires(steps, chosen.lateWires);
      if (chosen.early > 0) keepCheaper(best, schedule(chosen));
    }
    return std::move(best);
  }

  Plan follow(const Outline& outline) const {
    Spelling spelling = cheaperSpelling();
    if (outline.lateWires != 0) putOffWires(spelling.fused.segments[0].steps, outline.lateWires);
    return schedule({&spelling, geometry_}, outline.segments).plan;
  }

 private:
  struct Spelling {
    FusedCircuit fused;
    bool hasFlips;
    bool respells;
  };

  struct Alternative {
    Spelling* spelling;
    Geometry geometry;
    /// The first `early` steps do not need the late wires, and are tiled before any other.
    uint64_t lateWires = 0;
    size_t early = 0;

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
    if (purpose_ != kOwnPlan) attachLoneFlips(fused);
    // An error may turn a control that is still 0 into a 1.
    const bool dropsIdle = options_.fromZeros && purpose_ != kOutline;
    if (dropsIdle) dropIdleSteps(fused);
    if (geometry_.permutationBits == 0) return fused;
    separatePermutations(fused, geometry_, options_.fromZeros);
    // A wire whose flips cancel in a permutation is still 0 after it.
    if (dropsIdle) dropIdleSteps(fused);
    return fused;
  }

  Spelling cheaperSpelling() const {
    const bool hasFlips = options_.hasFlips.value_or(true);
    const std::optional<RespelledGates> respelled =
        options_.respells.value_or(true) ? respellRotations(gates_, qubits_) : std::nullopt;
    FusedCircuit fused = fuseWith(respelled ? respelled->gates : gates_, hasFlips);
    if (respelled && !options_.respells) {
      FusedCircuit plain = fuseWith(gates_, hasFlips);
      // The other's flips may take further passes, so it must save a good part of the work.
      if (workOf(fused) >= 0.75 * workOf(plain))
        return {finished(std::move(plain)), hasFlips, false};
    }
    return {finished(std::move(fused)), hasFlips, respelled.has_value()};
  }

  bool keepCheaper(Scheduled& best, Scheduled other) const {
    if (estimatedSeconds(other.plan, geometry_) >= estimatedSeconds(best.plan, geometry_))
      return false;
    best = std::move(other);
    return true;
  }

  std::pair<Scheduled, Alternative> cheapestOf(const std::vector<Alternative>& alternatives) const {
    const bool atOnce = omp_get_max_threads() > 1 && isShort();
    std::vector<std::future<Scheduled>> plans;
    for (const Alternative& alternative : alternatives) {
      const std::launch when = atOnce && !plans.empty() ? std::launch::async | std::launch::deferred
                                                        : std::launch::deferred;
      plans.push_back(std::async(when, [&] { return schedule(alternative); }));
    }
    std::pair best(plans[0].get(), alternatives[0]);
    for (size_t at = 1; at < plans.size(); ++at) {
      if (keepCheaper(best.first, plans[at].get())) best.second = alternatives[at];
    }
    return best;
  }

  // It searches for the tiles of those segments that `given` lacks.
  Scheduled schedule(const Alternative& alternative,
                     const std::vector<std::vector<TileOutline>>& given = {}) const {
    const auto& [fused, hasFlips, respells] = *alternative.spelling;
    const Geometry& geometry = alternative.geometry;
    Plan plan{qubits_, {}, fused.numbers, fused.angles, options_.fromZeros};
    Outline outline{geometry, plan.fromZeros, hasFlips, respells, alternative.lateWires};
    std::vector<int> unmoved(qubits_);
    std::iota(unmoved.begin(), unmoved.end(), 0);
    uint64_t zeros = options_.fromZeros ? lowBits(qubits_) : 0;
    size_t early = alternative.early;
    auto next = given.begin();
    for (const FusedCircuit::Segment& segment : fused.segments) {
      // A wide gate finds each wire at its own position.
      const std::vector<int>& home = segment.wide ? unmoved : fused.finalQubit;
      std::vector<BlockedTile> blocked;
      if (next != given.end() && takesOutline(segment)) {
        blocked = fillOutline(*next++, segment.steps, home, geometry, effort_);
      } else {
        blocked =
            blockTiles(tileSteps(segment.steps, home, geometry, effort_, std::exchange(early, 0)),
                       geometry, effort_);
      }
      if (purpose_ == kOutline && takesOutline(segment))
        outline.segments.emplace_back(blocked.begin(), blocked.end());
      markZeros(blocked, zeros);
      for (TilePass& pass : writeOps(blocked, plan.numbers, geometry.scalesShears))
        plan.passes.emplace_back(std::move(pass));
      if (!segment.wide) continue;
      zeros &= ~targetsOf(*segment.wide);
      plan.passes.push_back(*segment.wide);
    }
    return {std::move(plan), std::move(outline)};
  }

  std::vector<KeptGate> gates_;
  int qubits_;
  const Geometry& geometry_;
  const PlanOptions& options_;
  Purpose purpose_;
  Effort effort_;
};

}  // namespace

Effort effortFor(const Geometry& geometry, int qubits) {
  const double passSeconds = std::ldexp(geometry.costs.pass * 1e-12, qubits);
  return passSeconds < 1e-3 ? Effort() : kThorough;
}

Plan planCircuit(const Circuit& circuit, const Geometry& geometry, const PlanOptions& options) {
  return Planner(circuit, geometry, options, Planner::kOwnPlan).search().plan;
}

Outline outlineOf(const Circuit& circuit, const Geometry& geometry, const PlanOptions& options) {
  return Planner(circuit, geometry, options, Planner::kOutline).search().outline;
}

Plan planAlong(const Circuit& circuit, const Outline& outline) {
  const PlanOptions options{outline.fromZeros, outline.hasFlips, {}, outline.respells};
  return Planner(circuit, outline.geometry, options, Planner::kAlongOutline).follow(outline);
}

}  // namespace paddle
