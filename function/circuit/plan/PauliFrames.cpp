#include "paddle/function/circuit/plan/PauliFrames.h"

#include <algorithm>
#include <utility>

#include "paddle/function/circuit/plan/SmallMatrices.h"
#include "paddle/math/base/Bits.h"

namespace paddle {
namespace {

// By number: bit 0 says that it flips, and bit 1 that it has a sign.
const std::array<Matrix2, 4> kPaulis = {kIdentity2, kFlip, Matrix2{1, 0, 0, -1},
                                        Matrix2{0, complex128(0, -1), complex128(0, 1), 0}};

struct Image {
  /// The nearest of `kPaulis`, apart from a sign.
  size_t pauli;
  bool isNegated;
  /// The square of how far it is from that.
  double error;
};

// What a Pauli matrix after the gate comes to before it.
Image imageOf(size_t pauli, const Matrix2& gate) {
  const Matrix2 m = adjoint(gate) * kPaulis[pauli] * gate;
  const std::array<double, 4> parts = {0, m[2].real(), m[0].real(), m[2].imag()};
  const auto* largest = std::max_element(
      parts.begin(), parts.end(), [](double a, double b) { return std::abs(a) < std::abs(b); });
  Image image{static_cast<size_t>(largest - parts.begin()), *largest < 0, 0};
  for (const double& part : parts) image.error += &part == largest ? 0 : part * part;
  return image;
}

bool isClifford(const Matrix2& gate) {
  constexpr double kRounding = 1e-15;
  return isUnitary(gate.data()) &&
         imageOf(1, gate).error + imageOf(2, gate).error < kRounding * kRounding;
}

// For a fixed gate on one qubit.
std::optional<Matrix2> matrixOf(const CircuitGate& gate) {
  if (const auto* matrix = std::get_if<MatrixGate>(&gate.action);
      matrix != nullptr && gate.controls == 0 && gate.targets.size() == 1) {
    const std::vector<complex128>& m = matrix->entries;
    return Matrix2{m[0], m[1], m[2], m[3]};
  }
  const auto* phase = std::get_if<PhaseGate>(&gate.action);
  if (phase == nullptr || countBits(gate.controls) != 1 || !phase->angle.isNumber())
    return std::nullopt;
  return Matrix2{1, 0, 0, std::polar(1.0, phase->angle.number())};
}

// With masks of qubits, for a rotation without controls or a phase on a parity.
std::optional<PauliRotationGate> rotationOf(const KeptGate& kept) {
  const CircuitGate& gate = *kept.gate;
  if (kept.parity != 0) return PauliRotationGate{0, kept.parity, parityAnglesOf(gate).turn};
  const auto* rotation = std::get_if<PauliRotationGate>(&gate.action);
  if (rotation == nullptr || gate.controls != 0) return std::nullopt;
  return PauliRotationGate{scatterBits(rotation->flips, gate.targets),
                           scatterBits(rotation->signs, gate.targets), rotation->angle};
}

class Respeller {
 public:
  explicit Respeller(int qubits) : held_(qubits, kIdentity2) {}

  void add(const KeptGate& kept) {
    const CircuitGate& gate = *kept.gate;
    const uint64_t qubits = maskOf(gate.targets) | gate.controls;
    if (const std::optional<PauliRotationGate> rotation = rotationOf(kept)) {
      if (kept.parity != 0) make({{}, 0, PhaseGate{parityAnglesOf(gate).everywhere}});
      return addRotation(beforeHeld(*rotation));
    }
    if (const std::optional<Matrix2> matrix = matrixOf(gate); matrix && isClifford(*matrix)) {
      held_[lowestBit(qubits)] = *matrix * held_[lowestBit(qubits)];
      return;
    }
    release(qubits);
    result_.gates.push_back(kept);
  }

  RespelledGates finish() {
    release(lowBits(static_cast<int>(held_.size())));
    return std::move(result_);
  }

 private:
  PauliRotationGate beforeHeld(const PauliRotationGate& after) const {
    PauliRotationGate before;
    bool isNegated = false;
    for (const int qubit : BitsOf(after.flips | after.signs)) {
      const size_t pauli = (after.flips >> qubit & 1) | (after.signs >> qubit & 1) << 1;
      const Image image =
          held_[qubit] == kIdentity2 ? Image{pauli, false, 0} : imageOf(pauli, held_[qubit]);
      before.flips |= hasBit(image.pauli, 0) ? bit(qubit) : 0;
      before.signs |= hasBit(image.pauli, 1) ? bit(qubit) : 0;
      isNegated = isNegated != image.isNegated;
    }
    before.angle = isNegated ? -after.angle : after.angle;
    return before;
  }

  // Between the CX, a string with y letters Y has X on the pivot if y is even, and else Y. It keeps
  // a Z wherever else it had a sign, and it is negated once for each pair of Y.
  void addRotation(const PauliRotationGate& rotation) {
    if (rotation.flips != spread_) close();
    if (rotation.flips == 0) {
      const std::vector<int> qubits = listBits(rotation.signs);
      return make(
          {qubits, 0, PauliRotationGate{0, gatherBits(rotation.signs, qubits), rotation.angle}});
    }
    if (spread_ == 0) {
      spread_ = rotation.flips;
      makeFlips();
    }
    const int pivot = lowestBit(spread_);
    makeSigns(rotation.signs & ~bit(pivot));
    const int y = countBits(rotation.flips & rotation.signs);
    make({{pivot},
          0,
          PauliRotationGate{1, y % 2 == 0 ? 0U : 1U,
                            y / 2 % 2 == 0 ? rotation.angle : -rotation.angle}});
  }

  void makeFlips() {
    for (const int qubit : BitsOf(spread_ & (spread_ - 1)))
      makeMatrix(kFlip, qubit, bit(lowestBit(spread_)));
  }

  void makeSigns(uint64_t wanted) {
    for (const int qubit : BitsOf(wanted ^ signs_))
      makeMatrix(kPaulis[2], qubit, bit(lowestBit(spread_)));
    signs_ = wanted;
  }

  void close() {
    makeSigns(0);
    makeFlips();
    spread_ = 0;
  }

  void release(uint64_t qubits) {
    if ((qubits & (spread_ | signs_)) != 0) close();
    for (const int qubit : BitsOf(qubits)) {
      if (held_[qubit] != kIdentity2) makeMatrix(std::exchange(held_[qubit], kIdentity2), qubit, 0);
    }
  }

  void makeMatrix(const Matrix2& matrix, int target, uint64_t controls) {
    make({{target}, controls, MatrixGate{{matrix.begin(), matrix.end()}}});
  }

  void make(CircuitGate gate) {
    result_.gates.push_back({&result_.made.emplace_back(std::move(gate))});
  }

  /// The product of each qubit's Clifford gates that are yet to come.
  std::vector<Matrix2> held_;
  /// The last rotation's flips, whose lowest is its pivot, and the qubits of its CZ. Both its CX
  /// and its CZ are yet to be undone.
  uint64_t spread_ = 0;
  uint64_t signs_ = 0;
  RespelledGates result_;
};

}  // namespace

std::optional<RespelledGates> respellRotations(const std::vector<KeptGate>& gates, int qubits) {
  const auto isWide = [](const KeptGate& kept) {
    const std::optional<PauliRotationGate> rotation = rotationOf(kept);
    return rotation && countBits(rotation->flips | rotation->signs) > 2;
  };
  if (std::none_of(gates.begin(), gates.end(), isWide)) return std::nullopt;
  Respeller respeller(qubits);
  for (const KeptGate& gate : gates) respeller.add(gate);
  return respeller.finish();
}

}  // namespace paddle
