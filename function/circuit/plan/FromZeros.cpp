#include "paddle/function/circuit/plan/FromZeros.h"

#include <algorithm>

#include "paddle/function/circuit/plan/StepQueue.h"
#include "paddle/math/base/Bits.h"

namespace paddle {
namespace {

// The steps before these wires cost a sixteenth.
constexpr int kLateWires = 4;

std::vector<uint64_t> needsOf(const std::vector<Step>& steps) {
  Dependencies dependencies;
  std::vector<uint64_t> needs;
  needs.reserve(steps.size());
  for (const Step& step : steps) needs.push_back(dependencies.next(step, step.targets));
  return needs;
}

size_t countEarly(const std::vector<uint64_t>& needs, uint64_t late) {
  return std::count_if(needs.begin(), needs.end(),
                       [&](uint64_t need) { return (need & late) == 0; });
}

}  // namespace

void dropIdleSteps(FusedCircuit& fused) {
  uint64_t zeros = ~uint64_t{0};
  for (FusedCircuit::Segment& segment : fused.segments) {
    size_t kept = 0;
    for (Step step : segment.steps) {
      if (auto* phase = std::get_if<ParityStep>(&step.action)) {
        step.controls &= ~(phase->parity & zeros);
        phase->parity &= ~zeros;
        if (phase->parity == 0) step.action = PhaseStep(phase->phase);
      }
      if ((step.controls & zeros) != 0) continue;
      zeros &= ~step.targets;
      segment.steps[kept++] = step;
    }
    segment.steps.resize(kept);
    if (segment.wide) zeros &= ~targetsOf(*segment.wide);
  }
}

uint64_t lateWiresOf(const std::vector<Step>& steps, uint64_t candidates) {
  const std::vector<uint64_t> needs = needsOf(steps);
  uint64_t late = 0;
  for (int round = 0; round < kLateWires && (candidates & ~late) != 0; ++round) {
    // A tie goes to the highest wire, which no tile takes just to fill up.
    std::pair<size_t, int> best;
    for (const int wire : BitsOf(candidates & ~late))
      best = std::max(best, {countEarly(needs, late | bit(wire)), wire});
    late |= bit(best.second);
  }
  return late;
}

size_t putOffWires(std::vector<Step>& steps, uint64_t late) {
  const std::vector<uint64_t> needs = needsOf(steps);
  std::vector<Step> sorted;
  sorted.reserve(steps.size());
  for (const bool early : {true, false}) {
    for (size_t at = 0; at < steps.size(); ++at) {
      if (((needs[at] & late) == 0) == early) sorted.push_back(steps[at]);
    }
  }
  steps = std::move(sorted);
  return countEarly(needs, late);
}

}  // namespace paddle
