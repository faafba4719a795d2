#pragma once

#include <array>
#include <vector>

#include "paddle/function/circuit/plan/Step.h"

namespace paddle {

/// Goes through steps in order, and hands marks on from each to those that must follow it. Steps
/// that share no more than controls may pass each other.
class Dependencies {
 public:
  /// The step's `own` marks, and those of every step that must precede it.
  uint64_t next(const Step& step, uint64_t own);

 private:
  /// What a step inherits from a wire that it targets, and from one that only controls it.
  std::array<uint64_t, 64> asTarget_{};
  std::array<uint64_t, 64> asControl_{};
};

std::vector<const Step*> pointersTo(const std::vector<Step>& steps);

/// Steps that wait to be scheduled. It finds a small set of wires on which many can run. Only
/// targets must be in the set.
class StepQueue {
 public:
  /// A set may have `size` wires, of which at most `strangers` are outside `familiar`.
  struct Budget {
    int size;
    uint64_t familiar;
    int strangers;
    /// Whether flips, and what must follow them, are left in the queue.
    bool leavesFlips = false;
  };

  /// It looks at most `window` steps ahead, which keeps planning linear in a circuit's length.
  StepQueue(std::vector<const Step*> steps, size_t window);

  bool empty() const { return head_ == steps_.size(); }

  struct Batch {
    /// The steps' targets.
    uint64_t wires = 0;
    std::vector<const Step*> steps;
  };

  /// Removes the most work that it can find, keeping the best `beam` sets of each size as it
  /// searches.
  Batch take(const Budget& budget, size_t beam);
  /// Removes the flips that no other kind of step must precede, up to the window.
  std::vector<const Step*> takeFlips() { return takeOn(allTargets_, allTargets_, kFlips); }

  enum Kinds { kAll, kFlips, kAllButFlips };
  /// Removes up to `most` steps of those kinds that can run on `wires`, with no search. It looks
  /// ahead only until none could run on any of `watched`.
  std::vector<const Step*> takeOn(uint64_t wires, uint64_t watched, Kinds kinds,
                                  size_t most = SIZE_MAX);
  std::vector<const Step*> left() const {
    return {steps_.begin() + static_cast<ptrdiff_t>(head_), steps_.end()};
  }

 private:
  Batch takeWithin(uint64_t wires);
  void findNeeds(const Budget& budget);
  uint64_t bestSet(const Budget& budget, size_t beam) const;

  std::vector<const Step*> steps_;
  size_t window_;
  size_t head_ = 0;
  uint64_t allTargets_ = 0;
  /// For each step from the head on: its targets, and those of every step that must precede it.
  std::vector<uint64_t> needs_;
};

}  // namespace paddle
