// Runs a circuit from the state of all zeros, through the registry's functions.
#pragma once

#include <functional>
#include <map>
#include <optional>

#include "paddle/function/circuit/Program.h"
#include "paddle/math/Array.h"
#include "paddle_like/simulator/Ranks.h"

namespace paddle {

/// How a Simulator treats noise and measurements.
enum class SimulationMethod {
  kAuto,          ///< Without noise kStateVector. With it, the one that suits the options.
  kStateVector,   ///< One state for each history of measurements. It refuses noise.
  kTrajectories,  ///< The same, and each shot draws one Kraus operator of each channel.
  kDensity,       ///< The exact density matrix, which takes the memory of twice the qubits.
};

/// Where a Simulator runs, and what it reports.
struct SimulatorOptions {
  /// Unspecified takes a GPU if there is one, the state fits, and the work is large enough to gain.
  DeviceType device = DEVICE_TYPE_UNSPECIFIED;
  /// The type of the amplitudes: complex64 or complex128.
  ValueType precision = VALUE_TYPE_COMPLEX128;
  /// How many times to sample the circuit's measurements. By default 1024 if it measures, and else
  /// 0. Shots of a circuit that does not measure read every qubit.
  std::optional<size_t> shots;
  /// Fixes the shots. By default it is random.
  std::optional<uint64_t> seed;
  /// A value for each of the circuit's parameters, by name. A missing or unknown name throws.
  std::map<std::string, double> parameters;
  /// How many of the most probable basis states to report. This, `observables`, `keepState` and
  /// `stateFile` are about the state before the final measurements. Where that depends on noise, a
  /// measurement or a reset, kDensity gives their average, and kTrajectories that of observables.
  size_t top = 0;
  /// Sums of Pauli products, such as "Z0 Z1", as the function Expectation takes them.
  std::string observables;
  /// Whether the result holds the state.
  bool keepState = false;
  /// Called with the share of the work that is done. It may throw, to stop the run.
  std::function<void(double)> progress;
  /// A .npy file for the state, as `keepState` has it.
  std::string stateFile;
  /// With `mpiRanks(communicator)`, all its ranks make the same calls and share the state.
  std::shared_ptr<Ranks> ranks;
  /// Whether the result has the observables' derivatives. A CompiledCircuit is the faster way to
  /// get many.
  bool gradient = false;
  /// It attaches while a circuit is read, so a Program must come from the Simulator's `read`,
  /// `parse` or `prepare`.
  std::shared_ptr<const NoiseModel> noise;
  /// The result names the one that ran.
  SimulationMethod method = SimulationMethod::kAuto;
  /// Whether the result lists each shot.
  bool memory = false;
};

/// What a run found.
struct SimulationResult {
  int qubits = 0;      ///< The qubits that the program declares, idle ones included.
  size_t clbits = 0;   ///< Its classical bits.
  Place place;         ///< Where it ran.
  uint64_t seed = 0;   ///< The seed that repeats these shots.
  double seconds = 0;  ///< The time to compute the results, without writing the state's file.
  /// How many shots gave each string of bits. Bit 0 is rightmost. A space separates registers, of
  /// which the last declared comes first.
  std::map<std::string, size_t> counts;
  /// The most probable basis states first, with qubit 0 rightmost, each with its probability.
  std::vector<std::pair<std::string, double>> top;
  /// One value for each observable, in order.
  std::vector<double> expectations;
  /// The amplitudes, in `place`, if `keepState` was set. Each rank has its piece, or rank 0 all of
  /// a small one. It lacks the idle qubits that a program leaves out. Under kDensity it is the
  /// matrix (2^n, 2^n).
  Array state;
  /// With `gradient`, for each observable its derivative by each of the program's parameters.
  std::vector<std::vector<double>> gradients;
  /// What ran: "statevector", "trajectories" or "density".
  std::string method;
  /// The standard error of each of `expectations`, which is 0 where that is exact.
  std::vector<double> errors;
  /// With `memory`, each shot's bits as `counts` spells them, in a random order.
  std::vector<std::string> memory;
};

/// Runs whole circuits on a state vector. It keeps no state between runs.
class Simulator {
 public:
  /// Keeps the options, which each run checks.
  explicit Simulator(SimulatorOptions options = {}) : options_(std::move(options)) {}

  /// Runs it from the state of all zeros, and returns when the results are complete. Throws if the
  /// options do not suit it, or the state does not fit in memory.
  ///@{
  SimulationResult run(const Program& program) const;
  SimulationResult run(const Circuit& circuit) const { return run(prepare(circuit)); }
  ///@}

  /// Reads an OpenQASM file for these options: under their noise, and without the qubits that their
  /// results do not need. It refuses a state that cannot fit before it expands the gates.
  Program read(const std::string& path) const;
  /// The same for text, whose errors start with `name`.
  Program parse(std::string text, const std::string& name = "<text>") const;
  /// The same for a circuit. With `measureAll`, a measurement of each qubit follows its gates.
  Program prepare(const Circuit& circuit, bool measureAll = false) const;
  /// What a reader must know of these options.
  Reading reading() const;

  /// Throws if a state of this size cannot fit, even on an empty GPU. Called from a reader's
  /// QubitCheck, it saves expanding a file that cannot run. All ranks must call it together.
  void checkRoom(int qubits) const;
  /// The memory, passes and exchanges that a run on this many ranks would take, or by default on
  /// those of the options. It allocates no state, and needs no GPU and no other rank.
  std::string describePlan(const Program& program, std::optional<int> ranks = {}) const;

 private:
  SimulatorOptions options_;
};

}  // namespace paddle
