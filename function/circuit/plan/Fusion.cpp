#include "paddle/function/circuit/plan/Fusion.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "paddle/function/circuit/GateAlgebra.h"
#include "paddle/function/circuit/Match.h"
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
  explicit Fuser(int qubits) : wireOf_(qubits), waiting_(qubits, kIdentity2), runOf_(qubits) {
    std::iota(wireOf_.begin(), wireOf_.end(), 0);
    result_.segments.emplace_back();
  }

  void add(const CircuitGate& gate) {
    uint64_t controls = 0;
    for (const int qubit : BitsOf(gate.controls)) controls |= bit(wireOf_[qubit]);
    match(
        gate.action, [&](const MatrixGate& matrix) { addMatrix(matrix, gate.targets, controls); },
        [&](const PhaseGate& phase) { addPhase(phase.angle, controls); },
        [&](const RotationGate& rotation) {
          addRotation(rotation.angle, wireOf_[gate.targets[0]], controls);
        },
        [&](const EvolutionGate& evolution) {
          addWide(EvolutionPass{wiresOf(gate.targets), controls, evolution});
        });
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
  struct PairRun {
    std::array<int, 2> wires;
    std::array<Matrix2, 2> before;
    Matrix4 product = kIdentity4;
    int cost = 0;
    std::vector<Single> parts;
  };

  std::vector<int> wiresOf(std::vector<int> qubits) const {
    for (int& qubit : qubits) qubit = wireOf_[qubit];
    return qubits;
  }

  void addMatrix(const MatrixGate& matrix, const std::vector<int>& qubits, uint64_t controls) {
    const std::vector<complex128>& m = matrix.entries;
    if (qubits.size() == 1) {
      addSingle({m[0], m[1], m[2], m[3]}, wireOf_[qubits[0]], controls);
    } else if (isSwap(matrix)) {
      addSwap(wireOf_[qubits[0]], wireOf_[qubits[1]], controls);
    } else {
      addSeveral(matrix, wiresOf(qubits), controls);
    }
  }

  void addPhase(const Angle& angle, uint64_t controls) {
    if (angle.isNumber() && controls != 0) {
      return addSingle({1, 0, 0, std::polar(1.0, angle.number())}, lowestBit(controls),
                       controls & (controls - 1));
    }
    settle(controls);
    emit(angle.isNumber() ? Step{0, 0, PhaseStep{std::polar(1.0, angle.number())}}
                          : Step{0, controls, PhaseStep{1, bind(angle)}});
  }

  void addRotation(const Angle& angle, int target, uint64_t controls) {
    const auto rotate = [&](const Angle& halfAngle) {
      settle(bit(target));
      emit({bit(target), 0, RotationStep{bind(halfAngle)}});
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
      append(runOn(bit(target) | controls), {matrix, target, controls});
    } else {
      settle(bit(target) | controls);
      emitSingle({matrix, target, controls});
    }
  }

  void addSeveral(const MatrixGate& gate, const std::vector<int>& targets, uint64_t controls) {
    if (targets.size() == 2 && controls == 0) {
      Matrix4 matrix;
      std::copy(gate.entries.begin(), gate.entries.end(), matrix.begin());
      PairRun& run = runOn(maskOf(targets));
      run.product = (targets[0] < targets[1] ? matrix : kSwap * matrix * kSwap) * run.product;
      run.cost = kCostToFuse;
      return;
    }
    if (!isPhaseDiagonal(gate.entries.data(), size_t{1} << targets.size()))
      return addWide(MatrixPass{targets, controls, gate});
    settle(maskOf(targets) | controls);
    emitDiagonal(gate.entries.data(), targets, controls);
  }

  template <class WidePass>
  void addWide(WidePass pass) {
    settle(maskOf(pass.targets) | pass.controls);
    result_.segments.back().wide = std::move(pass);
    result_.segments.emplace_back();
  }

  Matrix2 takeWaiting(int wire) { return std::exchange(waiting_[wire], kIdentity2); }

  PairRun& runOn(uint64_t wires) {
    const int low = lowestBit(wires);
    const int high = lowestBit(wires & (wires - 1));
    if (runOf_[low] != nullptr && runOf_[low] == runOf_[high]) {
      for (const int wire : {low, high}) append(*runOf_[low], {takeWaiting(wire), wire, 0});
    } else {
      close(low);
      close(high);
      runOf_[low] = runOf_[high] =
          std::make_shared<PairRun>(PairRun{{low, high}, {takeWaiting(low), takeWaiting(high)}});
    }
    return *runOf_[low];
  }

  static void append(PairRun& run, const Single& gate) {
    if (gate.matrix == kIdentity2) return;
    const bool controlled = gate.controls != 0;
    run.product =
        widened(gate.matrix, gate.target == run.wires[1] ? 1 : 0, controlled) * run.product;
    if (run.cost >= kCostToFuse) return;
    run.cost += isPhaseDiagonal(gate.matrix.data(), 2) ? 1 : controlled ? 8 : 4;
    run.parts.push_back(gate);
  }

  void close(int wire) {
    const std::shared_ptr<PairRun> run = runOf_[wire];
    if (!run) return;
    const auto [low, high] = run->wires;
    runOf_[low] = runOf_[high] = nullptr;
    const bool diagonal = isPhaseDiagonal(run->product.data(), 4);
    if (run->cost >= kCostToFuse && !diagonal) {
      const Matrix4 whole = widened(takeWaiting(low), 0, false) *
                            (widened(takeWaiting(high), 1, false) * run->product) *
                            widened(run->before[0], 0, false) * widened(run->before[1], 1, false);
      return emit({bit(low) | bit(high), 0, PairStep{keep(whole)}});
    }
    emitSingle({run->before[0], low, 0});
    emitSingle({run->before[1], high, 0});
    if (diagonal) return emitDiagonal(run->product.data(), {low, high}, 0);
    for (const Single& part : run->parts) emitSingle(part);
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
    emit({bit(gate.target), gate.controls, SingleStep{keep(gate.matrix)}});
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
        emit({0, controls | scatterBits(j, targets), PhaseStep{terms[j]}});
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
  /// The product of each wire's latest one-qubit gates. It comes after the wire's run.
  std::vector<Matrix2> waiting_;
  std::vector<std::shared_ptr<PairRun>> runOf_;
  FusedCircuit result_;
};

}  // namespace

FusedCircuit fuse(const Circuit& circuit) {
  Fuser fuser(circuit.qubits());
  for (const CircuitGate& gate : circuit.gates()) fuser.add(gate);
  return fuser.finish();
}

}  // namespace paddle
