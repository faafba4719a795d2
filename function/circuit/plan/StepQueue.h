#pragma once

#include <vector>

#include "paddle/function/circuit/plan/Step.h"

namespace paddle {

/// Steps that wait to be scheduled. It finds a small set of wires on which many can run. Only
/// targets must be in the set, and steps that share no more than controls may pass each other.
class StepQueue {
 public:
  /// A set may have `size` wires, of which at most `strangers` are outside `familiar`.
  struct Budget {
    int size;
    uint64_t familiar;
    int strangers;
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

 private:
  void findNeeds(const Budget& budget);
  uint64_t bestSet(const Budget& budget, size_t beam) const;

  std::vector<const Step*> steps_;
  size_t window_;
  size_t head_ = 0;
  uint64_t allTargets_ = 0;
  /// For each step from the head on: its targets, and those of every step that must precede it.
  std::vector<uint64_t> needs_;
};

/// How widely to search, so that planning stays a small part of the time.
inline size_t searchBeam(size_t qubits) { return qubits < 24 ? 1 : 4; }

}  // namespace paddle
