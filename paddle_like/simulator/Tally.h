// What the shots of a run have found so far.
#pragma once

#include "paddle_like/simulator/Simulator.h"
#include "paddle_like/simulator/Team.h"

namespace paddle {

class Tally {
 public:
  explicit Tally(const Program& program) : program_(program) {}

  /// Whether shots show every qubit, since the program has no register or measures nothing.
  bool readsEveryQubit() const { return program_.clbits == 0 || !program_.measures(); }

  void addMemory(const BitWords& memory, size_t shots);
  void addIndex(uint64_t index, size_t shots);
  /// The expectation values that this many trajectories have.
  void addValues(const double* values, size_t count, size_t shots);

  /// Gives every rank the sum of all ranks' tallies.
  void merge(const Team& team, size_t observables);
  /// Sets `counts`, and after any `addValues` also `expectations` and `errors`.
  void report(SimulationResult& result) &&;

 private:
  const Program& program_;
  std::map<std::string, size_t> counts_;
  /// For each observable, the sum of its values and that of their squares.
  std::vector<double> sums_;
  double trajectories_ = 0;
};

/// A basis state's bits, with qubit 0 rightmost and the program's idle qubits put back.
std::string basisText(const Program& program, uint64_t index);

/// Each counted shot once, in an order that the seed decides.
std::vector<std::string> shuffledShots(const std::map<std::string, size_t>& counts, uint64_t seed);

}  // namespace paddle
