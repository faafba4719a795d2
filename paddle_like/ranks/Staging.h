// A circuit for a state that is split over ranks, as stages that need no communication.
//
// The high bits of an amplitude's index are global: they are its rank's number. A gate needs a
// qubit at a local position only if it mixes that qubit's two values, which no control or diagonal
// does.
#pragma once

#include <utility>

#include "paddle/function/circuit/Circuit.h"

namespace paddle {

/// Which bit of the index each qubit is.
struct Placement {
  /// Every qubit is at its own position.
  Placement(int qubits, int globalCount);

  uint64_t globalQubits() const;

  /// Positions from this one on are global.
  int localCount;
  std::vector<int> position;
};

/// Pairs of a global and a local position, which trade their qubits in one all-to-all.
using Exchange = std::vector<std::pair<int, int>>;

/// The share of its piece that each rank sends.
double shareSent(const Exchange& exchange);

struct RankStage {
  /// It comes first, and may be empty.
  Exchange exchange;
  /// They act on positions.
  std::vector<CircuitGate> gates;
  /// What `stageCircuit` chose: the global qubits, each by its number before the circuit's swaps.
  uint64_t globalWires = 0;
};

// These three move `placement` on to where the qubits are afterwards.

/// There must be at least six local positions. The state of all zeros is the same in every
/// placement, so with `fromZeros` the first stage needs no exchange. The first stages take the
/// global wires that are `given`, and only those of further stages are searched for.
std::vector<RankStage> stageCircuit(const Circuit& circuit, Placement& placement, bool fromZeros,
                                    const std::vector<uint64_t>& given = {});
/// There must be room for the qubits.
Exchange makeLocal(uint64_t qubits, Placement& placement);
/// Takes every qubit to its own position.
std::vector<RankStage> restoreOrder(Placement& placement);

/// Adds what one rank runs of a stage to `local`, which has the local qubits and the parameters.
Circuit circuitOfRank(const RankStage& stage, Circuit local, int rank);

}  // namespace paddle
