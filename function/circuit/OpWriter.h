// The planner's last part: turns scheduled steps into operations on blocks.
#pragma once

#include "paddle/function/circuit/Fusion.h"
#include "paddle/function/circuit/Plan.h"

namespace paddle {

/// Phases commute with each other and with controls, so each waits until a step targets one of its
/// wires, and then mostly rides along with that step. A one-qubit unitary is a real rotation
/// between two phases, and those wait too. That halves its arithmetic.
class OpWriter {
 public:
  explicit OpWriter(const std::vector<complex128>& numbers) : numbers_(numbers) {}

  /// Operations go to this stage from now on. `position` gives each wire's.
  void beginStage(Stage& stage, const std::vector<int>& position);
  void write(const Step& step);
  /// Applies every phase that is still waiting.
  void flush();

 private:
  void wait(const Term& term);
  void writeUnitary(int wire, const complex128* matrix);
  void writeRotation(int wire, BlockOp op);
  /// Applies the phases that involve one of `wires`, or all of them for 0.
  void applyWaiting(uint64_t wires, BlockOp* rider);
  uint64_t positionsOf(uint64_t wires) const;
  unsigned inBlock(uint64_t wires) const;
  uint64_t outsideBlock(uint64_t wires) const { return positionsOf(wires) & ~blockPositions_; }

  const std::vector<complex128>& numbers_;
  Stage* stage_ = nullptr;
  const std::vector<int>* position_ = nullptr;
  uint64_t blockPositions_ = 0;
  /// Their masks are of wires.
  std::vector<Term> waiting_;
  complex128 scale_ = 1;
};

}  // namespace paddle
