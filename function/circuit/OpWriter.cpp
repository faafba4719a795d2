#include "paddle/function/circuit/OpWriter.h"

#include <algorithm>
#include <map>
#include <utility>

#include "paddle/math/Arithmetic.h"
#include "paddle/math/Bits.h"

namespace paddle {
namespace {

constexpr size_t kMaxWaiting = 1024;
// A shear makes the amplitudes grow by 1 / cosine. These bound one step and the growth so far.
constexpr double kMinShearCosine = 0x1p-6;
constexpr double kMinScale = 0x1p-24;

bool isUnitary(const complex128* m) {
  constexpr double kBound = 4e-15;
  return std::abs(std::norm(m[0]) + std::norm(m[2]) - 1) < kBound &&
         std::abs(std::norm(m[1]) + std::norm(m[3]) - 1) < kBound &&
         std::norm(times(std::conj(m[0]), m[1]) + times(std::conj(m[2]), m[3])) < kBound * kBound;
}

complex128 direction(complex128 z) { return z == 0.0 ? 1 : z / std::abs(z); }

}  // namespace

void OpWriter::beginStage(Stage& stage, const std::vector<int>& position) {
  stage_ = &stage;
  position_ = &position;
  blockPositions_ = maskOf(stage.block);
}

uint64_t OpWriter::positionsOf(uint64_t wires) const {
  uint64_t positions = 0;
  for (const int wire : BitsOf(wires)) positions |= bit((*position_)[wire]);
  return positions;
}

unsigned OpWriter::inBlock(uint64_t wires) const {
  return static_cast<unsigned>(gatherBits(positionsOf(wires), stage_->block));
}

void OpWriter::write(const Step& step) {
  const complex128* matrix = numbers_.data() + step.matrix;
  if (step.kind == Step::kTerm) {
    wait({step.controls, step.factor, step.angle});
  } else if (step.kind == Step::kRotation) {
    BlockOp op{BlockOp::kRotation};
    op.angle = step.angle;
    writeRotation(lowestBit(step.targets), std::move(op));
  } else if (step.kind == Step::kSingle && step.controls == 0 && isUnitary(matrix)) {
    writeUnitary(lowestBit(step.targets), matrix);
  } else {
    applyWaiting(step.targets, nullptr);
    BlockOp op{step.kind == Step::kPair ? BlockOp::kPair : BlockOp::kSingle, inBlock(step.targets),
               inBlock(step.controls), outsideBlock(step.controls)};
    op.matrix = step.matrix;
    stage_->ops.push_back(std::move(op));
  }
  if (waiting_.size() > kMaxWaiting) flush();
  if (std::norm(scale_) < kMinScale * kMinScale) {
    stage_->ops.push_back({BlockOp::kPhase, 0, 0, 0, std::exchange(scale_, 1)});
  }
}

void OpWriter::wait(const Term& term) {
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

// The matrix is whole * diag(1, after) * [[c, -s], [s, c]] * diag(1, before).
void OpWriter::writeUnitary(int wire, const complex128* m) {
  const double c = std::abs(m[0]);
  const double s = std::abs(m[2]);
  const complex128 whole = direction(m[0]);
  const complex128 after = times(direction(m[2]), std::conj(whole));
  // The direction of a tiny entry is noise, so this one comes from a large entry.
  const complex128 before = c >= s ? times(direction(m[3]), std::conj(direction(m[2])))
                                   : times(-direction(m[1]), std::conj(whole));
  const bool shear = c >= kMinShearCosine;
  BlockOp op{shear ? BlockOp::kShear : BlockOp::kRotation};
  op.cosine = shear ? 1 : c;
  op.sine = shear ? s / c : s;
  wait({bit(wire), before});
  writeRotation(wire, std::move(op));
  wait({bit(wire), after});
  wait({0, shear ? m[0] : whole});
}

void OpWriter::writeRotation(int wire, BlockOp op) {
  op.targets = inBlock(bit(wire));
  applyWaiting(bit(wire), &op);
  stage_->ops.push_back(std::move(op));
}

void OpWriter::applyWaiting(uint64_t wires, BlockOp* rider) {
  std::map<unsigned, BlockOp> phases;
  size_t kept = 0;
  for (const Term& term : waiting_) {
    if (wires != 0 && (term.mask & wires) == 0) {
      waiting_[kept++] = term;
      continue;
    }
    const unsigned blockMask = inBlock(term.mask);
    BlockOp& op = rider != nullptr && blockMask == rider->targets ? *rider : phases[blockMask];
    const uint64_t outside = outsideBlock(term.mask);
    if (outside == 0 && term.angle < 0) {
      op.factor = times(op.factor, term.factor);
    } else {
      op.terms.push_back({outside, term.factor, term.angle});
    }
  }
  waiting_.resize(kept);
  for (auto& [blockMask, op] : phases) {
    op.blockMask = blockMask;
    stage_->ops.push_back(std::move(op));
  }
}

void OpWriter::flush() {
  if (scale_ != 1.0) waiting_.push_back({0, std::exchange(scale_, 1)});
  applyWaiting(0, nullptr);
}

}  // namespace paddle
