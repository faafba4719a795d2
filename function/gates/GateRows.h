// Which amplitudes a gate changes. The CPU and the GPU share this plan.
#pragma once

#include "paddle/function/gates/GateOp.h"
#include "paddle/math/base/Bits.h"

namespace paddle {

/// A state splits into groups, one for each value of the bits that are neither target nor control.
/// In a group, the gate changes only `count` amplitudes, its rows: Z has one, and fSim three.
struct GateRows {
  explicit GateRows(const GateProblem& problem) : kind(problem.kind) {
    fixedMask = problem.controlMask;
    for (int j = 0; j < problem.targetCount; ++j) fixedMask |= uint64_t{1} << problem.targets[j];
    groups = uint64_t{1} << (problem.qubits - __builtin_popcountll(fixedMask));

    const bool keepsFirst =
        kind != GateKind::kMatrix && kind != GateKind::kX && kind != GateKind::kY;
    const int end = (1 << problem.targetCount) - (kind == GateKind::kSwap ? 1 : 0);
    for (int index = keepsFirst ? 1 : 0; index < end; ++index) {
      uint64_t row = problem.controlMask;
      for (int j = 0; j < problem.targetCount; ++j) {
        row |= static_cast<uint64_t>(index >> j & 1) << problem.targets[j];
      }
      bits[count++] = row;
    }
  }

  /// Whether the gate has no numbers. Row r then becomes row `count - 1 - r` times
  /// i^`quarterTurns(r)`, which needs no arithmetic.
  bool onlyMoves() const {
    return kind != GateKind::kMatrix && kind != GateKind::kZPow && kind != GateKind::kFsim;
  }

  int quarterTurns(int row) const {
    if (kind == GateKind::kY) return row == 0 ? 3 : 1;
    return kind == GateKind::kZ ? 2 : 0;
  }

  /// For a gate with numbers: which of them is the entry (row, col) of the matrix on the rows, or
  /// -1 where that is zero.
  int numberIndex(int row, int col) const {
    if (kind != GateKind::kFsim) return row * count + col;
    if (row < 2 && col < 2) return 2 * row + col;
    return row == col ? 4 : -1;
  }

  GateKind kind;
  /// The targets' and the controls' bits.
  uint64_t fixedMask = 0;
  /// In one state.
  uint64_t groups = 0;
  int count = 0;
  /// The fixed bits of each row's index.
  std::array<uint64_t, kMaxGateRows> bits;
};

/// The entry (row, col) of the matrix on the rows, for numbers on the host.
template <class T>
T gateEntry(const GateProblem& problem, const GateRows& rows, int row, int col) {
  const int index = rows.numberIndex(row, col);
  return index < 0 ? T()
                   : static_cast<const T*>(problem.numbers.data)[problem.numbers.offset(index)];
}

}  // namespace paddle
