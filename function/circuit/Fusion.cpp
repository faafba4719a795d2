#include "paddle/function/circuit/Fusion.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "paddle/math/Arithmetic.h"
#include "paddle/math/Bits.h"

namespace paddle {
namespace {

using Matrix2 = std::array<complex128, 4>;

constexpr Matrix2 kIdentity2 = {1, 0, 0, 1};
constexpr Matrix2 kFlip = {0, 1, 1, 0};
constexpr Matrix4 kIdentity4 = {1, 0, 0, 0, /**/ 0, 1, 0, 0, /**/ 0, 0, 1, 0, /**/ 0, 0, 0, 1};
// The square of what counts as rounding in a product of a few matrices.
constexpr double kNoise = 1e-31;

// Multiply-adds for each amplitude. Gates on one pair that cost this much go as one 4 x 4 matrix,
// which costs 16, but takes in the gates before and after them for nothing.
constexpr int kCostToFuse = 10;

template <size_t kSize>
std::array<complex128, kSize> operator*(const std::array<complex128, kSize>& a,
                                        const std::array<complex128, kSize>& b) {
  constexpr size_t kSide = kSize == 4 ? 2 : 4;
  std::array<complex128, kSize> product{};
  for (size_t at = 0; at < kSize; ++at) {
    for (size_t k = 0; k < kSide && a[at] != 0.0; ++k) {
      product[at / kSide * kSide + k] += times(a[at], b[at % kSide * kSide + k]);
    }
  }
  return product;
}

// The matrix on bit `target` of two, perhaps controlled by the other.
Matrix4 widened(const Matrix2& matrix, int target, bool controlled) {
  Matrix4 wide = kIdentity4;
  for (int other = controlled ? 1 : 0; other < 2; ++other) {
    const auto index = [&](int own) { return own << target | other << (1 - target); };
    for (int at = 0; at < 4; ++at) wide[4 * index(at / 2) + index(at % 2)] = matrix[at];
  }
  return wide;
}

// Terms divide entries by each other, so these must be of about size 1.
bool isPhaseDiagonal(const complex128* matrix, size_t side) {
  for (size_t at = 0; at < side * side; ++at) {
    const double square = std::norm(matrix[at]);
    if (!(at % (side + 1) == 0 ? std::abs(square - 1) < 1e-3 : square < kNoise)) return false;
  }
  return true;
}

class Fuser {
 public:
  explicit Fuser(int qubits) : wireOf_(qubits), waiting_(qubits, kIdentity2), blockOf_(qubits) {
    std::iota(wireOf_.begin(), wireOf_.end(), 0);
    result_.segments.emplace_back();
  }

  void add(const CircuitGate& gate) {
    uint64_t controls = 0;
    for (const int qubit : BitsOf(gate.controls)) controls |= bit(wireOf_[qubit]);
    const std::vector<complex128>& m = gate.matrix;
    if (gate.kind == CircuitGate::kPhase) {
      addPhase(gate.angle, controls);
    } else if (gate.kind == CircuitGate::kRotation) {
      addRotation(gate.angle, wireOf_[gate.targets[0]], controls);
    } else if (gate.kind == CircuitGate::kEvolution) {
      addWide(onWires(gate, controls));
    } else if (gate.targets.size() == 1) {
      addSingle({m[0], m[1], m[2], m[3]}, wireOf_[gate.targets[0]], controls);
    } else if (isSwap(m)) {
      addSwap(wireOf_[gate.targets[0]], wireOf_[gate.targets[1]], controls);
    } else {
      addSeveral(onWires(gate, controls));
    }
  }

  FusedCircuit finish() {
    settle(lowBits(static_cast<int>(wireOf_.size())));
    result_.finalQubit.resize(wireOf_.size());
    for (size_t qubit = 0; qubit < wireOf_.size(); ++qubit) {
      result_.finalQubit[wireOf_[qubit]] = static_cast<int>(qubit);
    }
    return std::move(result_);
  }

 private:
  struct Single {
    Matrix2 matrix;
    int target;
    uint64_t controls;
  };

  // Consecutive gates on one pair of wires, from the first that needs both to the last.
  struct Block {
    std::array<int, 2> wires;
    std::array<Matrix2, 2> before;
    Matrix4 product = kIdentity4;
    int cost = 0;
    std::vector<Single> parts;
  };

  CircuitGate onWires(CircuitGate gate, uint64_t controls) const {
    for (int& target : gate.targets) target = wireOf_[target];
    gate.controls = controls;
    return gate;
  }

  void addPhase(const Angle& angle, uint64_t controls) {
    if (angle.isNumber() && controls != 0) {
      return addSingle({1, 0, 0, std::polar(1.0, angle.number())}, lowestBit(controls),
                       controls & (controls - 1));
    }
    settle(controls);
    emit(angle.isNumber() ? Step{Step::kTerm, 0, 0, std::polar(1.0, angle.number())}
                          : Step{Step::kTerm, 0, controls, 1, bind(angle)});
  }

  void addRotation(const Angle& angle, int target, uint64_t controls) {
    const auto rotate = [&](const Angle& halfAngle) {
      settle(bit(target));
      emit({Step::kRotation, bit(target), 0, 1, bind(halfAngle)});
    };
    if (angle.isNumber()) {
      const complex128 turn = std::polar(1.0, angle.number() / 2);
      return addSingle({turn.real(), -turn.imag(), turn.imag(), turn.real()}, target, controls);
    }
    if (controls == 0) return rotate(angle / 2);
    // Between two X, the second half turns the same way as the first; without them it undoes it.
    for (const double quarter : {4, -4}) {
      rotate(angle / quarter);
      addSingle(kFlip, target, controls);
    }
  }

  void addSwap(int& first, int& second, uint64_t controls) {
    if (controls == 0) return std::swap(first, second);
    addSingle(kFlip, first, bit(second));
    addSingle(kFlip, second, bit(first) | controls);
    addSingle(kFlip, first, bit(second));
  }

  void addSingle(const Matrix2& matrix, int target, uint64_t controls) {
    if (controls == 0) {
      waiting_[target] = matrix * waiting_[target];
    } else if (countBits(controls) == 1) {
      append(blockOn(bit(target) | controls), {matrix, target, controls});
    } else {
      settle(bit(target) | controls);
      emitSingle({matrix, target, controls});
    }
  }

  void addSeveral(CircuitGate gate) {
    const uint64_t targets = maskOf(gate.targets);
    if (gate.targets.size() == 2 && gate.controls == 0) {
      Matrix4 matrix;
      std::copy(gate.matrix.begin(), gate.matrix.end(), matrix.begin());
      Block& block = blockOn(targets);
      block.product =
          (gate.targets[0] < gate.targets[1] ? matrix : kSwap * matrix * kSwap) * block.product;
      block.cost = kCostToFuse;
      return;
    }
    if (!isPhaseDiagonal(gate.matrix.data(), bit(countBits(targets))))
      return addWide(std::move(gate));
    settle(targets | gate.controls);
    emitDiagonal(gate.matrix.data(), gate.targets, gate.controls);
  }

  void addWide(CircuitGate gate) {
    settle(maskOf(gate.targets) | gate.controls);
    result_.segments.back().wide = std::move(gate);
    result_.segments.emplace_back();
  }

  Matrix2 takeWaiting(int wire) { return std::exchange(waiting_[wire], kIdentity2); }

  Block& blockOn(uint64_t wires) {
    const int low = lowestBit(wires);
    const int high = lowestBit(wires & (wires - 1));
    if (blockOf_[low] != nullptr && blockOf_[low] == blockOf_[high]) {
      for (const int wire : {low, high}) append(*blockOf_[low], {takeWaiting(wire), wire, 0});
    } else {
      close(low);
      close(high);
      blockOf_[low] = blockOf_[high] =
          std::make_shared<Block>(Block{{low, high}, {takeWaiting(low), takeWaiting(high)}});
    }
    return *blockOf_[low];
  }

  static void append(Block& block, const Single& gate) {
    if (gate.matrix == kIdentity2) return;
    const bool controlled = gate.controls != 0;
    block.product =
        widened(gate.matrix, gate.target == block.wires[1] ? 1 : 0, controlled) * block.product;
    if (block.cost >= kCostToFuse) return;
    block.cost += isPhaseDiagonal(gate.matrix.data(), 2) ? 1 : controlled ? 8 : 4;
    block.parts.push_back(gate);
  }

  void close(int wire) {
    const std::shared_ptr<Block> block = blockOf_[wire];
    if (!block) return;
    const auto [low, high] = block->wires;
    blockOf_[low] = blockOf_[high] = nullptr;
    const bool diagonal = isPhaseDiagonal(block->product.data(), 4);
    if (block->cost >= kCostToFuse && !diagonal) {
      const Matrix4 whole = widened(takeWaiting(low), 0, false) *
                            (widened(takeWaiting(high), 1, false) * block->product) *
                            widened(block->before[0], 0, false) *
                            widened(block->before[1], 1, false);
      return emit({Step::kPair, bit(low) | bit(high), 0, 1, -1, keep(whole)});
    }
    emitSingle({block->before[0], low, 0});
    emitSingle({block->before[1], high, 0});
    if (diagonal) return emitDiagonal(block->product.data(), {low, high}, 0);
    for (const Single& part : block->parts) emitSingle(part);
  }

  // Emits everything that has been held back on these wires.
  void settle(uint64_t wires) {
    for (const int wire : BitsOf(wires)) {
      close(wire);
      emitSingle({takeWaiting(wire), wire, 0});
    }
  }

  void emitSingle(const Single& gate) {
    if (gate.matrix == kIdentity2) return;
    if (isPhaseDiagonal(gate.matrix.data(), 2)) {
      return emitDiagonal(gate.matrix.data(), {gate.target}, gate.controls);
    }
    emit({Step::kSingle, bit(gate.target), gate.controls, 1, -1, keep(gate.matrix)});
  }

  // Entry j is the product of the terms of all subsets of j's bits.
  void emitDiagonal(const complex128* matrix, const std::vector<int>& targets, uint64_t controls) {
    const size_t side = size_t{1} << targets.size();
    std::vector<complex128> terms(side);
    for (size_t j = 0; j < side; ++j) terms[j] = matrix[j * (side + 1)];
    for (size_t step = 1; step < side; step *= 2) {
      for (size_t j = step; j < side; j = (j + 1) | step) {
        terms[j] = times(terms[j], std::conj(terms[j ^ step])) / std::norm(terms[j ^ step]);
      }
    }
    for (size_t j = 0; j < side; ++j) {
      if (std::norm(terms[j] - 1.0) >= kNoise) {
        emit({Step::kTerm, 0, controls | scatterBits(j, targets), terms[j]});
      }
    }
  }

  void emit(const Step& step) { result_.segments.back().steps.push_back(step); }

  template <size_t kSize>
  size_t keep(const std::array<complex128, kSize>& matrix) {
    result_.numbers.insert(result_.numbers.end(), matrix.begin(), matrix.end());
    return result_.numbers.size() - kSize;
  }

  int bind(const Angle& angle) {
    result_.angles.push_back(angle);
    return static_cast<int>(result_.angles.size() - 1);
  }

  std::vector<int> wireOf_;
  /// The product of each wire's latest one-qubit gates. It comes after the wire's block.
  std::vector<Matrix2> waiting_;
  std::vector<std::shared_ptr<Block>> blockOf_;
  FusedCircuit result_;
};

}  // namespace

bool isSwap(const std::vector<complex128>& matrix) {
  return std::equal(matrix.begin(), matrix.end(), kSwap.begin(), kSwap.end());
}

FusedCircuit fuse(const Circuit& circuit) {
  Fuser fuser(circuit.qubits());
  for (const CircuitGate& gate : circuit.gates()) fuser.add(gate);
  return fuser.finish();
}

}  // namespace paddle
