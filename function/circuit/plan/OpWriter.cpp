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

class OpWriter {
 public:
  explicit OpWriter(const std::vector<complex128>& numbers) : numbers_(numbers) {}

  // Operations go to this stage from now on. `position` gives each wire's.
  void beginStage(Stage& stage, const std::vector<int>& position) {
    stage_ = &stage;
    position_ = &position;
    blockPositions_ = maskOf(stage.block);
  }

  void write(const Step& step) {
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
            return writeUnitary(lowestBit(step.targets), matrix);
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
    if (std::norm(scale_) < kMinScale * kMinScale)
      stage_->ops.emplace_back(PhaseOp{0, {std::exchange(scale_, 1)}});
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
  void writeUnitary(int wire, const complex128* m) {
    const double c = std::abs(m[0]);
    const double s = std::abs(m[2]);
    const complex128 whole = direction(m[0]);
    const complex128 after = times(direction(m[2]), std::conj(whole));
    // The direction of a tiny entry is noise, so this one comes from a large entry.
    const complex128 before = c >= s ? times(direction(m[3]), std::conj(direction(m[2])))
                                     : times(-direction(m[1]), std::conj(whole));
    const bool shear = c >= kMinShearCosine;
    wait({bit(wire), before});
    shear ? writeRotation(bit(wire), ShearOp{0, s / c})
          : writeRotation(bit(wire), RotationOp{0, c, s});
    wait({bit(wire), after});
    wait({0, shear ? m[0] : whole});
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
                               const std::vector<complex128>& numbers) {
  std::vector<TilePass> passes;
  OpWriter writer(numbers);
  for (const auto& [tile, stages] : tiles) {
    TilePass& pass = passes.emplace_back(passWithoutStages(tile));
    for (const auto& [block, steps, flips] : stages) {
      Stage next;
      if (!flips.empty()) next.flips = writer.endStage(flips, pass.tile);
      Stage& stage = pass.stages.emplace_back(std::move(next));
      // In the order of the wires, which is that of a 4 x 4 matrix's bits.
      for (const int wire : BitsOf(block)) stage.block.push_back(tile.before[wire]);
      writer.beginStage(stage, tile.before);
      for (const Step* step : steps) writer.write(*step);
    }
  }
  if (!tiles.empty()) writer.flush();
  return passes;
}

}  // namespace paddle
