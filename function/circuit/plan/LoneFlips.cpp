#include "paddle/function/circuit/plan/LoneFlips.h"

#include <algorithm>
#include <utility>

#include "paddle/function/circuit/plan/SmallMatrices.h"
#include "paddle/math/base/Bits.h"

namespace paddle {
namespace {

// Each control that must be 0 doubles a step.
constexpr int kMostControls = 3;

bool isLone(const Step& step) { return step.isFlip() && step.controls == 0; }

// The wires on which an X cannot pass the step.
uint64_t barredBy(const Step& step) {
  const auto* odd = std::get_if<ParityStep>(&step.action);
  const uint64_t controls = step.controls & ~(odd != nullptr ? odd->parity : 0);
  const bool splits = (step.targets == 0 || step.isFlip()) && countBits(controls) <= kMostControls;
  return step.targets | (splits ? 0 : controls);
}

class Attacher {
 public:
  explicit Attacher(FusedCircuit& fused) : fused_(fused), matrixOfX_(fused.numbers.size()) {
    fused.numbers.insert(fused.numbers.end(), kFlip.begin(), kFlip.end());
  }

  void run(std::vector<Step>& steps) {
    for (const Step& step : std::exchange(steps, {})) addWithBareFlip(step, steps);
    std::reverse(steps.begin(), steps.end());
    sweep(steps, false);
    std::reverse(steps.begin(), steps.end());
    sweep(steps, true);
  }

 private:
  // A matrix with one entry in each row becomes phases, and a flip if it needs one.
  void addWithBareFlip(const Step& step, std::vector<Step>& out) const {
    const auto* single = std::get_if<SingleStep>(&step.action);
    if (single == nullptr || step.controls != 0) return out.push_back(step);
    const complex128* m = fused_.numbers.data() + single->matrix;
    const bool flips = std::norm(m[2]) > std::norm(m[0]);
    const Matrix2 rows = flips ? Matrix2{m[2], m[3], m[0], m[1]} : Matrix2{m[0], m[1], m[2], m[3]};
    // An error has added its own rounding to that of the product.
    if (!isUnitary(m) || std::norm(rows[1]) > 16 * kNoise) return out.push_back(step);
    out.push_back({0, 0, PhaseStep{rows[0]}});
    out.push_back({0, step.targets, PhaseStep{rows[3] / rows[0]}});
    if (flips) out.push_back({step.targets, 0, FlipStep{}});
  }

  // Carries each flip on to the next step that bars it. Backwards, a flip stays if there is none.
  // Forwards, it stays if one precedes it, and may otherwise go on to the end.
  void sweep(std::vector<Step>& steps, bool isForwards) {
    std::vector<uint64_t> barredFrom(steps.size() + 1, isForwards ? ~uint64_t{0} : 0);
    for (size_t at = steps.size(); at-- > 0;)
      barredFrom[at] = barredFrom[at + 1] | (isLone(steps[at]) ? 0 : barredBy(steps[at]));
    std::vector<Step> out;
    out.reserve(steps.size());
    uint64_t moving = 0;
    uint64_t staying = 0;
    for (const Step& step : steps) {
      if (isLone(step) && (step.targets & barredFrom[&step - steps.data()] & ~staying) != 0) {
        moving ^= step.targets;
        continue;
      }
      // Flips run between stages, so one that is to share a stage must be a matrix.
      for (const int wire : BitsOf(moving & barredBy(step))) {
        out.push_back({bit(wire), 0, FlipStep{}});
        if (!step.isFlip() && hasBit(step.targets, wire))
          out.back().action = SingleStep{matrixOfX_};
      }
      moving &= ~barredBy(step);
      if (isForwards) staying |= barredBy(step);
      addInverted(step, moving & step.controls, out);
    }
    for (const int wire : BitsOf(moving)) out.push_back({bit(wire), 0, FlipStep{}});
    steps = std::move(out);
  }

  // A step acts where a wire is 0 if it acts everywhere, and is undone where the wire is 1.
  void addInverted(Step step, uint64_t wires, std::vector<Step>& out) {
    if (wires == 0) return out.push_back(step);
    const uint64_t wire = bit(lowestBit(wires));
    auto* odd = std::get_if<ParityStep>(&step.action);
    if (odd == nullptr || (odd->parity & wire) == 0)
      addInverted({step.targets, step.controls & ~wire, step.action}, wires & ~wire, out);
    if (PhaseStep* phase = odd != nullptr ? &odd->phase : std::get_if<PhaseStep>(&step.action)) {
      phase->factor = 1.0 / phase->factor;
      if (phase->angle >= 0) {
        fused_.angles.push_back(-fused_.angles[phase->angle]);
        phase->angle = static_cast<int>(fused_.angles.size() - 1);
      }
    }
    addInverted(step, wires & ~wire, out);
  }

  FusedCircuit& fused_;
  size_t matrixOfX_;
};

}  // namespace

void attachLoneFlips(FusedCircuit& fused) {
  Attacher attacher(fused);
  for (FusedCircuit::Segment& segment : fused.segments) attacher.run(segment.steps);
}

}  // namespace paddle
