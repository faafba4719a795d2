#include "paddle_like/ranks/Staging.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>
#include <set>
#include <utility>

#include "paddle/function/circuit/GateAlgebra.h"
#include "paddle/function/circuit/Match.h"
#include "paddle/math/base/Bits.h"
#include "paddle/math/base/Fail.h"

namespace paddle {
namespace {

// How many gates the planner looks ahead, which keeps it linear in a circuit's length.
constexpr size_t kWindow = 8192;
constexpr size_t kBeam = 16;

CircuitGate moved(CircuitGate gate, const std::vector<int>& to) {
  for (int& target : gate.targets) target = to[target];
  gate.controls = scatterBits(gate.controls, to);
  return gate;
}

[[noreturn]] void refuseEvolution() {
  fail("an evolution under terms that do not commute cannot be split over ranks");
}

// The targets whose two values the gate mixes. Bit j stands for target j.
uint64_t mixedTargets(const CircuitGate& gate) {
  return match(
      gate.action,
      [&](const MatrixGate& matrix) {
        const size_t side = size_t{1} << gate.targets.size();
        uint64_t differing = 0;
        for (size_t at = 0; at < matrix.entries.size(); ++at)
          differing |= matrix.entries[at] != 0.0 ? at / side ^ at % side : 0;
        return differing;
      },
      [](const PhaseGate&) { return uint64_t{0}; }, [](const RotationGate&) { return uint64_t{1}; },
      [](const Channel&) -> uint64_t { refuseChannel(); },
      [](const EvolutionGate&) -> uint64_t { refuseEvolution(); },
      [](const PauliRotationGate& rotation) { return rotation.flips; });
}

// A swap only renames, so gates act on wires. Wire w starts as qubit w.
struct WiredGate {
  explicit WiredGate(CircuitGate own)
      : gate(std::move(own)),
        mixes(scatterBits(mixedTargets(gate), gate.targets)),
        reads((gate.controls | maskOf(gate.targets)) & ~mixes) {}

  CircuitGate gate;
  uint64_t mixes;
  uint64_t reads;
};

// Goes through gates in order. Gates that only read a wire may pass each other there.
class Needs {
 public:
  // The wires that this gate mixes, and those of every gate that must precede it.
  uint64_t next(const WiredGate& gate) {
    uint64_t need = gate.mixes;
    for (const int wire : BitsOf(gate.mixes)) need |= toMix_[wire];
    for (const int wire : BitsOf(gate.reads)) need |= toRead_[wire];
    for (const int wire : BitsOf(gate.mixes)) toMix_[wire] = toRead_[wire] = need;
    for (const int wire : BitsOf(gate.reads)) toMix_[wire] |= need;
    return need;
  }

 private:
  std::array<uint64_t, 64> toMix_{};
  std::array<uint64_t, 64> toRead_{};
};

// `home` gives the position that each should have in the end.
Exchange exchangeTo(uint64_t globals, Placement& placement, const std::vector<int>& home) {
  std::vector<int>& position = placement.position;
  uint64_t arriving = globals & ~placement.globalQubits();
  uint64_t vacant = scatterBits(placement.globalQubits() & ~globals, position);
  Exchange exchange;
  for (const bool anywhere : {false, true}) {
    for (const int qubit : BitsOf(arriving)) {
      if (!anywhere && !hasBit(vacant, home[qubit])) continue;
      const int to = anywhere ? lowestBit(vacant) : home[qubit];
      exchange.emplace_back(to, position[qubit]);
      std::swap(*std::find(position.begin(), position.end(), to), position[qubit]);
      arriving &= ~bit(qubit);
      vacant &= ~bit(to);
    }
  }
  return exchange;
}

class Stager {
 public:
  Stager(const Circuit& circuit, Placement& placement)
      : placement_(placement),
        qubits_(circuit.qubits()),
        wireOf_(Placement(qubits_, 0).position),
        home_(qubits_) {
    for (const CircuitGate& gate : circuit.gates()) {
      const auto* matrix = std::get_if<MatrixGate>(&gate.action);
      if (gate.controls == 0 && matrix != nullptr && isSwap(*matrix)) {
        std::swap(wireOf_[gate.targets[0]], wireOf_[gate.targets[1]]);
      } else if (std::holds_alternative<PauliRotationGate>(gate.action)) {
        addPauliRotation(moved(gate, wireOf_));
      } else {
        gates_.emplace_back(moved(gate, wireOf_));
      }
    }
    for (int qubit = 0; qubit < qubits_; ++qubit) home_[wireOf_[qubit]] = qubit;
    topWires_ = scatterBits(~lowBits(placement.localCount), wireOf_);
  }

  std::vector<RankStage> run(bool fromZeros, const std::vector<uint64_t>& given) {
    std::vector<RankStage> stages;
    while (head_ < gates_.size()) {
      const bool isFree = fromZeros && stages.empty();
      const uint64_t globals = stages.size() < given.size()
                                   ? given[stages.size()]
                                   : chooseGlobals(isFree ? topWires_ : placement_.globalQubits());
      Exchange exchange = exchangeTo(globals, placement_, home_);
      stages.push_back({isFree ? Exchange() : std::move(exchange), takeRunnable(), globals});
    }
    const std::vector<int> ofWire = placement_.position;
    for (int qubit = 0; qubit < qubits_; ++qubit)
      placement_.position[qubit] = ofWire[wireOf_[qubit]];
    return stages;
  }

 private:
  using Work = std::vector<std::pair<uint64_t, size_t>>;

  // It may have more X and Y than a rank has qubits, so each is turned into a Z by a gate of its
  // own.
  void addPauliRotation(CircuitGate gate) {
    auto& rotation = std::get<PauliRotationGate>(gate.action);
    std::vector<CircuitGate> turns;
    for (const int j : BitsOf(rotation.flips)) {
      const std::array<complex128, 4> turn = turnToZ(hasBit(rotation.signs, j));
      turns.push_back({{gate.targets[j]}, 0, MatrixGate{{turn.begin(), turn.end()}}});
    }
    rotation.signs |= std::exchange(rotation.flips, 0);
    for (const CircuitGate& turn : turns) gates_.emplace_back(turn);
    gates_.emplace_back(std::move(gate));
    for (const CircuitGate& turn : turns) gates_.emplace_back(adjointOf(turn));
  }

  static size_t runnable(const Work& work, uint64_t globals) {
    size_t total = 0;
    for (const auto& [need, gates] : work) total += (need & globals) == 0 ? gates : 0;
    return total;
  }

  // The global wires that let most gates run. `kept` are those that cost nothing.
  uint64_t chooseGlobals(uint64_t kept) const {
    std::map<uint64_t, size_t> byNeed;
    uint64_t firstMixed = 0;
    Needs needs;
    for (size_t at = head_; at < std::min(gates_.size(), head_ + kWindow); ++at) {
      const uint64_t need = needs.next(gates_[at]);
      if (gates_[at].mixes != 0) ++byNeed[need];
      if (firstMixed == 0) firstMixed = gates_[at].mixes;
    }
    const Work work(byNeed.begin(), byNeed.end());
    for (const uint64_t globals : {kept, topWires_}) {
      if (runnable(work, globals) == runnable(work, 0)) return globals;
    }
    const uint64_t best = search(work, kept, 0);
    return runnable(work, best) > 0 ? best : search(work, kept, firstMixed);
  }

  // A beam search that adds one wire at a time. A tie goes to the set that moves the least data.
  uint64_t search(const Work& work, uint64_t kept, uint64_t barred) const {
    using Scored = std::tuple<size_t, int, int, uint64_t>;
    std::set<Scored, std::greater<>> beam = {{}};
    for (int size = placement_.localCount; size < qubits_; ++size) {
      std::set<Scored, std::greater<>> grown;
      for (const Scored& scored : beam) {
        for (const int wire : BitsOf(lowBits(qubits_) & ~barred & ~std::get<3>(scored))) {
          const uint64_t globals = std::get<3>(scored) | bit(wire);
          grown.emplace(runnable(work, globals), countBits(globals & kept),
                        countBits(globals & topWires_), globals);
          if (grown.size() > kBeam) grown.erase(std::prev(grown.end()));
        }
      }
      beam = std::move(grown);
    }
    return std::get<3>(*beam.begin());
  }

  std::vector<CircuitGate> takeRunnable() {
    const uint64_t globals = placement_.globalQubits();
    std::vector<CircuitGate> taken;
    std::vector<WiredGate> passedOver;
    Needs needs;
    for (size_t at = head_; at < gates_.size() && passedOver.size() < kWindow; ++at) {
      if ((needs.next(gates_[at]) & globals) == 0) {
        taken.push_back(moved(std::move(gates_[at].gate), placement_.position));
      } else {
        passedOver.push_back(std::move(gates_[at]));
      }
    }
    head_ += taken.size();
    std::move(passedOver.begin(), passedOver.end(), gates_.begin() + static_cast<ptrdiff_t>(head_));
    return taken;
  }

  /// Of the wires, until the end.
  Placement& placement_;
  int qubits_;
  std::vector<int> wireOf_;
  std::vector<int> home_;
  uint64_t topWires_;
  std::vector<WiredGate> gates_;
  size_t head_ = 0;
};

// The block of a gate's matrix in which its global targets have the values of `index`.
CircuitGate restrictedMatrix(const CircuitGate& gate, const MatrixGate& matrix, int localCount,
                             uint64_t index) {
  const uint64_t controls = gate.controls & lowBits(localCount);
  std::vector<int> kept;
  std::vector<int> targets;
  for (size_t j = 0; j < gate.targets.size(); ++j) {
    if (gate.targets[j] >= localCount) continue;
    kept.push_back(static_cast<int>(j));
    targets.push_back(gate.targets[j]);
  }
  const uint64_t fixed = gatherBits(index, gate.targets);
  MatrixGate own;
  for (size_t at = 0; at < size_t{1} << (2 * kept.size()); ++at) {
    const uint64_t row = fixed | scatterBits(at >> kept.size(), kept);
    own.entries.push_back(
        matrix.entries[row << gate.targets.size() | fixed | scatterBits(at, kept)]);
  }
  if (!kept.empty()) return {std::move(targets), controls, std::move(own)};
  // A factor alone rides on one of its controls, or else on any qubit.
  const complex128 factor = own.entries[0];
  return {{controls != 0 ? lowestBit(controls) : 0},
          controls & (controls - 1),
          MatrixGate{{controls != 0 ? 1 : factor, 0, 0, factor}}};
}

// For a rotation about Z alone. Each global qubit that is 1 turns it the other way.
CircuitGate restrictedRotation(const CircuitGate& gate, const PauliRotationGate& rotation,
                               int localCount, uint64_t index) {
  const uint64_t qubits = scatterBits(rotation.signs, gate.targets);
  const std::vector<int> local = listBits(qubits & lowBits(localCount));
  return pauliRotation(std::string(local.size(), 'Z'), local,
                       countBits(qubits & index) % 2 == 0 ? rotation.angle : -rotation.angle,
                       gate.controls & lowBits(localCount));
}

// What a gate does on the rank that has the global bits of `index`, given that its controls hold.
CircuitGate restricted(const CircuitGate& gate, int localCount, uint64_t index) {
  const uint64_t controls = gate.controls & lowBits(localCount);
  return match(
      gate.action,
      [&](const MatrixGate& matrix) { return restrictedMatrix(gate, matrix, localCount, index); },
      [&](const PhaseGate& phase) {
        return CircuitGate{{}, controls, phase};
      },
      [&](const RotationGate& rotation) {
        return CircuitGate{gate.targets, controls, rotation};
      },
      [](const Channel&) -> CircuitGate { refuseChannel(); },
      [](const EvolutionGate&) -> CircuitGate { refuseEvolution(); },
      [&](const PauliRotationGate& rotation) {
        return restrictedRotation(gate, rotation, localCount, index);
      });
}

}  // namespace

Placement::Placement(int qubits, int globalCount)
    : localCount(qubits - globalCount), position(qubits) {
  std::iota(position.begin(), position.end(), 0);
}

uint64_t Placement::globalQubits() const { return gatherBits(~lowBits(localCount), position); }

double shareSent(const Exchange& exchange) {
  return 1 - std::ldexp(1, -static_cast<int>(exchange.size()));
}

std::vector<RankStage> stageCircuit(const Circuit& circuit, Placement& placement, bool fromZeros,
                                    const std::vector<uint64_t>& given) {
  return Stager(circuit, placement).run(fromZeros, given);
}

Exchange makeLocal(uint64_t qubits, Placement& placement) {
  const auto count = static_cast<int>(placement.position.size());
  uint64_t globals = placement.globalQubits() & ~qubits;
  for (int qubit = count - 1; countBits(globals) < count - placement.localCount; --qubit)
    globals |= bit(qubit) & ~qubits;
  return exchangeTo(globals, placement, Placement(count, 0).position);
}

std::vector<RankStage> restoreOrder(Placement& placement) {
  std::vector<int>& position = placement.position;
  const auto count = static_cast<int>(position.size());
  std::vector<RankStage> stages;
  // A qubit that is at another's global position must pass through a local one.
  while (true) {
    Exchange exchange;
    uint64_t used = 0;
    for (int qubit = placement.localCount; qubit < count; ++qubit) used |= bit(position[qubit]);
    for (int qubit = placement.localCount; qubit < count; ++qubit) {
      if (position[qubit] == qubit) continue;
      const int taken = position[qubit] < placement.localCount ? position[qubit] : lowestBit(~used);
      if (taken < placement.localCount) exchange.emplace_back(qubit, taken);
      used |= bit(taken);
    }
    if (exchange.empty()) break;
    for (const auto& [global, local] : exchange) {
      std::iter_swap(std::find(position.begin(), position.end(), global),
                     std::find(position.begin(), position.end(), local));
    }
    stages.push_back({exchange, {}});
  }
  for (int qubit = 0; qubit < placement.localCount; ++qubit) {
    if (position[qubit] == qubit) continue;
    if (stages.empty()) stages.emplace_back();
    stages.back().gates.push_back(
        {{qubit, position[qubit]}, 0, MatrixGate{{kSwap.begin(), kSwap.end()}}});
    std::swap(*std::find(position.begin(), position.end(), qubit), position[qubit]);
  }
  return stages;
}

Circuit circuitOfRank(const RankStage& stage, Circuit local, int rank) {
  const uint64_t index = static_cast<uint64_t>(rank) << local.qubits();
  for (const CircuitGate& gate : stage.gates) {
    if ((gate.controls & ~lowBits(local.qubits()) & ~index) == 0)
      local.add(restricted(gate, local.qubits(), index));
  }
  return local;
}

}  // namespace paddle
