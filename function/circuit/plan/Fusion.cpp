#include "paddle/function/circuit/plan/Fusion.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "paddle/function/circuit/Match.h"
#include "paddle/function/circuit/plan/CheapForms.h"
#include "paddle/function/circuit/plan/StepList.h"
#include "paddle/math/base/Bits.h"

namespace paddle {
namespace {

// Multiply-adds for each amplitude. Gates on one pair that cost this much go as one 4 x 4 matrix,
// which costs 16, but takes in the gates before and after them for nothing.
constexpr int kCostToFuse = 10;

class Fuser {
 public:
  Fuser(int qubits, const FusionRules& rules)
      : rules_(rules),
        wireOf_(qubits),
        waiting_(qubits, kIdentity2),
        runOf_(qubits),
        out_(qubits, rules.hasFlips) {
    std::iota(wireOf_.begin(), wireOf_.end(), 0);
  }

  void add(const KeptGate& kept) {
    const CircuitGate& gate = *kept.gate;
    if (kept.parity != 0) return addParity(parityAnglesOf(gate), wiresOf(kept.parity), 0);
    const uint64_t controls = wiresOf(gate.controls);
    match(
        gate.action, [&](const MatrixGate& matrix) { addMatrix(matrix, gate.targets, controls); },
        [&](const PhaseGate& phase) { addPhase(phase.angle, controls); },
        [&](const RotationGate& rotation) {
          addRotation(rotation.angle, wireOf_[gate.targets[0]], controls);
        },
        [](const Channel&) { refuseChannel(); },
        [&](const EvolutionGate& evolution) {
          addWide(EvolutionPass{wiresOf(gate.targets), controls, evolution});
        },
        [&](const PauliRotationGate& rotation) {
          addPauliRotation(rotation, wiresOf(gate.targets), controls);
        });
  }

  FusedCircuit finish() {
    settle(lowBits(static_cast<int>(wireOf_.size())));
    return out_.finish(wireOf_);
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

  uint64_t wiresOf(uint64_t qubits) const {
    uint64_t wires = 0;
    for (const int qubit : BitsOf(qubits)) wires |= bit(wireOf_[qubit]);
    return wires;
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
    if (angle.isNumber() && angle.number() == 0) return;
    if (angle.isNumber() && controls != 0) {
      return addSingle({1, 0, 0, std::polar(1.0, angle.number())}, lowestBit(controls),
                       controls & (controls - 1));
    }
    settle(controls);
    out_.addPhase(angle, controls);
  }

  // The parity of two bits is x + y - 2 x y, and such plain phases can ride on other gates.
  void addParity(const ParityAngles& angles, uint64_t parity, uint64_t controls) {
    addPhase(angles.everywhere, controls);
    if (countBits(parity) > 2) {
      settle(parity | controls);
      return out_.addParityPhase(angles.turn / -2, parity, controls);
    }
    addPhase(angles.turn / -2, controls);
    for (const int wire : BitsOf(parity)) addPhase(angles.turn, controls | bit(wire));
    if (countBits(parity) == 2) addPhase(-2 * angles.turn, controls | parity);
  }

  // Each X and Y is turned into a Z, and the rotation about those is a phase on their parity.
  void addPauliRotation(const PauliRotationGate& rotation, const std::vector<int>& wires,
                        uint64_t controls) {
    const uint64_t all = rotation.flips | rotation.signs;
    if (countBits(all) == 1 && rotation.flips != 0) {
      const Matrix2 toY = {1, 0, 0, rotation.signs != 0 ? 1 : complex128(0, 1)};
      addSingle(toY, wires[lowestBit(all)], 0);
      addRotation(rotation.angle, wires[lowestBit(all)], controls);
      return addSingle(adjoint(toY), wires[lowestBit(all)], 0);
    }
    for (const int j : BitsOf(rotation.flips))
      addSingle(turnToZ(hasBit(rotation.signs, j)), wires[j], 0);
    addParity({0, rotation.angle}, scatterBits(all, wires), controls);
    for (const int j : BitsOf(rotation.flips))
      addSingle(adjoint(turnToZ(hasBit(rotation.signs, j))), wires[j], 0);
  }

  void addRotation(const Angle& angle, int target, uint64_t controls) {
    const auto rotate = [&](const Angle& halfAngle) {
      settle(bit(target));
      out_.addRotation(halfAngle, target);
    };
    if (angle.isNumber()) {
      const complex128 turn = std::polar(1.0, angle.number() / 2);
      return addSingle({turn.real(), -turn.imag(), turn.imag(), turn.real()}, target, controls);
    }
    if (controls == 0) return rotate(angle / 2);
    // Between two Z, the second half turns the same way as the first; without them it undoes it.
    for (const double quarter : {4, -4}) {
      rotate(angle / quarter);
      addSingle({1, 0, 0, -1}, target, controls);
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
      return;
    }
    const bool mixes = matrix[1] != 0.0 || matrix[2] != 0.0;
    if (const auto form = mixes && !rules_.hasFlips ? eigenformOf(matrix) : std::nullopt) {
      addSingle(adjoint(form->basis), target, 0);
      addSingle(form->diagonal, target, controls);
      addSingle(form->basis, target, 0);
    } else if (countBits(controls) == 1) {
      append(runOn(bit(target) | controls), {matrix, target, controls});
    } else {
      settle(bit(target) | controls);
      out_.addSingle(matrix, target, controls);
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
    settle(maskOf(targets) | controls);
    if (isPhaseDiagonal(gate.entries.data(), size_t{1} << targets.size())) {
      out_.addDiagonal(gate.entries.data(), targets, controls);
    } else if (static_cast<int>(targets.size()) <= rules_.maxTargets) {
      out_.addDense(gate, targets, controls);
    } else {
      addWide(MatrixPass{targets, controls, gate});
    }
  }

  template <class WidePass>
  void addWide(WidePass pass) {
    settle(maskOf(pass.targets) | pass.controls);
    out_.addWide(std::move(pass));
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

  void append(PairRun& run, const Single& gate) const {
    if (gate.matrix == kIdentity2) return;
    const bool controlled = gate.controls != 0;
    run.product =
        widened(gate.matrix, gate.target == run.wires[1] ? 1 : 0, controlled) * run.product;
    if (run.cost >= kCostToFuse) return;
    const bool isFlip = rules_.hasFlips && gate.matrix == kFlip;
    run.cost += isPhaseDiagonal(gate.matrix.data(), 2) ? 1 : controlled && !isFlip ? 8 : 4;
    run.parts.push_back(gate);
  }

  void close(int wire) {
    const std::shared_ptr<PairRun> run = runOf_[wire];
    if (!run) return;
    const auto [low, high] = run->wires;
    runOf_[low] = runOf_[high] = nullptr;
    const bool diagonal = isPhaseDiagonal(run->product.data(), 4);
    if (run->cost >= kCostToFuse && !diagonal) {
      if (const std::optional<PairForm> form = pairFormOf(run->product))
        return closeAs(*run, *form);
      const Matrix4 after = sideBySide({takeWaiting(low), takeWaiting(high)});
      return out_.addPair(after * run->product * sideBySide(run->before), low, high);
    }
    out_.addSingle(run->before[0], low, 0);
    out_.addSingle(run->before[1], high, 0);
    if (diagonal) return out_.addDiagonal(run->product.data(), {low, high}, 0);
    for (const Single& part : run->parts) out_.addSingle(part.matrix, part.target, part.controls);
  }

  void closeAs(const PairRun& run, const PairForm& form) {
    const auto [low, high] = run.wires;
    for (const int j : {0, 1}) {
      if (form.diagonal) out_.addSingle(form.before[j] * run.before[j], run.wires[j], 0);
      Matrix2& waiting = waiting_[run.wires[form.swaps ? 1 - j : j]];
      waiting = waiting * (form.diagonal ? form.after[j] : form.after[j] * run.before[j]);
    }
    if (form.diagonal) out_.addDiagonal(form.diagonal->data(), {low, high}, 0);
    if (form.swaps) out_.swap(low, high);
  }

  // Emits everything that has been held back on these wires.
  void settle(uint64_t wires) {
    for (const int wire : BitsOf(wires)) {
      close(wire);
      out_.addSingle(takeWaiting(wire), wire, 0);
    }
  }

  FusionRules rules_;
  std::vector<int> wireOf_;
  /// The product of each wire's latest one-qubit gates. It comes after the wire's run.
  std::vector<Matrix2> waiting_;
  std::vector<std::shared_ptr<PairRun>> runOf_;
  StepList out_;
};

}  // namespace

FusedCircuit fuse(const std::vector<KeptGate>& gates, int qubits, const FusionRules& rules) {
  Fuser fuser(qubits, rules);
  for (const KeptGate& gate : gates) fuser.add(gate);
  return fuser.finish();
}

uint64_t targetsOf(const Pass& wide) {
  return match(
      wide, [](const TilePass& pass) { return maskOf(pass.tile); },
      [](const MatrixPass& pass) { return maskOf(pass.targets); },
      [](const EvolutionPass& pass) { return maskOf(pass.targets); },
      [](const PermutationPass& pass) {
        uint64_t targets = 0;
        for (const PermutationPass::Move& move : pass.moves) targets |= move.target;
        return targets;
      });
}

}  // namespace paddle
