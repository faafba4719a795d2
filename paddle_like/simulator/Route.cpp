#include "paddle_like/simulator/Route.h"

#include <algorithm>
#include <cmath>

#include "paddle/function/circuit/shots/ShotTables.h"
#include "paddle/math/base/Bits.h"
#include "paddle/math/base/Fail.h"
#include "paddle_like/simulator/Shots.h"
#include "paddle_like/simulator/states/DensityMatrix.h"

namespace paddle {
namespace {

using Method = SimulationMethod;

constexpr size_t kDefaultShots = 1024;
constexpr size_t kMaxShots = 1000000000;

struct Randomness {
  /// The mid-circuit measurements, or infinity with a loop. A reset seldom makes two histories.
  double measurements = 0;
  /// How many channels a shot is expected to leave the first operator of.
  double errors = 0;
  int widestChannel = 0;
};

Randomness randomnessOf(const Program& program) {
  Randomness found;
  for (const Instruction& step : program.instructions) {
    if (step.kind == Instruction::kMeasure) ++found.measurements;
    if (step.kind == Instruction::kLoop) found.measurements = INFINITY;
  }
  for (size_t at = 0; program.noisy && at < program.circuits.size(); ++at) {
    for (const CircuitGate& gate : program.circuits[at].gates()) {
      const auto* channel = std::get_if<Channel>(&gate.action);
      if (channel == nullptr) continue;
      found.errors += 1 - channel->sure();
      found.widestChannel = std::max(found.widestChannel, channel->qubits());
    }
  }
  return found;
}

bool wantsState(const SimulatorOptions& options) {
  return options.top > 0 || options.keepState || !options.stateFile.empty();
}

// A density matrix costs as much as 2^n trajectories, and each of its gates some 16 times more.
Method automaticMethod(const Program& program, const SimulatorOptions& options,
                       const Randomness& randomness, double histories) {
  if (!program.noisy) return Method::kStateVector;
  if (wantsState(options) || (!options.observables.empty() && options.shots.value_or(0) == 0))
    return Method::kDensity;
  constexpr int kMostQubits = 12;
  const bool isCheaper = !program.dynamic && program.qubits <= kMostQubits &&
                         randomness.widestChannel <= kMaxDensityChannel &&
                         std::ldexp(16, program.qubits) <= histories;
  return isCheaper ? Method::kDensity : Method::kTrajectories;
}

void checkMethod(const Program& program, const SimulatorOptions& options, Method method,
                 const Randomness& randomness) {
  const bool observes = !options.observables.empty();
  if (method == Method::kStateVector && program.noisy)
    fail("the circuit has noise, which the method statevector cannot run");
  if (method == Method::kStateVector && program.dynamic && (observes || wantsState(options))) {
    fail(
        "top, observables and state need one state, but this circuit's depends on a measurement or "
        "a reset; the method density gives their average");
  }
  if (method == Method::kTrajectories && (program.dynamic || program.noisy) &&
      wantsState(options) && options.shots != size_t{1}) {
    fail(
        "top and state need one state, which trajectories lack unless shots is 1; the method "
        "density has their average");
  }
  if (method == Method::kDensity && randomness.widestChannel > kMaxDensityChannel) {
    fail(
        "the method density takes channels on at most {} qubits, but one has {}; the method "
        "trajectories takes it",
        kMaxDensityChannel, randomness.widestChannel);
  }
  if (options.gradient && (program.noisy || method != Method::kStateVector))
    fail("a gradient needs the method statevector, and so a circuit without noise");
}

bool splits(const Route& route, int ranks) {
  // Any gate fits a piece of this many qubits.
  constexpr int kLeastLocalQubits = 6;
  return route.method != Method::kDensity && countBits(ranks) == 1 &&
         route.stateQubits - lowestBit(ranks) >= kLeastLocalQubits;
}

}  // namespace

const char* methodName(SimulationMethod method) {
  return method == Method::kDensity        ? "density"
         : method == Method::kTrajectories ? "trajectories"
                                           : "statevector";
}

Route routeOf(const Program& program, const SimulatorOptions& options) {
  if (options.shots > kMaxShots) fail("{} shots pass the limit of {}", *options.shots, kMaxShots);
  Route route;
  route.shots = options.shots.value_or(program.measures() ? kDefaultShots : 0);
  // Where only the observables' qubits are left, shots cannot read every qubit.
  route.counts = route.shots > 0 && (program.measures() || !program.onlyObserved);
  const Randomness randomness = randomnessOf(program);
  const auto historiesOf = [&](size_t count) {
    const auto shots = static_cast<double>(std::max<size_t>(count, 1));
    return std::min(shots,
                    std::exp2(randomness.measurements) - shots * std::expm1(-randomness.errors));
  };
  route.method = options.method != Method::kAuto
                     ? options.method
                     : automaticMethod(program, options, randomness, historiesOf(route.shots));
  checkMethod(program, options, route.method, randomness);
  route.stateQubits = program.qubits;
  if (route.method == Method::kDensity) {
    route.stateQubits *= 2;
    return route;
  }
  if (!program.dynamic && !program.noisy) return route;
  if (!options.observables.empty() && route.shots == 0) {
    if (options.shots) fail("observables from trajectories need shots");
    route.shots = kDefaultShots;
  }
  route.histories = historiesOf(route.shots);
  if (wantsState(options)) return route;
  // Otherwise all of a device on one state is faster.
  const bool isSmall = program.qubits <= 14 || (program.qubits <= 22 && route.histories >= 16);
  // Below this size a plan costs more than it saves.
  constexpr int kLeastQubitsForGroups = 18;
  if ((!isSmall || program.qubits >= kLeastQubitsForGroups) && hasOnlyPauliErrors(program)) {
    route.order = Route::kInGroups;
  } else if (isSmall && obstacleToShots(program).empty()) {
    route.order = Route::kSideBySide;
  }
  return route;
}

// Each rank also runs some of the commonest histories, so a few histories are not worth dividing.
bool Job::gainsByDividing(int ranks) const {
  const bool branches = route.method != Method::kDensity && (program.dynamic || program.noisy);
  return branches && ranks > 1 && !wantsState(options) &&
         (route.histories >= 4.0 * ranks || !splits(route, ranks));
}

Route::Order Job::orderOn(int ranks) const {
  const bool isSplit = ranks > 1 && !dividesShots;
  return route.order == Route::kInGroups && isSplit ? Route::kInTurn : route.order;
}

int Job::ranksInUse(int ranks) const {
  if (dividesShots && ranks >= 1) return ranks;
  if (ranks < 1 || countBits(ranks) != 1)
    fail("the number of ranks must be a power of two, but is {}", ranks);
  return splits(route, ranks) ? ranks : 1;
}

}  // namespace paddle
