#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <utility>

#include "paddle/function/ProgressScope.h"
#include "paddle/function/circuit/DenseMatrix.h"
#include "paddle/function/circuit/GateAlgebra.h"
#include "paddle/function/circuit/shots/Draws.h"
#include "paddle/math/base/Bits.h"
#include "paddle/math/base/Fail.h"
#include "paddle_like/simulator/Shots.h"
#include "paddle_like/simulator/stretches/ComputedAngles.h"
#include "paddle_like/simulator/stretches/SharedStretches.h"

namespace paddle {
namespace {

// A history that is less probable is left out of an exact result.
constexpr double kLeastProbability = 1e-15;
constexpr size_t kMaxExactHistories = 100000;
// It does not depend on the program, so that a longer one draws first what a shorter one drew.
constexpr uint64_t kDrawsOfTurn = bit(40);

struct Negligible : std::exception {};

// What came of one draw, and its weight on the state at the time.
struct Choice {
  uint64_t draw;
  int outcome;
  double weight;
};

// Shots that have drawn alike so far. One that waits keeps no state, and starts again from the
// beginning with its choices known: the first `shared` of the running history's, and then `last`.
struct History {
  std::vector<uint32_t> shots;
  double probability = 1;
  size_t shared = 0;
  std::optional<Choice> last;
  /// Whether all ranks that divide the shots know of it.
  bool isCommon = true;
};

// Each operator's adjoint(K) K is a sum of Pauli strings, whose values the state can give.
std::vector<double> weightsOf(const Channel& channel, const std::vector<int>& qubits,
                              State& state) {
  std::vector<std::string> strings;
  std::string observables;
  for (uint64_t code = 0; code < bit(2 * channel.qubits()); ++code) {
    std::string& letters = strings.emplace_back();
    observables += code == 0 ? "1" : ",";
    for (const int qubit : qubits) {
      letters += "IXYZ"[code >> 2 * letters.size() & 3];
      if (letters.back() != 'I') observables += fmt::format(" {}{}", letters.back(), qubit);
    }
  }
  const std::vector<double> values = state.expectations(observables);
  dense::Matrix reduced(strings.size());
  for (size_t code = 0; code < strings.size(); ++code) {
    const dense::Matrix pauli = dense::pauli(strings[code]);
    for (size_t at = 0; at < reduced.size(); ++at) reduced[at] += values[code] * pauli[at];
  }
  std::vector<double> weights;
  for (const Channel::Matrix& matrix : channel.operators()) {
    const dense::Matrix effect = dense::gram(matrix);
    double sum = 0;
    for (size_t at = 0; at < effect.size(); ++at)
      sum += (effect[at] * std::conj(reduced[at])).real();
    weights.push_back(std::max(0.0, std::ldexp(sum, -channel.qubits())));
  }
  return weights;
}

// The number of each instruction's first draw, and last their count. They do not depend on the
// jumps that a shot takes, so its Pauli errors are known before it runs.
std::vector<uint64_t> firstDrawsOf(const Program& program, bool drawsChannels) {
  std::vector<uint64_t> firsts = {0};
  for (const Instruction& step : program.instructions) {
    uint64_t& next = firsts.emplace_back(firsts.back());
    if (step.kind == Instruction::kMeasure || step.kind == Instruction::kReset ||
        step.kind == Instruction::kMisread)
      ++next;
    if (step.kind != Instruction::kGates || !drawsChannels) continue;
    for (const CircuitGate& gate : program.circuits[step.operand].gates())
      next += std::holds_alternative<Channel>(gate.action) ? 1 : 0;
  }
  return firsts;
}

class HistoryRunner {
 public:
  HistoryRunner(const ShotRequest& request, State& state, Tally& tally, bool exact)
      : request_(request), program_(request.program), state_(state), tally_(tally), exact_(exact) {
    if (program_.start) targeted_ = maskOf(program_.start->qubits);
    for (const Circuit& circuit : program_.circuits) {
      for (const CircuitGate& gate : circuit.gates()) targeted_ |= maskOf(gate.targets);
    }
  }

  void run(const std::function<void(double)>& visit) {
    const bool branches = program_.dynamic || program_.noisy;
    waiting_.emplace_back().shots.resize(branches ? request_.shots : 0);
    std::iota(waiting_[0].shots.begin(), waiting_[0].shots.end(), 0);
    double done = 0;
    for (size_t count = 1; !waiting_.empty(); ++count) {
      now_ = std::move(waiting_.back());
      waiting_.pop_back();
      const bool isOwn = owns(now_);
      now_.isCommon = staysCommon(now_);
      if (!isOwn && !now_.isCommon) {
        done += ownShare();
        continue;
      }
      if (exact_ && count > kMaxExactHistories) {
        fail(
            "an exact result would need more than {} histories of measurements; ask for shots "
            "and the method trajectories",
            kMaxExactHistories);
      }
      std::optional<ProgressScope> scope;
      if (request_.progress)
        scope.emplace(
            [&](double share) { request_.progress(count > 1 ? done : share * ownShare()); });
      try {
        follow();
      } catch (const Negligible&) {
        continue;
      }
      if (exact_) visit(now_.probability);
      if (isOwn) finish();
      done += ownShare();
    }
  }

 private:
  // Shots of one history stay together, so that the counts do not depend on the ranks. All ranks
  // run a history of many shots, to learn what branches off it, and one of them counts it. A
  // smaller one goes to one rank, with all its branches.
  bool owns(const History& history) const {
    const Team& team = request_.team;
    return team.size() == 1 || !history.isCommon ||
           static_cast<int>(history.shots[0] % team.size()) == team.rank();
  }

  bool staysCommon(const History& history) const {
    constexpr size_t kPartsOfOneRank = 8;
    return history.isCommon &&
           history.shots.size() > request_.shots / kPartsOfOneRank / request_.team.size() + 1;
  }

  double ownShare() const {
    if (exact_ || now_.shots.empty()) return now_.probability;
    return static_cast<double>(now_.shots.size()) / static_cast<double>(request_.shots);
  }

  void follow() {
    choices_.resize(now_.shared);
    if (now_.last) choices_.push_back(*now_.last);
    replayed_ = 0;
    memory_ = program_.memory;
    isZeros_ = !program_.start;
    if (program_.start) {
      state_.setToZeros();
      state_.load(*program_.start);
    }
    int turns = 0;
    for (size_t next = 0; next < program_.instructions.size();) {
      draws_ = turns * kDrawsOfTurn + firstDraws_[next];
      const Instruction& step = program_.instructions[next++];
      switch (step.kind) {
        case Instruction::kGates:
          apply(circuits_.of(step.operand, memory_));
          break;
        case Instruction::kMeasure:
          writeBits(memory_.data(), step.operand, 1, measure(step) != step.inverted ? 1 : 0);
          break;
        case Instruction::kReset:
          next += reset(next - 1) - 1;
          break;
        case Instruction::kAssign:
          carryOut(program_.assignments[step.operand], memory_);
          break;
        case Instruction::kMisread: {
          const Misread& misread = program_.misreads[step.operand];
          record(misread, choose([&] { return rowOf(misread, memory_); }).outcome, memory_);
          break;
        }
        case Instruction::kJumpUnless:
          if (!program_.conditions[step.operand].holds(memory_)) next = step.target;
          break;
        case Instruction::kJump:
          next = step.target;
          break;
        case Instruction::kLoop:
          ProgressScope::repeatReport(DEVICE_TYPE_CPU);
          next = step.target;
          if (++turns <= Instruction::kMaxTurns) break;
          [[fallthrough]];
        case Instruction::kFail:
          throw Exception(program_.messages[step.operand]);
      }
    }
    draws_ = turns * kDrawsOfTurn + firstDraws_.back();
    ready();
  }

  // The state, with the zeros that it may still owe.
  State& ready() {
    if (std::exchange(isZeros_, false)) state_.setToZeros();
    return state_;
  }

  void applyWhole(const BoundCircuit& bound) {
    state_.applyWith(bound, std::exchange(isZeros_, false));
  }

  // Each channel becomes the operator that this history draws.
  void apply(const BoundCircuit& noisy) {
    const Circuit& circuit = noisy.circuit;
    if (!program_.noisy || state_.isMixed() || !hasChannel(circuit)) return applyWhole(noisy);
    const uint64_t firstDraw = draws_;
    Piece piece{0, 0};
    const auto applyUpTo = [&](size_t end) {
      piece.end = end;
      applyPiece(noisy, std::exchange(piece, {end, end}), firstDraw);
    };
    for (size_t at = 0; at < circuit.gates().size(); ++at) {
      const CircuitGate& gate = circuit.gates()[at];
      const auto* channel = std::get_if<Channel>(&gate.action);
      if (channel == nullptr) continue;
      if (isSure(*channel)) {
        ++draws_;
        continue;
      }
      const Choice choice = choose([&] {
        if (!channel->probabilities().empty()) return channel->probabilities();
        applyUpTo(at);
        return weightsOf(*channel, gate.targets, state_);
      });
      piece.addDraw(at, *channel, choice.outcome, choice.weight);
    }
    applyUpTo(circuit.gates().size());
  }

  void applyPiece(const BoundCircuit& noisy, const Piece& piece, uint64_t firstDraw) {
    applyWhole((allRanksRunIt() ? commonSlots_ : ownSlots_).of(noisy, piece, firstDraw));
  }

  bool allRanksRunIt() const { return now_.isCommon && request_.team.size() > 1; }

  // Those of the shots that could share slots with the running history.
  std::vector<uint64_t> comingStreams() const {
    std::vector<uint64_t> streams;
    // A slot on a global qubit would cost all its sharers an exchange.
    if (state_.isSplit()) return streams;
    for (auto history = waiting_.rbegin(); history != waiting_.rend(); ++history) {
      if (allRanksRunIt() ? !staysCommon(*history) : !owns(*history)) continue;
      for (const uint32_t shot : history->shots) {
        if (streams.size() == PauliSlots::kMostSharers) return streams;
        streams.push_back(streamOf(request_.seed, shot));
      }
    }
    return streams;
  }

  double drawOf(uint32_t shot) const { return drawFrom(streamOf(request_.seed, shot), draws_); }

  // Whether all shots take the first operator, whatever the state. Such a draw is not recorded.
  bool isSure(const Channel& channel) const {
    if (replayed_ < choices_.size()) return choices_[replayed_].draw != draws_;
    return std::all_of(now_.shots.begin(), now_.shots.end(),
                       [&](uint32_t shot) { return drawOf(shot) < channel.sure(); });
  }

  // Shots with another outcome than this history's become histories of their own.
  Choice choose(const std::function<std::vector<double>()>& findWeights) {
    if (replayed_ == choices_.size()) {
      const std::vector<double> weights = findWeights();
      const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
      if (!(total > 0 && std::isfinite(total))) refuseNorm();
      std::vector<std::vector<uint32_t>> parts(weights.size());
      for (const uint32_t shot : now_.shots)
        parts[pickFrom(weights.data(), static_cast<int>(weights.size()), drawOf(shot))].push_back(
            shot);
      const size_t before = waiting_.size();
      for (auto outcome = static_cast<int>(weights.size()); outcome-- > 0;) {
        const double probability = now_.probability * weights[outcome] / total;
        if (exact_ ? probability < kLeastProbability : parts[outcome].empty()) continue;
        waiting_.push_back({std::move(parts[outcome]), probability, choices_.size(),
                            Choice{draws_, outcome, weights[outcome]}, now_.isCommon});
      }
      if (waiting_.size() == before) throw Negligible();
      now_ = std::move(waiting_.back());
      waiting_.pop_back();
      choices_.push_back(now_.last.value());
    }
    ++draws_;
    return choices_[replayed_++];
  }

  bool measure(const Instruction& step) {
    const bool result = choose([&] { return weightsFor(step); }).outcome == 1;
    ready().collapse(step.qubit, result);
    return result;
  }

  // Both results of a reset leave the same state unless its qubit is entangled, so one will do.
  std::vector<double> weightsFor(const Instruction& step) {
    std::vector<double> weights = ready().weights(step.qubit);
    if (step.kind != Instruction::kReset || weights[0] == 0 || weights[1] == 0) return weights;
    const std::vector<double> xy = state_.expectations(fmt::format("X{0},Y{0}", step.qubit));
    const double total = weights[0] + weights[1];
    if (4 * weights[0] * weights[1] - xy[0] * xy[0] - xy[1] * xy[1] < 1e-10 * total * total)
      weights[weights[0] < weights[1] ? 0 : 1] = 0;
    return weights;
  }

  // Returns how many instructions it has done: several, if they reset every qubit that a gate can
  // change.
  size_t reset(size_t first) {
    uint64_t left = targeted_;
    for (size_t at = first; at < program_.instructions.size(); ++at) {
      const Instruction& step = program_.instructions[at];
      if (step.kind != Instruction::kReset || !hasBit(left, step.qubit)) break;
      left &= ~bit(step.qubit);
      if (left != 0) continue;
      isZeros_ = true;
      return at + 1 - first;
    }
    const Instruction& step = program_.instructions[first];
    if (state_.isMixed()) {
      applyWhole({Circuit(program_.qubits).addChannel(Channel::resetError(1), {step.qubit}), {}});
    } else if (measure(step)) {
      state_.flip(step.qubit);
    }
    return 1;
  }

  void finish() {
    const ShotGroup group{request_, now_.shots, draws_, memory_};
    if (group.size() == 0) return;
    if (!request_.observables.empty())
      group.addValues(state_.expectations(request_.observables + ",1"), tally_);
    if (!request_.counts) return;
    if (!tally_.readsEveryQubit() && program_.finalMeasurements.empty())
      return tally_.addMemory(memory_, group.size());
    group.addSamples(state_.sample(group.size(), group.sampleSeed()), tally_);
  }

  const ShotRequest& request_;
  const Program& program_;
  State& state_;
  Tally& tally_;
  bool exact_;
  uint64_t targeted_ = 0;
  std::vector<History> waiting_;
  const std::vector<uint64_t> firstDraws_ =
      firstDrawsOf(program_, program_.noisy && !state_.isMixed());
  DrawnCircuits drawn_;
  ComputedAngles circuits_{program_, request_.parameters};
  const DeviceType device_ = state_.array().place().type;
  SharedStretches ownSlots_{device_, drawn_, [this] { return comingStreams(); }};
  /// Ranks that run the same history must round alike, so its slots are chosen from what all know.
  SharedStretches commonSlots_{device_, drawn_, [this] { return comingStreams(); }};

  History now_;
  std::vector<Choice> choices_;
  size_t replayed_ = 0;
  uint64_t draws_ = 0;
  BitWords memory_;
  /// Whether the state is that of all zeros, though its memory may not say so yet.
  bool isZeros_ = false;
};

}  // namespace

void runHistories(const ShotRequest& request, State& state, Tally& tally,
                  const std::function<void(double)>& visit) {
  HistoryRunner(request, state, tally, static_cast<bool>(visit)).run(visit);
  tally.merge(request.team, request.observableCount());
}

}  // namespace paddle
