#include "paddle/function/circuit/gpu/Rounds.h"

#include <algorithm>
#include <array>

#include "paddle/function/circuit/Match.h"
#include "paddle/function/circuit/gpu/GpuGeometry.h"
#include "paddle/function/circuit/plan/Cost.h"
#include "paddle/math/base/Bits.h"

namespace paddle {
namespace {

// A matrix on `targets`, or if there are none a phase. It acts where `controls` are 1.
struct Gate {
  std::vector<int> targets;
  uint64_t controls;
  dense::Matrix matrix;
  /// What it is worth to fit it into a round.
  int work = 0;
  uint64_t mixed = maskOf(targets);
};

// Spells a pass's operations as gates on positions.
class GateList {
 public:
  explicit GateList(const Plan& plan) : plan_(plan) {}

  bool add(const Stage& stage, const std::vector<int>& tile) {
    for (const FlipOp& flip : stage.flips) addFlip(flip, tile);
    const std::vector<int>& block = stage.block;
    return std::all_of(stage.ops.begin(), stage.ops.end(), [&](const BlockOp& blockOp) {
      return match(
          blockOp,
          [&](const PhaseOp& op) { return addFactor(scatterBits(op.mask, block), op.factor); },
          [&](const ShearOp& op) {
            return addRotation(block[lowestBit(op.target)], op.factor, 1, op.tangent);
          },
          [&](const ScaledShearOp& op) { return addScaledShear(op, block); },
          [&](const RotationOp& op) {
            return op.angle < 0 &&
                   addRotation(block[lowestBit(op.target)], op.factor, op.cosine, op.sine);
          },
          [&](const SingleOp& op) {
            return addMatrix(block, op.target,
                             scatterBits(op.blockControls, block) | op.otherControls, op.matrix);
          },
          [&](const PairOp& op) { return addMatrix(block, op.targets, 0, op.matrix); },
          [](const ParityOp&) { return false; },
          [&](const FlipOp& op) {
            addFlip(op, block);
            return true;
          },
          [&](const DenseOp& op) {
            return addMatrix(block, op.targets,
                             scatterBits(op.blockControls, block) | op.otherControls, op.matrix);
          });
    });
  }

  std::vector<Gate> gates;

 private:
  bool addFactor(uint64_t mask, const PhaseFactor& factor) {
    if (factor.constant != 1.0) gates.push_back({{}, mask, {factor.constant}});
    for (const Term& term : factor.terms) {
      if (term.angle >= 0) return false;
      gates.push_back({{}, mask | term.mask, {term.factor}});
    }
    return true;
  }

  bool addRotation(int target, const PhaseFactor& factor, double cosine, double sine) {
    if (!addFactor(bit(target), factor)) return false;
    gates.push_back({{target}, 0, {cosine, -sine, sine, cosine}, 4});
    return true;
  }

  bool addScaledShear(const ScaledShearOp& op, const std::vector<int>& block) {
    const int target = block[lowestBit(op.target)];
    const auto addSigns = [&](uint64_t positions) {
      for (const int position : BitsOf(positions))
        gates.push_back({{}, bit(target) | bit(position), {-1}});
    };
    addSigns(scatterBits(op.partners, block) | op.signs);
    gates.push_back({{target},
                     0,
                     {1, -op.tangent * op.before, op.tangent * op.after, op.before * op.after},
                     4});
    addSigns(op.signs);
    return true;
  }

  // As a phase between two Hadamard gates, its controls may lie anywhere.
  void addFlip(const FlipOp& flip, const std::vector<int>& bits) {
    const int target = bits[lowestBit(flip.target)];
    gates.push_back({{target}, 0, {1, 1, 1, -1}});
    gates.push_back(
        {{}, bit(target) | scatterBits(flip.controls, bits) | flip.otherControls, {-1}});
    gates.push_back({{target}, 0, {0.5, 0.5, 0.5, -0.5}, 4});
  }

  bool addMatrix(const std::vector<int>& block, unsigned targets, uint64_t controls, size_t first) {
    std::vector<int> positions;
    for (const int j : BitsOf(targets)) positions.push_back(block[j]);
    const complex128* entries = plan_.numbers.data() + first;
    gates.push_back({positions,
                     controls,
                     {entries, entries + bit(2 * countBits(targets))},
                     4 * countBits(targets)});
    return countBits(maskOf(positions) | controls) <= kRoundTargets;
  }

  const Plan& plan_;
};

// Takes the gates a round at a time, each time on the positions that let the most work run.
class Grouper {
 public:
  Grouper(const std::vector<Gate>& gates, uint64_t tile) : tile_(tile) {
    for (const Gate& gate : gates) left_.push_back(&gate);
  }

  bool isDone() const { return left_.empty(); }

  /// Empty if no gate can run.
  std::optional<Round> next() {
    findNeeds();
    const uint64_t targets = bestTargets();
    Round round{{}, listBits(targets), dense::identity(kRoundTargets)};
    uint64_t mixed = 0;
    for (size_t at = 0; at < needs_.size(); ++at) mixed |= fits(at, targets) ? left_[at]->mixed : 0;
    uint64_t read = targets;
    for (size_t at = 0; at < needs_.size(); ++at)
      read |= needs_[at] == 0 && (left_[at]->controls & mixed) != 0 ? left_[at]->controls : 0;
    if (!leavesSpares(read)) return std::nullopt;

    size_t kept = 0;
    for (size_t at = 0; at < left_.size(); ++at) {
      const Gate& gate = *left_[at];
      const bool runs = at < needs_.size() && fits(at, targets);
      if (runs && (gate.controls & ~targets) == 0) {
        multiply(gate, round);
      } else if (runs && ((gate.controls & mixed) != 0 || ((gate.controls & stillMixed_) == 0 &&
                                                           leavesSpares(read | gate.controls)))) {
        // Any other phase waits, since a later round may hold all of its positions.
        read |= gate.controls;
        round.terms.push_back({gate.controls, gate.matrix[0]});
      } else {
        left_[kept++] = &gate;
      }
    }
    if (kept == left_.size()) return std::nullopt;
    left_.resize(kept);
    return round;
  }

 private:
  bool fits(size_t at, uint64_t targets) const { return (needs_[at] & ~targets) == 0; }
  bool leavesSpares(uint64_t read) const { return countBits(tile_ & ~read) >= kRoundSpares; }

  // A phase that no matrix precedes needs nothing, since it can come before the round's matrix.
  void findNeeds() {
    constexpr size_t kWindow = 512;
    std::array<uint64_t, 64> asTarget{};
    std::array<uint64_t, 64> asControl{};
    needs_.resize(std::min(left_.size(), kWindow));
    stillMixed_ = 0;
    for (size_t at = 0; at < needs_.size(); ++at) {
      const Gate& gate = *left_[at];
      uint64_t need = gate.mixed;
      for (const int position : BitsOf(gate.mixed)) need |= asTarget[position];
      for (const int position : BitsOf(gate.controls)) need |= asControl[position];
      if (need != 0) need |= gate.controls;
      for (const int position : BitsOf(gate.mixed)) asTarget[position] = asControl[position] = need;
      for (const int position : BitsOf(gate.controls)) asTarget[position] |= need;
      needs_[at] = need;
      stillMixed_ |= gate.mixed;
    }
  }

  uint64_t bestTargets() const {
    std::vector<std::pair<uint64_t, int>> options;
    for (size_t at = 0; at < needs_.size(); ++at) {
      const uint64_t need = needs_[at];
      if (need == 0 || countBits(need) > kRoundTargets || (need & ~tile_) != 0) continue;
      auto same = std::find_if(options.begin(), options.end(),
                               [&](const auto& option) { return option.first == need; });
      if (same == options.end()) same = options.insert(same, {need, 0});
      same->second += left_[at]->work;
    }
    uint64_t best = 0;
    int most = -1;
    const auto grow = [&](const auto& self, uint64_t set, size_t from) -> void {
      int work = 0;
      for (const auto& [need, own] : options) work += (need & ~set) == 0 ? own : 0;
      if (work > most || best == 0) std::tie(best, most) = std::pair(set, work);
      for (size_t at = from; at < options.size() && countBits(set) < kRoundTargets; ++at) {
        const uint64_t grown = set | options[at].first;
        if (grown != set && countBits(grown) <= kRoundTargets) self(self, grown, at + 1);
      }
    };
    grow(grow, 0, 0);
    while (countBits(best) < kRoundTargets) best |= bit(lowestBit(tile_ & ~best));
    return best;
  }

  static void multiply(const Gate& gate, Round& round) {
    std::vector<int> targets = gate.targets;
    for (int& target : targets) target = lowestBit(gatherBits(bit(target), round.targets));
    dense::apply(gate.matrix, targets, gatherBits(gate.controls, round.targets), round.matrix);
  }

  uint64_t tile_;
  std::vector<const Gate*> left_;
  /// For each of the first gates that are left, the targets that a round must have to hold it.
  std::vector<uint64_t> needs_;
  /// The positions that those gates mix.
  uint64_t stillMixed_ = 0;
};

// A matrix is about four times the work of another operation.
bool isMostlyMatrices(const TilePass& pass) {
  int balance = 0;
  for (const Stage& stage : pass.stages) {
    for (const BlockOp& op : stage.ops)
      balance += std::holds_alternative<PairOp>(op) || std::holds_alternative<DenseOp>(op) ? 4 : -1;
  }
  return balance > 0;
}

}  // namespace

std::optional<std::vector<Round>> roundsOf(const Plan& plan, const TilePass& pass, size_t most) {
  GateList list(plan);
  for (const Stage& stage : pass.stages) {
    if (!list.add(stage, pass.tile)) return std::nullopt;
  }
  std::vector<Round> rounds;
  for (Grouper grouper(list.gates, maskOf(pass.tile)); !grouper.isDone();) {
    std::optional<Round> round = rounds.size() < most ? grouper.next() : std::nullopt;
    if (!round || round->terms.size() > kMostRoundTerms) return std::nullopt;
    rounds.push_back(std::move(*round));
  }
  return rounds;
}

std::vector<Round> fasterRounds(const Plan& plan, const TilePass& pass) {
  // On an H100, in picoseconds for each amplitude as in Costs: a round, and a term other than CZ.
  constexpr double kRound = 1.44;
  constexpr double kTerm = 0.13;
  const Geometry geometry = gpuGeometry(VALUE_TYPE_COMPLEX128, plan.qubits);
  const int least = isMostlyMatrices(pass) ? kLeastQubitsForRounds : kLeastQubitsForAnyRounds;
  if (plan.qubits - countBits(pass.zeros) < least ||
      static_cast<int>(pass.tile.size()) != geometry.tileBits)
    return {};
  // Stages also spend time on reading their records.
  const double work = 1.25 * workOf(pass, geometry.costs);
  if (work < 0.6 * geometry.costs.pass) return {};
  std::vector<Round> rounds =
      roundsOf(plan, pass, static_cast<size_t>(work / kRound)).value_or(std::vector<Round>());
  double own = 0;
  for (const Round& round : rounds) {
    own += kRound;
    for (const Term& term : round.terms)
      own += countBits(term.mask) == 2 && term.factor == -1.0 ? 0 : kTerm;
  }
  return own <= work ? rounds : std::vector<Round>();
}

}  // namespace paddle
