#pragma once

#include "paddle/function/circuit/Circuit.h"
#include "paddle/math/Random.h"

namespace paddle {

/// Every kind of gate that fits: each standard one, and matrices of every width, unitary, diagonal
/// or neither, some with further controls. With `wide` false no matrix has more than two targets.
Circuit randomCircuit(int qubits, int gates, int parameters, bool wide, Random& random);

/// A reflection with a phase on each row: dense, and unitary.
std::vector<complex128> randomUnitary(size_t side, Random& random);

/// Rich in what the planner rewrites: runs of X, CX and Toffolis, ladders of CX around phases,
/// Pauli rotations, swaps and controlled gates in other gates' spelling, and small dense matrices.
Circuit randomStructuredCircuit(int qubits, int pieces, int parameters, Random& random);

/// X gates with `least` to `most` controls each.
Circuit randomFlips(int qubits, int gates, int least, int most, Random& random);

/// Many CX, among which the last qubit is computed and returned to 0. It then controls two gates.
Circuit randomWithAncilla(int qubits, Random& random);

/// The circuit with about so many further X, Y and Z, anywhere.
Circuit withRandomPaulis(const Circuit& circuit, int count, Random& random);

/// Layers of one-qubit gates, a third of them real, with CZ on random pairs between them.
Circuit randomLayers(int qubits, int layers, Random& random);

}  // namespace paddle
