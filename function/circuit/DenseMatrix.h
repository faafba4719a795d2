// Small square matrices by rows, for the matrices of gates and channels.
#pragma once

#include "paddle/function/circuit/Circuit.h"

namespace paddle::dense {

using Matrix = std::vector<complex128>;

size_t sideOf(const Matrix& matrix);
Matrix identity(int qubits);
Matrix scaled(Matrix matrix, complex128 factor);
/// adjoint(a) a.
Matrix gram(const Matrix& a);
/// The largest size of an entry of `matrix - factor * identity`.
double distanceFromMultiple(const Matrix& matrix, double factor);
double meanOfDiagonal(const Matrix& matrix);
/// The first letter is for the low bit.
Matrix pauli(const std::string& letters);

/// Multiplies `matrix` from the left by `gate` on the bits `targets`, where `controls` are 1.
void apply(const Matrix& gate, const std::vector<int>& targets, uint64_t controls, Matrix& matrix);
/// The matrix on its targets of a gate whose angles are numbers. Throws for an evolution or a
/// channel.
Matrix ofAction(const CircuitGate& gate);
/// The product of gates, with `qubits[j]` as bit j. Controls that are not among them are ignored.
Matrix ofGates(const CircuitGate* first, const CircuitGate* end, const std::vector<int>& qubits);

/// The eigenvalues of a Hermitian matrix, ascending. Its rows become their eigenvectors.
std::vector<double> diagonalize(Matrix& hermitian);
/// With each eigenvalue's phase taken in (-pi, pi].
Matrix power(const Matrix& unitary, double exponent);

}  // namespace paddle::dense
