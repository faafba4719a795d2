#include "paddle/function/circuit/plan/OpWriter.h"

#include <algorithm>
#include <map>
#include <utility>

#include "paddle/function/circuit/Match.h"
#include "paddle/function/circuit/plan/SmallMatrices.h"
#include "paddle/math/base/Bits.h"

namespace paddle {
namespace {

constexpr size_t kMaxWaiting = 1024;
// A shear makes the amplitudes grow by 1 / cosine. These bound one step and the growth so far.
constexpr double kMinShearCosine = 0x1p-6;
constexpr double kMinScale = 0x1p-19;
// Scaled shears give each amplitude a scale of its own. These bound the ratio of any two scales,
// and how far an amplitude may shrink.
constexpr double kMaxSpread = 0x1p32;
constexpr double kMaxShrinking = 16;

bool isNear(complex128 z, double x) { return std::norm(z - x) < 1e-30; }

// Chooses `after`. A form with a squared cosine loses accuracy as the tangent grows beyond 1.
ScaledShearOp scaledShearOf(double tangent, complex128 before, bool mayShrink) {
  const double re = before.real();
  const double im = before.imag();
  if (std::abs(im) > std::abs(re))
    return {0, tangent, before, 1 / im, ScaledShearOp::kImaginaryPartOne};
  if (!isNear(im / re, 0)) return {0, tangent, before, 1 / re, ScaledShearOp::kRealPartOne};
  if (tangent > 1 || !mayShrink) return {0, tangent, re, 1, ScaledShearOp::kReal};
  return {0, tangent, re, 1 / (re * (1 + tangent * tangent)), ScaledShearOp::kSquaredCosine};
}

// For each step of the stages in turn, apart from their flips: whether the next that targets its
// wire has a rotation, which takes in what this one leaves waiting.
std::vector<bool> findFollowed(const std::vector<BlockedTile>& tiles) {
  std::vector<bool> followed;
  uint64_t rotated = 0;
  for (auto tile = tiles.rbegin(); tile != tiles.rend(); ++tile) {
    for (auto stage = tile->stages.rbegin(); stage != tile->stages.rend(); ++stage) {
      for (auto at = stage->steps.rbegin(); at != stage->steps.rend(); ++at) {
        const Step& step = **at;
        followed.push_back((step.targets & rotated) != 0);
        const bool rotates = std::holds_alternative<RotationStep>(step.action) ||
                             std::holds_alternative<SingleStep>(step.action);
        rotated = rotates && step.controls == 0 ? rotated | step.targets : rotated & ~step.targets;
      }
      for (const Step* flip : stage->flips) rotated &= ~flip->targets;
    }
  }
  std::reverse(followed.begin(), followed.end());
  return followed;
}

class OpWriter {
 public:
  OpWriter(const std::vector<complex128>& numbers, bool scalesShears)
      : numbers_(numbers), scalesShears_(scalesShears) {}

  // Operations go to this stage from now on. `position` gives each wire's.
  void beginStage(Stage& stage, const std::vector<int>& position) {
    stage_ = &stage;
    position_ = &position;
    blockPositions_ = maskOf(stage.block);
  }

  void write(const Step& step, bool isFollowed) {
    match(
        step.action,
        [&](const PhaseStep& phase) {
          wait({step.controls, phase.factor, phase.angle});
        },
        [&](const RotationStep& rotation) {
          writeRotation(step.targets, RotationOp{0, 1, 0, rotation.angle});
        },
        [&](const SingleStep& single) {
          const complex128* matrix = numbers_.data() + single.matrix;
          if (step.controls == 0 && isUnitary(matrix))
            return writeUnitary(lowestBit(step.targets), matrix, scalesShears_ && isFollowed);
          applyWaiting(step.targets, nullptr);
          stage_->ops.emplace_back(SingleOp{inBlock(step.targets), inBlock(step.controls),
                                            outsideBlock(step.controls), single.matrix});
        },
        [&](const PairStep& pair) {
          applyWaiting(step.targets, nullptr);
          stage_->ops.emplace_back(PairOp{inBlock(step.targets), pair.matrix});
        },
        [&](const ParityStep& odd) { writeParity(odd, step.controls & ~odd.parity); },
        [&](const FlipStep&) {
          applyWaiting(step.targets, nullptr);
          stage_->ops.emplace_back(
              FlipOp{inBlock(step.targets), inBlock(step.controls), outsideBlock(step.controls)});
        },
        [&](const DenseStep& dense) {
          applyWaiting(step.targets, nullptr);
          stage_->ops.emplace_back(DenseOp{inBlock(step.targets), inBlock(step.controls),
                                           outsideBlock(step.controls), dense.matrix});
        });
    if (waiting_.size() > kMaxWaiting) flush();
    if (std::norm(scale_) >= kMinScale * kMinScale) return;
    const auto [least, most] = scalesShears_ ? waitingScales() : Scales();
    if (std::norm(scale_ * least * (scalesShears_ ? kMaxSpread : 1)) < kMinScale * kMinScale)
      stage_->ops.emplace_back(PhaseOp{0, {most * std::exchange(scale_, 1 / most)}});
  }

  // The flips that come between this stage and the next, in bits of the tile's index.
  std::vector<FlipOp> endStage(const std::vector<const Step*>& flips,
                               const std::vector<int>& tile) {
    std::vector<FlipOp> ops;
    uint64_t targets = 0;
    for (const Step* flip : flips) {
      targets |= flip->targets;
      const uint64_t controls = positionsOf(flip->controls);
      ops.push_back({static_cast<unsigned>(gatherBits(positionsOf(flip->targets), tile)),
                     static_cast<unsigned>(gatherBits(controls, tile)), controls & ~maskOf(tile)});
    }
    applyWaiting(targets, nullptr);
    return ops;
  }

  // Applies every phase that is still waiting.
  void flush() {
    if (scale_ != 1.0) waiting_.push_back({0, std::exchange(scale_, 1)});
    applyWaiting(0, nullptr);
  }

 private:
  void wait(const Term& term) {
    if (term.angle >= 0) return waiting_.push_back(term);
    if (term.mask == 0) {
      scale_ = times(scale_, term.factor);
      return;
    }
    const auto same = std::find_if(waiting_.begin(), waiting_.end(), [&](const Term& other) {
      return other.mask == term.mask && other.angle < 0;
    });
    if (same != waiting_.end()) {
      same->factor = times(same->factor, term.factor);
    } else if (term.factor != 1.0) {
      waiting_.push_back(term);
    }
  }

  void writeParity(const ParityStep& step, uint64_t controls) {
    stage_->ops.emplace_back(
        ParityOp{inBlock(controls),
                 inBlock(step.parity),
                 outsideBlock(step.parity),
                 {outsideBlock(controls), step.phase.factor, step.phase.angle}});
  }

  // The matrix is whole * diag(1, after) * [[c, -s], [s, c]] * diag(1, before).
  void writeUnitary(int wire, const complex128* m, bool mayScale) {
    const double c = std::abs(m[0]);
    const double s = std::abs(m[2]);
    const complex128 whole = direction(m[0]);
    const complex128 after = times(direction(m[2]), std::conj(whole));
    // The direction of a tiny entry is noise, so this one comes from a large entry.
    const complex128 before = c >= s ? times(direction(m[3]), std::conj(direction(m[2])))
                                     : times(-direction(m[1]), std::conj(whole));
    const bool shear = c >= kMinShearCosine;
    wait({bit(wire), before});
    if (!shear) {
      writeRotation(bit(wire), RotationOp{0, c, s});
    } else if (!mayScale || !writeScaledShear(bit(wire), s / c)) {
      writeRotation(bit(wire), ShearOp{0, s / c});
    }
    wait({bit(wire), after});
    wait({0, shear ? m[0] : whole});
  }

  struct Scales {
    double least = 1;
    double most = 1;
  };

  // The extremes, over all amplitudes, of the factors that single wires still lack.
  Scales waitingScales() const {
    Scales squares;
    for (const Term& term : waiting_) {
      const double square = countBits(term.mask) == 1 ? std::norm(term.factor) : 1;
      (square < 1 ? squares.least : squares.most) *= square;
    }
    return {std::sqrt(squares.least), std::sqrt(squares.most)};
  }

  // It declines if a plain shear's factor would take in more than numbers and signs.
  bool writeScaledShear(uint64_t target, double tangent) {
    const auto isTakenIn = [&](const Term& term) {
      return (term.mask & target) != 0 && term.angle < 0 &&
             (term.mask == target || isNear(term.factor, 1) ||
              (countBits(term.mask) == 2 && isNear(term.factor, -1)));
    };
    complex128 before = 1;
    uint64_t withCz = 0;
    for (const Term& term : waiting_) {
      if (!isTakenIn(term)) {
        if ((term.mask & target) != 0 && inBlock(term.mask & ~target) == 0) return false;
      } else if (term.mask == target) {
        before = term.factor;
      } else if (term.factor.real() < 0) {
        withCz |= term.mask & ~target;
      }
    }
    const auto [least, most] = waitingScales();
    // One shear changes its wire's factor by at most 2, and the least scale by less.
    const bool hasRoom = 2 * most < kMaxSpread * least;
    ScaledShearOp op =
        scaledShearOf(tangent, before, hasRoom && 2 * std::abs(scale_) * most < kMaxShrinking);
    if (!hasRoom && op.product != ScaledShearOp::kReal) return false;

    waiting_.erase(std::remove_if(waiting_.begin(), waiting_.end(), isTakenIn), waiting_.end());
    applyWaiting(target, nullptr);
    op.target = inBlock(target);
    op.partners = inBlock(withCz);
    op.signs = outsideBlock(withCz);
    stage_->ops.emplace_back(op);
    wait({target, 1 / op.after});
    for (const int wire : BitsOf(withCz)) {
      if (inBlock(bit(wire)) == 0) waiting_.push_back({target | bit(wire), -1});
    }
    return true;
  }

  template <class Op>
  void writeRotation(uint64_t target, Op op) {
    op.target = inBlock(target);
    applyWaiting(target, &op.factor);
    stage_->ops.emplace_back(std::move(op));
  }

  // Applies the phases that involve one of `wires`, or all of them for 0. Those whose wires in the
  // block are just these go to `rider`, if there is one.
  void applyWaiting(uint64_t wires, PhaseFactor* rider) {
    const unsigned riderMask = inBlock(wires);
    std::map<unsigned, PhaseFactor> phases;
    size_t kept = 0;
    for (const Term& term : waiting_) {
      if (wires != 0 && (term.mask & wires) == 0) {
        waiting_[kept++] = term;
        continue;
      }
      const unsigned blockMask = inBlock(term.mask);
      PhaseFactor& factor = rider != nullptr && blockMask == riderMask ? *rider : phases[blockMask];
      const uint64_t outside = outsideBlock(term.mask);
      if (outside == 0 && term.angle < 0) {
        factor.constant = times(factor.constant, term.factor);
      } else {
        factor.terms.push_back({outside, term.factor, term.angle});
      }
    }
    waiting_.resize(kept);
    for (auto& [mask, factor] : phases) stage_->ops.emplace_back(PhaseOp{mask, std::move(factor)});
  }

  uint64_t positionsOf(uint64_t wires) const {
    uint64_t positions = 0;
    for (const int wire : BitsOf(wires)) positions |= bit((*position_)[wire]);
    return positions;
  }

  unsigned inBlock(uint64_t wires) const {
    return static_cast<unsigned>(gatherBits(positionsOf(wires), stage_->block));
  }

  uint64_t outsideBlock(uint64_t wires) const { return positionsOf(wires) & ~blockPositions_; }

  const std::vector<complex128>& numbers_;
  bool scalesShears_;
  Stage* stage_ = nullptr;
  const std::vector<int>* position_ = nullptr;
  uint64_t blockPositions_ = 0;
  /// Their masks are of wires.
  std::vector<Term> waiting_;
  /// The factor that the whole state still lacks.
  complex128 scale_ = 1;
};

TilePass passWithoutStages(const Tile& tile) {
  std::vector<int> wires = listBits(tile.wires);
  std::sort(wires.begin(), wires.end(),
            [&](int a, int b) { return tile.before[a] < tile.before[b]; });
  TilePass pass;
  pass.zeros = scatterBits(tile.zeros, tile.before);
  for (const int wire : wires) {
    pass.tile.push_back(tile.before[wire]);
    pass.storeTo.push_back(tile.after[wire]);
  }
  return pass;
}

}  // namespace

std::vector<TilePass> writeOps(const std::vector<BlockedTile>& tiles,
                               const std::vector<complex128>& numbers, bool scalesShears) {
  std::vector<TilePass> passes;
  const std::vector<bool> followed = findFollowed(tiles);
  size_t written = 0;
  OpWriter writer(numbers, scalesShears);
  for (const auto& [tile, stages] : tiles) {
    TilePass& pass = passes.emplace_back(passWithoutStages(tile));
    for (const auto& [block, steps, flips] : stages) {
      Stage next;
      if (!flips.empty()) next.flips = writer.endStage(flips, pass.tile);
      Stage& stage = pass.stages.emplace_back(std::move(next));
      // In the order of the wires, which is that of a 4 x 4 matrix's bits.
      for (const int wire : BitsOf(block)) stage.block.push_back(tile.before[wire]);
      writer.beginStage(stage, tile.before);
      for (const Step* step : steps) writer.write(*step, followed[written++]);
    }
  }
  if (!tiles.empty()) writer.flush();
  return passes;
}

}  // namespace paddle
