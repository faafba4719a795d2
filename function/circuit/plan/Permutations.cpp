#include "paddle/function/circuit/plan/Permutations.h"

#include <cmath>
#include <numeric>
#include <utility>

#include "paddle/function/circuit/plan/Cost.h"
#include "paddle/function/circuit/plan/Span.h"
#include "paddle/function/circuit/plan/Tiling.h"

namespace paddle {
namespace {

// How many moves a pass may leave out in search of more, which keeps planning linear.
constexpr size_t kMaxPassedOver = 128;

// Adds `target` to each stored index that has all these parities.
struct Move {
  struct Condition {
    uint64_t mask;
    bool isOdd;
  };

  uint64_t target;
  std::vector<Condition> conditions;
};

// How the wires' values follow from the stored index.
class Frame {
 public:
  explicit Frame(int qubits) {
    for (int wire = 0; wire < qubits; ++wire) reads_.push_back(bit(wire));
    changes_ = reads_;
  }

  void add(const Step& flip) {
    const int target = lowestBit(flip.targets);
    if (flip.controls == 0) {
      negated_ ^= flip.targets;
    } else if (countBits(flip.controls) == 1) {
      const int control = lowestBit(flip.controls);
      reads_[target] ^= reads_[control];
      changes_[control] ^= changes_[target];
      negated_ ^= hasBit(negated_, control) ? flip.targets : 0;
    } else {
      Move& move = moves_.emplace_back(Move{changes_[target]});
      for (const int control : BitsOf(flip.controls))
        move.conditions.push_back({reads_[control], !hasBit(negated_, control)});
    }
  }

  // The last moves make each wire a bit of the stored index again.
  std::vector<Move> finish() {
    for (int wire = 0; wire < static_cast<int>(reads_.size()); ++wire) {
      if (reads_[wire] != bit(wire)) restore(wire);
    }
    if (negated_ != 0) moves_.push_back({negated_});
    return std::move(moves_);
  }

 private:
  // The target must change both this wire and its bit, and none of the wires before it.
  void restore(int wire) {
    const auto own = changes_.begin() + wire;
    const auto other =
        std::find_if(own, changes_.end(), [&](uint64_t change) { return hasBit(change, wire); });
    const uint64_t target = other == own ? *own : *own ^ *other;
    const uint64_t mask = reads_[wire] ^ bit(wire);
    for (uint64_t& read : reads_) read ^= hasOddCount(read & target) ? mask : 0;
    for (uint64_t& change : changes_) change ^= hasOddCount(change & mask) ? target : 0;
    moves_.push_back({target, {{mask, true}}});
  }

  /// For each wire, the bits whose parity it is, and those that must change for it alone to flip.
  std::vector<uint64_t> reads_;
  std::vector<uint64_t> changes_;
  uint64_t negated_ = 0;
  std::vector<Move> moves_;
};

class PassFiller {
 public:
  explicit PassFiller(const Geometry& geometry) : tileBits_(geometry.permutationBits) {
    for (int position = 0; position < geometry.lowBits; ++position) tile_.add(bit(position));
  }

  bool isFull() const { return pass_.moves.size() == kMaxMoves; }

  /// A move that is not taken holds back those that do not commute with it.
  bool take(const Move& move) {
    if (!fits(move)) {
      leftTargets_.add(move.target);
      for (const Move::Condition& condition : move.conditions) leftMasks_.add(condition.mask);
      return false;
    }
    tile_.add(move.target);
    PermutationPass::Move& own = pass_.moves.emplace_back(PermutationPass::Move{move.target});
    for (const auto& [mask, isOdd] : move.conditions) {
      const size_t number = numberOf(mask);
      if (number == pass_.parities.size()) pass_.parities.push_back(mask);
      (isOdd ? own.odd : own.even) |= 1U << number;
    }
    return true;
  }

  PermutationPass finish() {
    for (int position = 0; tile_.dimension() < tileBits_; ++position) tile_.add(bit(position));
    pass_.basis = tile_.basis();
    return std::move(pass_);
  }

 private:
  size_t numberOf(uint64_t mask) const {
    return std::find(pass_.parities.begin(), pass_.parities.end(), mask) - pass_.parities.begin();
  }

  bool fits(const Move& move) const {
    if (!leftMasks_.isOrthogonalTo(move.target) ||
        (tile_.dimension() == tileBits_ && !tile_.holds(move.target)))
      return false;
    size_t parities = pass_.parities.size();
    for (const Move::Condition& condition : move.conditions) {
      if (!leftTargets_.isOrthogonalTo(condition.mask)) return false;
      parities += numberOf(condition.mask) == pass_.parities.size() ? 1 : 0;
    }
    return parities <= kMaxParities;
  }

  int tileBits_;
  PermutationPass pass_;
  Span tile_;
  Span leftTargets_;
  Span leftMasks_;
};

// Copies steps to new segments. Flips gather in a run, which other steps overtake if they may.
class Separator {
 public:
  Separator(int qubits, const Geometry& geometry, bool fromZeros)
      : geometry_(geometry), unmoved_(qubits), zeros_(fromZeros ? lowBits(qubits) : 0) {
    std::iota(unmoved_.begin(), unmoved_.end(), 0);
  }

  void add(const Step& step) {
    if (step.isFlip() && countBits(step.controls) <= static_cast<int>(kMaxParities)) {
      run_.push_back(step);
      targets_ |= step.targets;
      controls_ |= step.controls;
    } else {
      if ((step.targets & (targets_ | controls_)) != 0 || (step.controls & targets_) != 0) endRun();
      steps_.push_back(step);
    }
    zeros_ &= ~step.targets;
  }

  void endSegment(std::optional<Pass> wide) {
    endRun();
    if (wide) zeros_ &= ~targetsOf(*wide);
    segments.push_back({std::exchange(steps_, {}), std::move(wide)});
  }

  std::vector<FusedCircuit::Segment> segments;

 private:
  void endRun() {
    std::vector<PermutationPass> passes = cheaperPasses();
    if (passes.empty()) steps_.insert(steps_.end(), run_.begin(), run_.end());
    for (PermutationPass& pass : passes)
      segments.push_back({std::exchange(steps_, {}), std::move(pass)});
    run_.clear();
    targets_ = controls_ = 0;
  }

  // Among tiles, the run would share its first and last with its neighbours, and skip the zeros.
  std::vector<PermutationPass> cheaperPasses() const {
    constexpr size_t kShared = 2;
    const auto room = static_cast<size_t>(geometry_.tileBits - geometry_.lowBits);
    if (run_.size() <= (kShared + 1) * room ||
        countBits(targets_ | lowBits(geometry_.lowBits)) <= geometry_.tileBits)
      return {};
    std::vector<PermutationPass> passes =
        permutationOf(run_, static_cast<int>(unmoved_.size()), geometry_);
    double own = kShared * geometry_.costs.pass;
    for (const PermutationPass& pass : passes) own += costOf(pass, geometry_.costs);
    const auto tiles = static_cast<double>(tileSteps(run_, unmoved_, geometry_).size());
    if (own >= std::ldexp(tiles * geometry_.costs.pass, -countBits(zeros_))) passes.clear();
    return passes;
  }

  const Geometry& geometry_;
  std::vector<int> unmoved_;
  uint64_t zeros_;
  std::vector<Step> steps_;
  std::vector<Step> run_;
  /// Of the run.
  uint64_t targets_ = 0;
  uint64_t controls_ = 0;
};

}  // namespace

std::vector<PermutationPass> permutationOf(const std::vector<Step>& flips, int qubits,
                                           const Geometry& geometry) {
  Frame frame(qubits);
  for (const Step& flip : flips) frame.add(flip);
  std::vector<Move> moves = frame.finish();
  std::vector<PermutationPass> passes;
  for (auto head = moves.begin(); head != moves.end();) {
    PassFiller filler(geometry);
    std::vector<Move> passedOver;
    for (; head != moves.end() && !filler.isFull() && passedOver.size() < kMaxPassedOver; ++head) {
      if (!filler.take(*head)) passedOver.push_back(std::move(*head));
    }
    head = std::move_backward(passedOver.begin(), passedOver.end(), head);
    passes.push_back(filler.finish());
  }
  return passes;
}

void separatePermutations(FusedCircuit& fused, const Geometry& geometry, bool fromZeros) {
  Separator separator(static_cast<int>(fused.finalQubit.size()), geometry, fromZeros);
  for (FusedCircuit::Segment& segment : fused.segments) {
    for (const Step& step : std::exchange(segment.steps, {})) separator.add(step);
    separator.endSegment(std::move(segment.wide));
  }
  fused.segments = std::move(separator.segments);
}

}  // namespace paddle
