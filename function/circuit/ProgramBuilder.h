// Makes a Program from operations in order, for the readers of other libraries' circuits.
#pragma once

#include <unordered_map>

#include "paddle/function/circuit/Listing.h"
#include "paddle/function/circuit/StandardGates.h"

namespace paddle {

/// There may be any number of qubits, as long as gates act on at most Circuit::kMaxQubits of them.
class ProgramBuilder {
 public:
  using Qubits = std::vector<size_t>;

  explicit ProgramBuilder(size_t qubits) : declared_(qubits) {}

  Angle addParameter(const std::string& name);
  /// Returns its first bit.
  size_t addRegister(size_t size);

  /// The gates that follow act only where all of these are 1.
  void setControls(const Qubits& controls);
  void add(const StandardGate& gate, const Qubits& qubits, const std::vector<Angle>& angles);
  /// By rows, with the first target as the index's low bit. A target on which the matrix only
  /// depends as on a control becomes one.
  void addMatrix(std::vector<complex128> matrix, const Qubits& targets);
  /// As Circuit::addPauliRotation.
  void addPauliRotation(const std::string& letters, const Qubits& qubits, const Angle& angle);
  /// exp(-i time H). Bit j of a term's masks stands for `targets[j]`.
  void addEvolution(std::vector<PauliTerm> hamiltonian, const Qubits& targets, const Angle& time);

  /// A place for `raiseFrom`.
  size_t mark() const { return out_.gates.size(); }
  /// Replaces all that follows the mark by a whole power of it.
  void raiseFrom(size_t mark, int64_t power);

  /// Lets the qubits start with these amplitudes. It returns false instead under a condition, if
  /// one of them has been used, or if other qubits already start with some.
  bool startWith(std::vector<complex128> amplitudes, const Qubits& qubits);
  void measure(size_t qubit, size_t clbit, bool inverted);
  void reset(size_t qubit);

  /// Skips what follows up to `land`: always, or unless the condition holds.
  size_t jump();
  size_t jumpUnless(Condition condition);
  void land(size_t jump);

  /// Leaves out the qubits that no gate acts on, apart from the lowest `kept`.
  Program finish(size_t kept) &&;

 private:
  int wireOf(size_t qubit);
  std::vector<int> wiresOf(const Qubits& qubits);
  bool areFresh(const Qubits& qubits) const;
  void checkQubit(size_t qubit) const;
  void append(const Instruction& instruction);
  void closeGates();
  void requireRoom(double gates) const;

  size_t declared_;
  /// Gates act on wires, which qubits get in the order of their first use.
  std::unordered_map<size_t, int> wires_;
  uint64_t controls_ = 0;
  /// Measurements and resets name qubits here.
  Listing out_;
  /// The gates before this one have their instruction.
  size_t closed_ = 0;
  int openJumps_ = 0;
};

}  // namespace paddle
