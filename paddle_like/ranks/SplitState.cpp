#include "paddle_like/ranks/SplitState.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "paddle/function/ProgressScope.h"
#include "paddle/function/measure/SampleTree.h"
#include "paddle/math/base/Bits.h"
#include "paddle/math/base/Fail.h"
#include "paddle_like/simulator/Split.h"

namespace paddle {

SplitState::SplitState(const Team& team, int qubits, ValueType type, Place place)
    : team_(team),
      placement_(qubits, lowestBit(team.size())),
      blank_(placement_.localCount),
      piece_(placement_.localCount, type, place),
      exchanger_(team, piece_.array()) {}

bool SplitState::rankHas(int position) const {
  return hasBit(team_.rank(), position - placement_.localCount);
}

void SplitState::run(const RankStage& stage) {
  isZeros_ = false;
  exchanger_.run(stage.exchange);
  if (!stage.gates.empty()) piece_.apply(circuitOfRank(stage, blank_, team_.rank()));
}

void SplitState::putInOrder() {
  for (const RankStage& stage : restoreOrder(placement_)) run(stage);
}

Array SplitState::array() {
  putInOrder();
  return piece_.array();
}

void SplitState::setToZeros() {
  placement_ = Placement(static_cast<int>(placement_.position.size()), lowestBit(team_.size()));
  team_.rank() == 0 ? piece_.setToZeros() : piece_.clear();
  isZeros_ = true;
}

void SplitState::load(const StartingState& /*start*/) {
  fail("a program that starts from given amplitudes cannot be split over ranks");
}

void SplitState::applyWith(const BoundCircuit& bound, bool toZeros) {
  if (toZeros) setToZeros();
  const StagedCircuit& staged = staged_.of(bound, placement_, isZeros_);
  placement_ = staged.after;
  const size_t count = staged.stages.size();
  for (size_t i = 0; i < count; ++i) {
    constexpr size_t kSteps = 1000;
    const ProgressScope part([&](double share) {
      ProgressScope::report(kSteps * i + static_cast<size_t>(kSteps * share), kSteps * count,
                            DEVICE_TYPE_CPU);
    });
    const StagedCircuit::Stage& stage = staged.stages[i];
    isZeros_ = false;
    exchanger_.run(stage.exchange);
    if (stage.local) piece_.applyWith({*stage.local, bound.values, stage.like}, false);
  }
}

std::vector<double> SplitState::weights(int qubit) {
  const int position = placement_.position[qubit];
  if (position < placement_.localCount) return team_.sum(piece_.weights(position));
  std::vector<double> own(2);
  own[rankHas(position) ? 1 : 0] = piece_.totalWeight();
  return team_.sum(own);
}

void SplitState::collapse(int qubit, bool result) {
  const double weight = weights(qubit)[result ? 1 : 0];
  const double factor = weight > 0 ? 1 / std::sqrt(weight) : 0;
  const int position = placement_.position[qubit];
  const std::vector<complex128> kept = {result ? 0 : factor, 0, 0, result ? factor : 0};
  run({{}, {CircuitGate{{position}, 0, MatrixGate{kept}}}});
}

void SplitState::flip(int qubit) {
  apply(Circuit(static_cast<int>(placement_.position.size())).add("x", {qubit}));
}

// The top levels of Sample's tree choose a shot's rank. Its lower levels use the same random
// numbers in a piece as in the whole.
std::vector<int64_t> SplitState::sample(size_t shots, uint64_t seed) {
  putInOrder();
  const auto ranks = static_cast<size_t>(team_.size());
  std::vector<double> tree = team_.gather(piece_.totalWeight());
  tree.insert(tree.begin(), ranks, 0);
  for (size_t node = ranks - 1; node > 0; --node) tree[node] = tree[2 * node] + tree[2 * node + 1];
  std::vector<int64_t> results = piece_.sample(shots, seed);
  for (size_t shot = 0; shot < shots; ++shot) {
    const uint64_t key = shotKey(seed, 0, shot);
    size_t node = 1;
    for (auto position = static_cast<int>(placement_.position.size()) - 1; node < ranks; --position)
      node = 2 * node + (goesRight(key, position, tree[2 * node], tree[2 * node + 1]) ? 1 : 0);
    const auto rank = static_cast<int64_t>(node - ranks);
    results[shot] = !std::isfinite(tree[1]) ? -1
                    : rank == team_.rank()  ? results[shot] | rank << placement_.localCount
                                            : 0;
  }
  team_.merge(results);
  return results;
}

// Removes the terms that flip only local qubits, and adds this rank's share of them.
void SplitState::addLocalTerms(std::vector<PauliTerm>& terms, std::vector<double>& sums) {
  const uint64_t globals = placement_.globalQubits();
  const auto local = std::stable_partition(terms.begin(), terms.end(), [&](const PauliTerm& term) {
    return (term.flips & globals) != 0;
  });
  if (local == terms.end()) return;
  std::vector<std::string> texts(sums.size(), "0");
  for (auto term = local; term != terms.end(); ++term) {
    double weight = term->weight;
    std::string paulis;
    for (const int qubit : BitsOf(term->flips | term->signs)) {
      const int position = placement_.position[qubit];
      if (hasBit(globals, qubit)) {
        weight *= rankHas(position) ? -1 : 1;
      } else {
        paulis += fmt::format(" {}{}",
                              !hasBit(term->flips, qubit)  ? 'Z'
                              : hasBit(term->signs, qubit) ? 'Y'
                                                           : 'X',
                              position);
      }
    }
    texts[term->observable] += fmt::format(" {:+}{}", weight, paulis);
  }
  terms.erase(local, terms.end());
  const std::vector<double> values = piece_.expectations(fmt::to_string(fmt::join(texts, ",")));
  for (size_t i = 0; i < sums.size(); ++i) sums[i] += values[i];
}

// A term that flips more qubits than a rank has. Some of them are turned to the Z basis, and back.
void SplitState::addWideTerm(PauliTerm term, std::vector<double>& sums) {
  Circuit turn(static_cast<int>(placement_.position.size()));
  Circuit back = turn;
  for (const uint64_t candidates : {~placement_.globalQubits(), placement_.globalQubits()}) {
    for (const int qubit : BitsOf(term.flips & candidates)) {
      if (countBits(term.flips) == placement_.localCount) break;
      const bool isY = hasBit(term.signs, qubit);
      turn.add(isY ? "sx" : "h", {qubit});
      back.add(isY ? "sxdg" : "h", {qubit});
      term.flips &= ~bit(qubit);
      term.signs |= bit(qubit);
    }
  }
  apply(turn);
  run({makeLocal(term.flips, placement_), {}});
  std::vector<PauliTerm> alone = {term};
  addLocalTerms(alone, sums);
  apply(back);
}

std::vector<double> SplitState::expectations(const std::string& observables) {
  const Observables parsed(observables);
  std::vector<PauliTerm> terms = parsed.terms();
  std::vector<double> sums(parsed.count());
  for (addLocalTerms(terms, sums); !terms.empty(); addLocalTerms(terms, sums)) {
    uint64_t wanted = 0;
    for (const PauliTerm& term : terms) {
      if (countBits(wanted | term.flips) <= placement_.localCount) wanted |= term.flips;
    }
    if (wanted != 0) {
      run({makeLocal(wanted, placement_), {}});
    } else {
      addWideTerm(terms.back(), sums);
      terms.pop_back();
    }
  }
  return team_.sum(sums);
}

std::vector<State::Weighted> SplitState::mostProbable(size_t count) {
  putInOrder();
  std::vector<Weighted> own = piece_.mostProbable(count);
  for (Weighted& entry : own)
    entry.first |= static_cast<uint64_t>(team_.rank()) << placement_.localCount;
  std::vector<Weighted> best;
  for (int rank = 0; rank < team_.size(); ++rank) {
    const std::vector<Weighted> more = team_.broadcast(own, rank);
    const auto middle = best.insert(best.end(), more.begin(), more.end());
    std::inplace_merge(best.begin(), middle, best.end(), isMoreProbable);
    best.resize(std::min(best.size(), count));
  }
  return best;
}

std::unique_ptr<State> makeSplitState(const Team& team, int qubits, ValueType type, Place place) {
  return std::make_unique<SplitState>(team, qubits, type, place);
}

}  // namespace paddle
