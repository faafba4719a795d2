// Runs a circuit from the state of all zeros, through the registry's functions.
#pragma once

#include <functional>
#include <map>
#include <optional>

#include "paddle/function/circuit/Program.h"
#include "paddle/math/Array.h"
#include "paddle_like/ranks/Ranks.h"

namespace paddle {

struct SimulatorOptions {
  /// Unspecified takes a GPU if there is one, the state fits, and the work is large enough to gain.
  DeviceType device = DEVICE_TYPE_UNSPECIFIED;
  ValueType precision = VALUE_TYPE_COMPLEX128;
  /// By default 1024 if the circuit measures, and else 0. Shots of a circuit that does not measure
  /// read every qubit.
  std::optional<size_t> shots;
  /// By default a random one.
  std::optional<uint64_t> seed;
  std::map<std::string, double> parameters;
  /// These three are about the state before the final measurements, so they refuse a dynamic
  /// program. `observables` is as the function Expectation takes it.
  size_t top = 0;
  std::string observables;
  bool keepState = false;
  /// Called with the share of the work that is done. It may throw, to stop the run.
  std::function<void(double)> progress;
  /// A .npy file for the state, as `keepState` has it.
  std::string stateFile;
  /// With `mpiRanks(communicator)`, all its ranks make the same calls and share the state.
  std::shared_ptr<Ranks> ranks;
};

struct SimulationResult {
  int qubits = 0;
  size_t clbits = 0;
  Place place;
  uint64_t seed = 0;
  double seconds = 0;
  /// Bit 0 is rightmost. A space separates registers, of which the last declared comes first.
  std::map<std::string, size_t> counts;
  /// The most probable basis states first, with qubit 0 rightmost.
  std::vector<std::pair<std::string, double>> top;
  std::vector<double> expectations;
  /// In `place`, if `keepState` was set. Each rank has its piece, or rank 0 all of a small one. It
  /// lacks the idle qubits that a program leaves out.
  Array state;
};

class Simulator {
 public:
  explicit Simulator(SimulatorOptions options = {}) : options_(std::move(options)) {}

  SimulationResult run(const Program& program) const;
  SimulationResult run(const Circuit& circuit) const { return run(Program(circuit)); }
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
