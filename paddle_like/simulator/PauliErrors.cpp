// Pauli errors do not depend on the state, so all of a shot's can be drawn before it runs. A group
// of histories then shares one circuit, in which their errors are parameters. On a large state,
// each history follows the outline of the circuit without errors instead.
#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "paddle/function/Function.h"
#include "paddle/function/ProgressScope.h"
#include "paddle/function/circuit/GateAlgebra.h"
#include "paddle/function/circuit/shots/Draws.h"
#include "paddle/math/base/Bits.h"
#include "paddle_like/simulator/Shots.h"
#include "paddle_like/simulator/stretches/PauliSlots.h"

namespace paddle {
namespace {

/// The shots that have each list of errors.
using Histories = std::map<PauliSlots::Errors, std::vector<uint32_t>>;
using History = Histories::value_type;

class GroupRunner {
 public:
  GroupRunner(const ShotRequest& request, ValueType type, Place place, Tally& tally)
      : request_(request),
        circuit_(*circuitFromZeros(request.program)),
        tally_(tally),
        type_(type),
        place_(place) {
    if (!request.observables.empty())
      expect_->init(FuncConfig().set("observables", request.observables + ",1"));
  }

  void run() {
    const Histories histories = draw();
    const size_t mostSlots = mostSlotsFor(histories);
    const size_t atOnce = std::min(statesAtOnce(circuit_.qubits(), place_.type), histories.size());
    states_ = Array(type_, {atOnce, bit(circuit_.qubits())}, place_);
    size_t done = 0;
    int rank = 0;
    for (auto next = histories.begin(); next != histories.end();
         rank = (rank + 1) % request_.team.size()) {
      std::vector<const History*> group;
      PauliSlots::Errors slots;
      do {
        slots.insert(next->first.begin(), next->first.end());
        group.push_back(&*next++);
      } while (next != histories.end() && group.size() < PauliSlots::kMostSharers &&
               slots.size() + next->first.size() <= mostSlots);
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

  size_t mostSlotsFor(const Histories& histories) const {
    size_t errors = 0;
    for (const History& history : histories) errors += history.first.size();
    return slots_.mostSlots(whole_, errors / (histories.size() + 1) + 1, place_.type);
  }

  Histories draw() const {
    Histories histories;
    std::optional<ProgressScope> scope;
    if (request_.progress) scope.emplace([&](double) { request_.progress(0); });
    for (uint32_t shot = 0; shot < request_.shots; ++shot) {
      if (shot % 4096 == 0) ProgressScope::repeatReport(DEVICE_TYPE_CPU);
      histories[slots_.errorsOf(whole_, streamOf(request_.seed, shot), 0)].push_back(shot);
    }
    return histories;
  }

  void start(const std::vector<const History*>& group, const PauliSlots::Errors& slots) {
    constexpr size_t kMostStarted = 1024;
    if (!place_.isGpu() || started_.size() >= kMostStarted || startedGates_ >= kMostKeptGates)
      collect();
    // Numbers fuse with their neighbours, which parameters cannot.
    const bool hasSlots = group.size() > 1;
    const Circuit circuit =
        hasSlots ? slots_.circuitWith(whole_, slots) : slots_.circuitWithErrors(whole_, slots);
    startedGates_ += circuit.gates().size();
    std::vector<double> angles;
    FuncConfig config = FuncConfig().set("circuit", circuit).set("fromZeros", true);
    if (hasSlots) {
      for (const History* history : group) PauliSlots::addAngles(history->first, slots, angles);
    } else if (!slots.empty()) {
      config.set("like", withoutErrors_);
    }
    const Array rows = Array::of({group.size(), circuit.parameters().size()}, angles);
    apply_->init(config);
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
    return {request_, history.second, slots_.channels(), request_.program.memory};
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
  const PauliSlots slots_{circuit_};
  const Piece whole_ = Piece::wholeOf(circuit_);
  const Circuit withoutErrors_ = drawnCircuit(circuit_, whole_);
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
         !evolves(*circuit) && hasChannel(*circuit) && PauliSlots(*circuit).areAllPauli();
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
