#include "paddle/function/circuit/plan/StepQueue.h"

#include <algorithm>
#include <numeric>

#include "paddle/math/base/Bits.h"

namespace paddle {
namespace {

// A need that no set meets, since no circuit has this wire.
constexpr uint64_t kNever = bit(63);

// Baseline x86-64 has no instruction for `countBits`, and the search would wait for its calls.
int sizeOf(uint64_t wires) {
  const uint64_t pairs = wires - (wires >> 1 & 0x5555555555555555);
  const uint64_t fours = (pairs & 0x3333333333333333) + (pairs >> 2 & 0x3333333333333333);
  return static_cast<int>(((fours + (fours >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101 >> 56);
}

bool fits(uint64_t wires, const StepQueue::Budget& budget) {
  return wires < kNever && sizeOf(wires) <= budget.size &&
         sizeOf(wires & ~budget.familiar) <= budget.strangers;
}

struct Scored {
  uint64_t wires;
  int work;
};

// Adds the work to that of the same set, if that is there already.
void gather(std::vector<Scored>& sets, Scored own) {
  const auto same = std::find_if(sets.rbegin(), sets.rend(),
                                 [&](const Scored& set) { return set.wires == own.wires; });
  if (same == sets.rend()) return sets.push_back(own);
  same->work += own.work;
}

// Keeps the best few distinct sets, best first.
void offer(std::vector<Scored>& best, Scored candidate, size_t beam) {
  best.insert(std::find_if(best.begin(), best.end(),
                           [&](const Scored& other) { return other.work < candidate.work; }),
              candidate);
  if (best.size() > beam) best.pop_back();
}

}  // namespace

uint64_t Dependencies::next(const Step& step, uint64_t own) {
  for (const int wire : BitsOf(step.targets)) own |= asTarget_[wire];
  for (const int wire : BitsOf(step.controls)) own |= asControl_[wire];
  for (const int wire : BitsOf(step.targets)) asTarget_[wire] = asControl_[wire] = own;
  for (const int wire : BitsOf(step.controls)) asTarget_[wire] |= own;
  return own;
}

std::vector<const Step*> pointersTo(const std::vector<Step>& steps) {
  std::vector<const Step*> pointers(steps.size());
  std::iota(pointers.begin(), pointers.end(), steps.data());
  return pointers;
}

StepQueue::StepQueue(std::vector<const Step*> steps, size_t window)
    : steps_(std::move(steps)), window_(window) {
  for (const Step* step : steps_) allTargets_ |= step->targets;
}

void StepQueue::findNeeds(const Budget& budget) {
  Dependencies dependencies;
  uint64_t blocked = 0;
  needs_.clear();
  for (size_t at = head_; at < std::min(steps_.size(), head_ + window_); ++at) {
    const Step& step = *steps_[at];
    const uint64_t need =
        dependencies.next(step, budget.leavesFlips && step.isFlip() ? kNever : step.targets);
    needs_.push_back(need);
    if (fits(need, budget)) continue;
    blocked |= step.targets | step.controls;
    if ((allTargets_ & ~blocked) == 0) break;
  }
}

uint64_t StepQueue::bestSet(const Budget& budget, size_t beam) const {
  std::vector<Scored> options;
  for (size_t i = 0; i < needs_.size(); ++i) {
    const int work = sizeOf(steps_[head_ + i]->targets);
    if (work > 0 && fits(needs_[i], budget)) gather(options, {needs_[i], work});
  }

  std::vector<std::vector<Scored>> bySize(budget.size + 1);
  bySize[0] = {{0, 0}};
  Scored best{0, 0};
  std::vector<Scored> open;
  for (int size = 0; size <= budget.size; ++size) {
    for (const Scored& set : bySize[size]) {
      if (set.work > best.work) best = set;
      open.clear();
      for (const Scored& option : options) {
        const uint64_t grown = set.wires | option.wires;
        if (grown != set.wires && fits(grown, budget)) gather(open, {grown, option.work});
      }
      for (const Scored& option : open) {
        std::vector<Scored>& peers = bySize[sizeOf(option.wires)];
        const auto isSame = [&](const Scored& peer) { return peer.wires == option.wires; };
        if (std::any_of(peers.begin(), peers.end(), isSame)) continue;
        int work = set.work;
        for (const Scored& other : open)
          work += other.work & -static_cast<int>((other.wires & ~option.wires) == 0);
        offer(peers, {option.wires, work}, beam);
      }
    }
  }
  return best.wires;
}

StepQueue::Batch StepQueue::take(const Budget& budget, size_t beam) {
  findNeeds(budget);
  return takeWithin(fits(allTargets_, budget) ? allTargets_ : bestSet(budget, beam));
}

std::vector<const Step*> StepQueue::takeOn(uint64_t wires, uint64_t watched, Kinds kinds,
                                           size_t most) {
  Dependencies dependencies;
  uint64_t blocked = 0;
  needs_.clear();
  for (size_t at = head_; most > 0 && at < std::min(steps_.size(), head_ + window_); ++at) {
    const Step& step = *steps_[at];
    const bool isWanted = kinds == kAll || step.isFlip() == (kinds == kFlips);
    needs_.push_back(dependencies.next(step, isWanted ? step.targets : kNever));
    if ((needs_.back() & ~wires) == 0) {
      --most;
      continue;
    }
    blocked |= step.targets | step.controls;
    if ((watched & ~blocked) == 0) break;
  }
  return takeWithin(wires).steps;
}

StepQueue::Batch StepQueue::takeWithin(uint64_t wires) {
  Batch batch;
  std::vector<const Step*> passedOver;
  for (size_t i = 0; i < needs_.size(); ++i) {
    const Step* step = steps_[head_ + i];
    if ((needs_[i] & ~wires) != 0) {
      passedOver.push_back(step);
      continue;
    }
    batch.steps.push_back(step);
    batch.wires |= step->targets;
  }
  head_ += batch.steps.size();
  std::copy(passedOver.begin(), passedOver.end(), steps_.begin() + static_cast<ptrdiff_t>(head_));
  return batch;
}

}  // namespace paddle
