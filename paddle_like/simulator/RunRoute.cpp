#include <algorithm>
#include <cmath>
#include <optional>

#include "paddle/function/ProgressScope.h"
#include "paddle/math/base/Bits.h"
#include "paddle_like/simulator/IdleQubits.h"
#include "paddle_like/simulator/Route.h"
#include "paddle_like/simulator/Shots.h"
#include "paddle_like/simulator/Split.h"
#include "paddle_like/simulator/states/DensityMatrix.h"

namespace paddle {
namespace {

// What the options ask of the state, averaged over the histories of a density matrix.
class StateReport {
 public:
  StateReport(const Job& job, SimulationResult& result) : job_(job), result_(result) {}

  bool isWanted() const { return job_.options.top > 0 || keepsState() || observes(); }

  // The tally has the observables of trajectories.
  void takeWhole(State& state, bool withObservables) {
    if (job_.program.noisy && !state.isMixed() && (job_.options.top > 0 || keepsState()))
      normalize(state);
    if (job_.options.top > 0) setTop(state.mostProbable(job_.options.top));
    if (withObservables) addExpectations(state, 1);
    if (keepsState()) result_.state = state.array();
  }

  void add(DensityMatrix& state, double probability) {
    addExpectations(state, probability);
    if (job_.options.top > 0) {
      const std::vector<double> own = state.diagonal();
      diagonal_.resize(own.size());
      for (size_t at = 0; at < own.size(); ++at) diagonal_[at] += probability * own[at];
    }
    if (!keepsState()) return;
    const Array own = state.array().to(Place::cpu()).convert(VALUE_TYPE_COMPLEX128);
    sum_.resize(own.size());
    for (size_t at = 0; at < sum_.size(); ++at)
      sum_[at] += probability * own.data<complex128>()[at];
  }

  void finish() {
    if (!diagonal_.empty()) setTop(DensityMatrix::largestOf(diagonal_, job_.options.top));
    if (sum_.empty()) return;
    const size_t side = bit(job_.program.qubits);
    result_.state = Array::of({side, side}, sum_).convert(job_.options.precision).to(result_.place);
  }

 private:
  bool keepsState() const { return job_.options.keepState || !job_.options.stateFile.empty(); }
  bool observes() const { return !job_.options.observables.empty(); }

  // A trajectory takes a channel's likeliest operator without finding its weight, where it can.
  void normalize(State& state) const {
    const std::vector<double> weights = state.weights(0);
    const double factor = 1 / std::sqrt(weights[0] + weights[1]);
    if (!(factor > 0 && std::isfinite(factor))) refuseNorm();
    state.apply(Circuit(job_.program.qubits).addMatrix({factor, 0, 0, factor}, {0}));
  }

  void setTop(const std::vector<State::Weighted>& top) {
    for (const auto& [index, probability] : top)
      result_.top.emplace_back(basisText(job_.program, index), probability);
  }

  void addExpectations(State& state, double probability) {
    if (!observes()) return;
    std::optional<ProgressScope> listening;
    if (job_.options.progress) listening.emplace([&](double) { job_.options.progress(1); });
    const std::vector<double> values =
        state.expectations(checkedObservables(job_.program, job_.options.observables));
    result_.expectations.resize(values.size());
    result_.errors.resize(values.size());
    for (size_t at = 0; at < values.size(); ++at)
      result_.expectations[at] += probability * values[at];
  }

  const Job& job_;
  SimulationResult& result_;
  std::vector<double> diagonal_;
  std::vector<complex128> sum_;
};

// To a density matrix, a measurement whose result nothing reads is a channel, and needs no history.
Program withUnreadResultsAveraged(Program program) {
  std::vector<bool> isRead(64 * program.memory.size());
  const auto noteReads = [&](const Formula& formula) {
    for (const FormulaOp& op : formula.ops()) {
      if (op.kind != FormulaOp::kBits && op.kind != FormulaOp::kLoad) continue;
      std::fill_n(isRead.begin() + static_cast<ptrdiff_t>(op.value),
                  op.kind == FormulaOp::kBits ? op.size : op.span, true);
    }
  };
  const auto isAnyRead = [&](const Misread& misread) {
    return std::any_of(misread.bits.begin(), misread.bits.end(),
                       [&](size_t at) { return isRead[at]; });
  };
  for (const Formula& condition : program.conditions) noteReads(condition);
  for (const Instruction& step : program.instructions) {
    if (step.kind != Instruction::kAssign) continue;
    noteReads(program.assignments[step.operand].offset);
    noteReads(program.assignments[step.operand].value);
  }
  for (const Misread& misread : program.misreads) {
    if (misread.bits.size() < 2) continue;
    for (const size_t place : misread.bits) isRead[place] = true;
  }
  const Channel forgetting = Channel::phaseDamping(1);
  for (size_t at = 0; at < program.instructions.size(); ++at) {
    Instruction& step = program.instructions[at];
    if (step.kind == Instruction::kMeasure && !isRead[step.operand]) {
      program.circuits.push_back(Circuit(program.qubits).addChannel(forgetting, {step.qubit}));
      step = {Instruction::kGates, program.circuits.size() - 1};
    } else if (step.kind == Instruction::kMisread && !isAnyRead(program.misreads[step.operand])) {
      step = {Instruction::kJump, 0, 0, at + 1};
    }
  }
  return program;
}

}  // namespace

void runRoute(const Job& job, const std::vector<double>& parameters, const Team& team,
              SimulationResult& result) {
  const Route& route = job.route;
  const SimulatorOptions& options = job.options;
  const Program program = job.program.withParameters(parameters);
  const bool isDensity = route.method == SimulationMethod::kDensity;
  const bool averages = !isDensity && (program.dynamic || program.noisy);
  const ShotRequest request{program,
                            parameters,
                            route.shots,
                            result.seed,
                            route.counts,
                            averages && !options.observables.empty()
                                ? checkedObservables(program, options.observables)
                                : "",
                            options.progress,
                            job.dividesShots ? team : Team(nullptr)};
  Tally tally(program);
  StateReport report(job, result);
  if (route.shots == 0 && (program.dynamic || program.noisy) && !report.isWanted()) return;
  const Route::Order order = job.orderOn(team.size());
  if (order == Route::kSideBySide) {
    runSideBySide(request, result.place, tally);
  } else if (order == Route::kInGroups) {
    runWithPauliErrors(request, options.precision, result.place, tally);
  } else if (isDensity && program.dynamic && report.isWanted()) {
    DensityMatrix state(program.qubits, options.precision, result.place);
    const Program averaged = withUnreadResultsAveraged(program);
    runHistories({averaged, parameters, 0, 0, false, "", options.progress}, state, tally,
                 [&](double probability) { report.add(state, probability); });
    if (route.shots > 0) runHistories(request, state, tally);
    report.finish();
  } else {
    std::unique_ptr<State> state;
    if (isDensity) {
      state = std::make_unique<DensityMatrix>(program.qubits, options.precision, result.place);
    } else if (team.size() > 1 && !job.dividesShots) {
      state = makeSplitState(team, program.qubits, options.precision, result.place);
    } else {
      state = std::make_unique<StateVector>(program.qubits, options.precision, result.place);
    }
    runHistories(request, *state, tally);
    report.takeWhole(*state, !averages);
  }
  std::move(tally).report(result);
}

}  // namespace paddle
