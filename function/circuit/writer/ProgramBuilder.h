// Makes a Program from operations in order, for the readers of OpenQASM and of other libraries.
#pragma once

#include <functional>
#include <unordered_map>

#include "paddle/function/circuit/StandardGates.h"
#include "paddle/function/circuit/writer/Listing.h"

namespace paddle {

/// There may be any number of qubits, as long as the result needs at most Circuit::kMaxQubits.
class ProgramBuilder {
 public:
  using Qubits = std::vector<size_t>;

  explicit ProgramBuilder(size_t qubits, std::shared_ptr<const NoiseModel> noise = nullptr);

  /// Raises the number of qubits.
  void declareQubits(size_t count) { declared_ = std::max(declared_, count); }
  size_t qubits() const { return declared_; }
  Angle addParameter(const std::string& name);

  // Gates.

  /// The gates that follow act only where all of these are 1.
  void setControls(const Qubits& controls);
  const Qubits& controls() const { return controlQubits_; }
  void add(const StandardGate& gate, const Qubits& qubits, const std::vector<Angle>& angles);
  /// One that names the user's qubits.
  void add(CircuitGate gate);
  /// By rows, with the first target as the index's low bit. A target on which the matrix only
  /// depends as on a control becomes one.
  void addMatrix(std::vector<complex128> matrix, const Qubits& targets);
  /// As Circuit::addPauliRotation.
  void addPauliRotation(const std::string& letters, const Qubits& qubits, const Angle& angle);
  /// exp(-i time H). Bit j of a term's masks stands for `targets[j]`.
  void addEvolution(std::vector<PauliTerm> hamiltonian, const Qubits& targets, const Angle& time);

  /// A place for `raiseFrom`.
  size_t mark() const { return out_.gates.size(); }
  /// Replaces all that follows the mark by a power of it. For one that is not whole, the gates must
  /// lie on at most six qubits, apart from the present controls, and depend on no parameter.
  void raiseFrom(size_t mark, double power);

  /// Keeps a place for gates that `fill` adds later.
  size_t hold();
  void fill(size_t held, const std::function<void()>& addGates);

  /// Lets the qubits start with these amplitudes. It returns false instead under a condition, if
  /// one of them has been used, or if other qubits already start with some.
  bool startWith(std::vector<complex128> amplitudes, const Qubits& qubits);

  // Noise.

  const NoiseModel* noise() const { return out_.noise.get(); }
  void addChannel(const Channel& channel, const Qubits& qubits);
  /// Adds the model's errors for an operation that the user wrote.
  void addErrors(const std::string& name, const Qubits& qubits);
  /// Of `seconds` plus `ticks` times the model's dt. NaN stands for a length that is not known.
  void delay(size_t qubit, double seconds, double ticks);
  void misread(Misread misread);

  // The classical side.

  /// Each returns the first of its bits in the memory. Only a register is shown.
  size_t addVariable(size_t size);
  size_t addRegister(size_t size);
  void show(const ClassicalRegister& bits, bool isOutput = false);
  /// What the memory has there when a shot starts.
  void preset(size_t first, const BitWords& value, size_t size);
  void assign(Assignment assignment);
  /// An angle with the value that this real formula has now.
  Angle computeAngle(const Formula& real);

  /// With the model's errors, for which `name` may be a label. Without a bit the result is lost.
  void measure(size_t qubit, std::optional<size_t> clbit, bool inverted,
               const std::string& name = "measure");
  void reset(size_t qubit);

  /// Skips what follows up to `land`: always, or unless the condition holds.
  size_t jump();
  size_t jumpUnless(Formula condition);
  void land(size_t jump);
  /// What lies between the two runs again and again, until a jump leaves it. `place` starts the
  /// message for one that never does.
  size_t startLoop();
  void endLoop(size_t start, const std::string& place);
  /// Ends the run with this message, unless the condition holds.
  void require(const Formula& condition, std::string message);

  void setSources(std::vector<std::string> sources) { out_.sources = std::move(sources); }
  /// Throws if the noise model has matched nothing.
  Program finish(const Reading& reading) &&;

 private:
  std::vector<int> wiresOf(const Qubits& qubits);
  bool areFresh(const Qubits& qubits) const;
  void checkQubit(size_t qubit) const;
  void checkBits(size_t first, size_t size) const;
  void checkReads(const Formula& formula) const;
  size_t append(const Instruction& instruction);
  void closeGates();
  void requireRoom(double gates) const;

  size_t declared_;
  std::vector<WireTable> tables_{1};
  /// Of the last table.
  std::unordered_map<size_t, int> wires_;
  Qubits controlQubits_;
  uint64_t controls_ = 0;
  Listing out_;
  size_t memoryBits_ = 0;
  /// The gates before this one have their instruction.
  size_t closed_ = 0;
  int openJumps_ = 0;
  bool matched_ = false;
};

/// The circuit with the model's errors, and perhaps a measurement of every qubit in the end.
Program withNoise(const Circuit& circuit, bool measureAll, const Reading& reading);

}  // namespace paddle
