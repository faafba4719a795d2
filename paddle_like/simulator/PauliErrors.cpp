// Pauli errors do not depend on the state, so all of a shot's can be drawn before it runs. Up to a
// phase, an error on a qubit is Z, RY(pi), or the one after the other. A group of histories thus
// shares one circuit, which has those two gates wherever any of them has an error, with angles that
// are parameters of 0 or pi.
#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <utility>

#include "paddle/function/Function.h"
#include "paddle/function/ProgressScope.h"
#include "paddle/function/circuit/DenseMatrix.h"
#include "paddle/function/circuit/GateAlgebra.h"
#include "paddle/function/circuit/shots/Draws.h"
#include "paddle/math/base/Bits.h"
#include "paddle_like/simulator/Shots.h"

namespace paddle {
namespace {

/// Bit j stands for a channel's qubit j.
struct Pauli {
  uint64_t flips = 0;
  uint64_t signs = 0;
};

std::optional<Pauli> asPauli(const dense::Matrix& matrix, int qubits) {
  const size_t side = bit(qubits);
  const auto isSmaller = [](complex128 a, complex128 b) { return std::abs(a) < std::abs(b); };
  const auto firstRow = matrix.begin() + static_cast<ptrdiff_t>(side);
  Pauli pauli{static_cast<uint64_t>(std::max_element(matrix.begin(), firstRow, isSmaller) -
                                    matrix.begin())};
  const auto entryOf = [&](size_t row) { return matrix[row * side + (row ^ pauli.flips)]; };
  for (int j = 0; j < qubits; ++j)
    pauli.signs |= (entryOf(bit(j)) * std::conj(entryOf(0))).real() < 0 ? bit(j) : 0;
  for (size_t at = 0; at < matrix.size(); ++at) {
    const size_t row = at / side;
    const double sign = at % side != (row ^ pauli.flips) ? 0
                        : hasOddCount(row & pauli.signs) ? -1
                                                         : 1;
    if (std::abs(matrix[at] - sign * entryOf(0)) > 1e-15 * std::abs(entryOf(0)))
      return std::nullopt;
  }
  return pauli;
}

/// Each channel's operators, by its identity. It is empty unless all are Pauli strings.
std::map<const void*, std::vector<Pauli>> paulisOf(const Circuit& circuit) {
  std::map<const void*, std::vector<Pauli>> paulis;
  for (const CircuitGate& gate : circuit.gates()) {
    const auto* channel = std::get_if<Channel>(&gate.action);
    if (channel == nullptr || paulis.count(channel->identity()) > 0) continue;
    for (const dense::Matrix& matrix : channel->operators()) {
      const std::optional<Pauli> pauli = asPauli(matrix, channel->qubits());
      if (!pauli || channel->probabilities().empty()) return {};
      paulis[channel->identity()].push_back(*pauli);
    }
  }
  return paulis;
}

/// One of the two gates of an error, in the place of the channel that is the circuit's `gate`.
struct Slot {
  size_t gate;
  int qubit;
  bool turns;

  bool operator<(const Slot& other) const {
    return std::tie(gate, qubit, turns) < std::tie(other.gate, other.qubit, other.turns);
  }
};

/// The shots that have each list of errors.
using Histories = std::map<std::vector<Slot>, std::vector<uint32_t>>;
using History = Histories::value_type;

class GroupRunner {
 public:
  GroupRunner(const ShotRequest& request, ValueType type, Place place, Tally& tally)
      : request_(request),
        circuit_(*circuitFromZeros(request.program)),
        tally_(tally),
        type_(type),
        place_(place) {
    for (size_t at = 0; at < circuit_.gates().size(); ++at) {
      if (std::holds_alternative<Channel>(circuit_.gates()[at].action)) channels_.push_back(at);
    }
    if (!request.observables.empty())
      expect_->init(FuncConfig().set("observables", request.observables + ",1"));
  }

  void run() {
    // More would slow every history of a group down by more than its plan costs. From some 26
    // qubits on, a slot's cost doubles with each, whereas the plan's stays. The best number of
    // slots goes as the square root of their ratio.
    const double gatesForSlot = 8 * std::exp2(std::max(0, circuit_.qubits() - 26) / 2.0);
    const auto mostSlots = static_cast<size_t>(
        static_cast<double>(circuit_.gates().size() - channels_.size()) / gatesForSlot);
    constexpr size_t kMostHistories = 256;
    const Histories histories = draw();
    const size_t atOnce = std::min(statesAtOnce(circuit_.qubits(), place_.type), histories.size());
    states_ = Array(type_, {atOnce, bit(circuit_.qubits())}, place_);
    size_t done = 0;
    int rank = 0;
    for (auto next = histories.begin(); next != histories.end();
         rank = (rank + 1) % request_.team.size()) {
      std::vector<const History*> group;
      std::map<Slot, size_t> slots;
      do {
        for (const Slot& slot : next->first) slots.emplace(slot, 0);
        group.push_back(&*next++);
      } while (next != histories.end() && slots.size() < mostSlots &&
               group.size() < kMostHistories);
      std::optional<ProgressScope> scope;
      if (request_.progress) {
        scope.emplace([&](double) {
          request_.progress(static_cast<double>(done) / static_cast<double>(histories.size()));
        });
      }
      if (rank == request_.team.rank()) start(group, slots);
      done += group.size();
    }
    collect();
  }

 private:
  /// A history whose results may still be on their way.
  struct Started {
    const History* history;
    /// While it lives, so does its plan, whose release would wait for the device.
    Circuit circuit;
    Array indices;
    Array values;
  };

  std::unique_ptr<FunctionBase> function(const std::string& type) const {
    return FunctionBase::funcRegistrar_.createByType(type + (place_.isGpu() ? "-GPU" : "-CPU"));
  }

  Histories draw() const {
    const auto paulis = paulisOf(circuit_);
    std::vector<const std::vector<Pauli>*> ofChannel;
    ofChannel.reserve(channels_.size());
    for (const size_t at : channels_)
      ofChannel.push_back(&paulis.at(std::get<Channel>(circuit_.gates()[at].action).identity()));
    Histories histories;
    std::optional<ProgressScope> scope;
    if (request_.progress) scope.emplace([&](double) { request_.progress(0); });
    for (uint32_t shot = 0; shot < request_.shots; ++shot) {
      if (shot % 4096 == 0) ProgressScope::repeatReport(DEVICE_TYPE_CPU);
      const uint64_t stream = streamOf(request_.seed, shot);
      std::vector<Slot> errors;
      for (size_t number = 0; number < channels_.size(); ++number) {
        const CircuitGate& gate = circuit_.gates()[channels_[number]];
        const auto& channel = std::get<Channel>(gate.action);
        const std::vector<double>& weights = channel.probabilities();
        const double uniform = drawFrom(stream, number);
        const Pauli& error =
            (*ofChannel[number])[uniform < channel.sure()
                                     ? 0
                                     : pickFrom(weights.data(), static_cast<int>(weights.size()),
                                                uniform)];
        for (const int j : BitsOf(error.flips ^ error.signs))
          errors.push_back({channels_[number], gate.targets[j], false});
        for (const int j : BitsOf(error.flips))
          errors.push_back({channels_[number], gate.targets[j], true});
      }
      histories[errors].push_back(shot);
    }
    return histories;
  }

  // It numbers the slots as their parameters.
  Circuit circuitWith(std::map<Slot, size_t>& slots) const {
    Circuit circuit(circuit_.qubits());
    auto next = slots.begin();
    for (size_t at = 0; at < circuit_.gates().size(); ++at) {
      if (!std::holds_alternative<Channel>(circuit_.gates()[at].action))
        circuit.add(circuit_.gates()[at]);
      for (; next != slots.end() && next->first.gate == at; ++next) {
        next->second = circuit.parameters().size();
        const Angle angle = circuit.addParameter("e" + std::to_string(next->second));
        const int qubit = next->first.qubit;
        circuit.add(next->first.turns ? CircuitGate{{qubit}, 0, RotationGate{angle}}
                                      : CircuitGate{{}, bit(qubit), PhaseGate{angle}});
      }
    }
    return circuit;
  }

  void start(const std::vector<const History*>& group, std::map<Slot, size_t>& slots) {
    constexpr size_t kMostStarted = 1024;
    constexpr size_t kMostGates = size_t{1} << 16;
    if (!place_.isGpu() || started_.size() >= kMostStarted || startedGates_ >= kMostGates)
      collect();
    const Circuit circuit = circuitWith(slots);
    startedGates_ += circuit.gates().size();
    std::vector<double> angles(group.size() * slots.size());
    for (size_t row = 0; row < group.size(); ++row) {
      for (const Slot& slot : group[row]->first) angles[row * slots.size() + slots.at(slot)] = M_PI;
    }
    const Array rows = Array::of({group.size(), slots.size()}, angles);
    apply_->init(FuncConfig().set("circuit", circuit).set("fromZeros", true));
    for (size_t first = 0; first < group.size(); first += states_.shape()[0]) {
      const size_t count = std::min(states_.shape()[0], group.size() - first);
      const Array states = states_.slice(0, 0, count);
      apply_->calc(argsOf({rows.slice(0, first, first + count)}), argsOf({states}));
      for (size_t row = 0; row < count; ++row)
        read({group[first + row], circuit},
             states.slice(0, row, row + 1).reshape({states.shape()[1]}));
    }
  }

  void read(Started own, const Array& state) {
    const ShotGroup shots = shotsOf(*own.history);
    if (!request_.observables.empty()) {
      own.values = Array(VALUE_TYPE_DOUBLE, {observables_ + 1}, place_);
      expect_->calc(argsOf({state}), argsOf({own.values}));
    }
    if (request_.counts) {
      own.indices = allIndices_.slice(0, sampled_, sampled_ + shots.shots.size());
      sampled_ += shots.shots.size();
      sample_->init(FuncConfig().set("shots", shots.shots.size()).set("seed", shots.sampleSeed()));
      sample_->calc(argsOf({state}), argsOf({own.indices}));
    }
    started_.push_back(std::move(own));
  }

  ShotGroup shotsOf(const History& history) const {
    return {request_, history.second, channels_.size(), request_.program.memory};
  }

  void collect() {
    startedGates_ = 0;
    for (const Started& own : std::exchange(started_, {})) {
      const ShotGroup shots = shotsOf(*own.history);
      if (!request_.observables.empty()) shots.addValues(own.values.toVector<double>(), tally_);
      if (request_.counts) shots.addSamples(own.indices.toVector<int64_t>(), tally_);
    }
  }

  const ShotRequest& request_;
  const Circuit& circuit_;
  Tally& tally_;
  ValueType type_;
  Place place_;
  Array states_;
  /// Their numbers among the gates.
  std::vector<size_t> channels_;
  const size_t observables_ = request_.observableCount();
  const Array allIndices_{VALUE_TYPE_INT64, {request_.counts ? request_.shots : 0}, place_};
  size_t sampled_ = 0;
  std::vector<Started> started_;
  /// Of their circuits.
  size_t startedGates_ = 0;
  const std::unique_ptr<FunctionBase> apply_ = function("ApplyCircuit");
  const std::unique_ptr<FunctionBase> sample_ = function("Sample");
  const std::unique_ptr<FunctionBase> expect_ = function("Expectation");
};

}  // namespace

bool hasOnlyPauliErrors(const Program& program) {
  const Circuit* circuit = circuitFromZeros(program);
  return circuit != nullptr && program.instructions.size() == 1 && program.computedAngles.empty() &&
         !evolves(*circuit) && !paulisOf(*circuit).empty();
}

size_t statesAtOnce(int qubits, DeviceType device) {
  // So many amplitudes keep a GPU busy.
  constexpr int kBits = 24;
  return device == DEVICE_TYPE_GPU ? bit(std::max(0, kBits - qubits)) : 1;
}

void runWithPauliErrors(const ShotRequest& request, ValueType type, Place place, Tally& tally) {
  GroupRunner(request, type, place, tally).run();
  tally.merge(request.team, request.observableCount());
}

}  // namespace paddle
