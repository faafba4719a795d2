#include "paddle/function/circuit/DenseMatrix.h"

#include <algorithm>
#include <cmath>

#include "paddle/function/circuit/GateAlgebra.h"
#include "paddle/function/circuit/Match.h"
#include "paddle/function/qr/Lapack.h"
#include "paddle/math/base/Arithmetic.h"
#include "paddle/math/base/Bits.h"
#include "paddle/math/base/Fail.h"

namespace paddle::dense {

size_t sideOf(const Matrix& matrix) { return std::lround(std::sqrt(matrix.size())); }

Matrix identity(int qubits) {
  Matrix matrix(bit(2 * qubits));
  for (size_t at = 0; at < matrix.size(); at += bit(qubits) + 1) matrix[at] = 1;
  return matrix;
}

Matrix scaled(Matrix matrix, complex128 factor) {
  for (complex128& entry : matrix) entry = times(entry, factor);
  return matrix;
}

Matrix gram(const Matrix& a) {
  const size_t side = sideOf(a);
  Matrix product(a.size());
  for (size_t at = 0; at < a.size(); ++at) {
    if (a[at] == 0.0) continue;
    for (size_t column = 0; column < side; ++column)
      product[at % side * side + column] += times(std::conj(a[at]), a[at / side * side + column]);
  }
  return product;
}

double distanceFromMultiple(const Matrix& matrix, double factor) {
  const size_t side = sideOf(matrix);
  double distance = 0;
  for (size_t at = 0; at < matrix.size(); ++at)
    distance = std::max(distance, std::norm(matrix[at] - (at % (side + 1) == 0 ? factor : 0)));
  return std::sqrt(distance);
}

double meanOfDiagonal(const Matrix& matrix) {
  const size_t side = sideOf(matrix);
  double sum = 0;
  for (size_t at = 0; at < matrix.size(); at += side + 1) sum += matrix[at].real();
  return sum / static_cast<double>(side);
}

Matrix pauli(const std::string& letters) {
  const complex128 i(0, 1);
  Matrix matrix = identity(static_cast<int>(letters.size()));
  for (int at = 0; at < static_cast<int>(letters.size()); ++at) {
    if (letters[at] == 'X') apply({0, 1, 1, 0}, {at}, 0, matrix);
    if (letters[at] == 'Y') apply({0, -i, i, 0}, {at}, 0, matrix);
    if (letters[at] == 'Z') apply({1, 0, 0, -1}, {at}, 0, matrix);
  }
  return matrix;
}

void apply(const Matrix& gate, const std::vector<int>& targets, uint64_t controls, Matrix& matrix) {
  const size_t side = sideOf(matrix);
  const size_t count = bit(static_cast<int>(targets.size()));
  const uint64_t others = ~maskOf(targets);
  const Matrix old = matrix;
  for (size_t row = 0; row < side; ++row) {
    if ((row & controls) != controls) continue;
    complex128* own = &matrix[row * side];
    std::fill_n(own, side, 0);
    for (size_t k = 0; k < count; ++k) {
      const complex128 factor = gate[gatherBits(row, targets) * count + k];
      if (factor == 0.0) continue;
      const complex128* source = &old[((row & others) | scatterBits(k, targets)) * side];
      for (size_t column = 0; column < side; ++column) own[column] += times(factor, source[column]);
    }
  }
}

Matrix ofAction(const CircuitGate& gate) {
  return match(
      gate.action, [](const MatrixGate& matrix) { return matrix.entries; },
      [](const PhaseGate& phase) { return Matrix{std::polar(1.0, phase.angle.number())}; },
      [](const RotationGate& rotation) {
        const double half = rotation.angle.number() / 2;
        return Matrix{std::cos(half), -std::sin(half), std::sin(half), std::cos(half)};
      },
      [](const EvolutionGate&) -> Matrix { fail("an evolution has no matrix here"); },
      [&](const PauliRotationGate& rotation) {
        std::string letters;
        for (size_t j = 0; j < gate.targets.size(); ++j)
          letters += "IXZY"[(rotation.flips >> j & 1) + 2 * (rotation.signs >> j & 1)];
        const double half = rotation.angle.number() / 2;
        Matrix matrix = scaled(pauli(letters), {0, -std::sin(half)});
        for (size_t at = 0; at < matrix.size(); at += sideOf(matrix) + 1)
          matrix[at] += std::cos(half);
        return matrix;
      },
      [](const Channel&) -> Matrix { refuseChannel(); });
}

Matrix ofGates(const CircuitGate* first, const CircuitGate* end, const std::vector<int>& qubits) {
  Matrix product = identity(static_cast<int>(qubits.size()));
  for (; first != end; ++first) {
    std::vector<int> targets = first->targets;
    for (int& target : targets) target = lowestBit(gatherBits(bit(target), qubits));
    apply(ofAction(*first), targets, gatherBits(first->controls, qubits), product);
  }
  return product;
}

// LAPACK reads a matrix by rows as its transpose, whose eigenvectors are the conjugates.
std::vector<double> diagonalize(Matrix& hermitian) {
  const auto side = static_cast<int>(sideOf(hermitian));
  const int workSize = 3 * side;
  std::vector<double> values(side);
  Matrix work(workSize);
  std::vector<double> realWork(workSize);
  int info = 0;
  LAPACK_zheev("V", "U", &side, hermitian.data(), &side, values.data(), work.data(), &workSize,
               realWork.data(), &info);
  if (info != 0) fail("the eigenvalues of a matrix were not found");
  for (complex128& entry : hermitian) entry = std::conj(entry);
  return values;
}

// The Schur form of a unitary matrix is diagonal, and the power of the transpose is the transpose
// of the power.
Matrix power(const Matrix& unitary, double exponent) {
  if (distanceFromMultiple(gram(unitary), 1) > 1e-10) fail("only a unitary matrix has a power");
  const auto side = static_cast<int>(sideOf(unitary));
  const int workSize = 3 * side;
  Matrix form = unitary;
  Matrix values(side);
  Matrix vectors(unitary.size());
  Matrix work(workSize);
  std::vector<double> realWork(side);
  int sorted = 0;
  int info = 0;
  LAPACK_zgees("V", "N", nullptr, &side, form.data(), &side, &sorted, values.data(), vectors.data(),
               &side, work.data(), &workSize, realWork.data(), nullptr, &info);
  if (info != 0) fail("the eigenvalues of a matrix were not found");
  Matrix result(unitary.size());
  for (size_t k = 0; k < values.size(); ++k) {
    const double phase = std::arg(values[k]);
    const complex128 raised =
        std::polar(1.0, exponent * (phase < 1e-12 - M_PI ? phase + 2 * M_PI : phase));
    const complex128* vector = &vectors[k * side];
    for (size_t at = 0; at < result.size(); ++at)
      result[at] += raised * vector[at % side] * std::conj(vector[at / side]);
  }
  return result;
}

}  // namespace paddle::dense
