// A whole job for a Simulator: circuits, and the measurements and branches between them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "paddle/function/circuit/Circuit.h"
#include "paddle/function/circuit/Formula.h"
#include "paddle/function/circuit/NoiseModel.h"

namespace paddle {

/// A run of a shot's classical memory that the result shows.
struct ClassicalRegister {
  /// How `counts` spells it.
  enum Format {
    kBits,      ///< As bits, with the lowest rightmost.
    kSigned,    ///< As a decimal integer.
    kUnsigned,  ///< Likewise.
    kReal,      ///< As a decimal number, from the 64 bits of a double.
  };

  /// As the source spells it. It may be empty.
  std::string name;
  /// The number of its lowest bit in the memory.
  size_t first = 0;
  /// How many bits it has.
  size_t size = 0;
  /// How `counts` spells it.
  Format format = kBits;
};

/// One step of a program.
struct Instruction {
  /// What an instruction can do.
  enum Kind {
    kGates,       ///< Applies `circuits[operand]`.
    kMeasure,     ///< Measures `qubit` into the memory's bit `operand`.
    kReset,       ///< Sets `qubit` to 0.
    kAssign,      ///< Carries out `assignments[operand]`.
    kMisread,     ///< Lets `misreads[operand]` change bits of the memory.
    kFail,        ///< Ends the run with the error `messages[operand]`.
    kJumpUnless,  ///< Goes on at the later `target`, unless `conditions[operand]` holds.
    kJump,        ///< Goes on at the later `target`.
    kLoop,        ///< Goes back to `target`. Past kMaxTurns, it fails with `messages[operand]`.
  };

  /// How often one shot may go back, in all its loops together.
  static constexpr int kMaxTurns = 100000;

  /// What this one does.
  Kind kind = kGates;
  /// As its kind says.
  size_t operand = 0;
  /// The qubit that is measured or reset.
  int qubit = 0;
  /// The instruction that a jump or a loop leads to.
  size_t target = 0;
  /// Whether a measurement records the opposite of its result.
  bool inverted = false;
};

/// Writes a value into the memory at `first + offset`, unless it would end past `first + span`.
struct Assignment {
  size_t first = 0;  ///< The variable's lowest bit.
  size_t span = 0;   ///< How many bits the variable has.
  Formula offset;    ///< The place within it.
  Formula value;     ///< Its width is the number of bits that change.
};

/// A readout error: some bits take a random value, whose distribution depends on what they were.
struct Misread {
  /// Their places in the memory. The first is the low bit of a value.
  std::vector<size_t> bits;
  /// For each true value a row, with the probability of each recorded one.
  std::vector<double> probabilities;
};

/// Amplitudes that some qubits have from the start. The others start as 0.
struct StartingState {
  /// The first is the low bit of an amplitude's index.
  std::vector<int> qubits;
  /// One for each value of those qubits.
  std::vector<complex128> amplitudes;
};

/// The user's numbers of a program's qubits, where it leaves out idle ones, which stay 0.
struct QubitLabels {
  /// How many qubits the user's circuit has.
  size_t declared = 0;
  /// The user's number of each of the program's qubits, ascending.
  std::vector<size_t> kept;
};

/// What a reader must know of the run that is to follow. `Simulator::reading` has it for its
/// options.
struct Reading {
  /// Attached to the operations that it names. If it names none, the circuit is refused.
  std::shared_ptr<const NoiseModel> noise;
  /// How many of the lowest qubits stay even if they are idle. By default, all.
  size_t lowest = SIZE_MAX;
  /// Whether the whole state is wanted. Otherwise what no result depends on may be left out.
  bool needsState = false;
  /// Whether there will be shots, which read every qubit of a circuit that measures none.
  bool samples = true;
  /// The qubits that observables name.
  std::vector<size_t> observed;
};

/// What a program's instructions refer to.
struct Declarations {
  /// The number of qubits in the state.
  int qubits = 0;
  /// The number of bits in the registers.
  size_t clbits = 0;
  /// What the result shows of the memory, in the order of declaration.
  std::vector<ClassicalRegister> registers;
  /// The names of the parameters, which all the circuits share.
  std::vector<std::string> parameters;
  /// Where the memory has the angles that a shot computes. They are the circuits' further
  /// parameters, after the named ones.
  std::vector<size_t> computedAngles;
  /// The classical memory that each shot starts with: its registers and its variables.
  BitWords memory;
  std::vector<Formula> conditions;      ///< What the jumps test.
  std::vector<Assignment> assignments;  ///< What kAssign does.
  std::vector<Misread> misreads;        ///< What kMisread does.
  std::vector<std::string> messages;    ///< The errors that a shot can end with.
  /// The model that it was read under, if any.
  std::shared_ptr<const NoiseModel> noise;
  /// Set if it leaves out gates that neither a measurement nor one of these qubits depends on.
  std::optional<std::vector<size_t>> onlyObserved;
  /// Whether its registers are declared as outputs, and so are shown even if nothing is measured.
  bool hasOutputs = false;
  /// Empty if every qubit starts as 0.
  std::optional<StartingState> start;
  /// Empty if no qubit is left out.
  std::optional<QubitLabels> labels;
  /// The name of the text that it was read from, and the paths of the files which that includes.
  std::vector<std::string> sources;
};

/// Circuits, and the measurements and branches between them. `readQasm` and `parseQasm` make one,
/// and `Simulator::run` runs it.
struct Program : Declarations {
  /// The runs of gates that the instructions apply.
  std::vector<Circuit> circuits;
  /// What a shot does, in order, before the final measurements.
  std::vector<Instruction> instructions;
  /// Measurements that no gate depends on, and the assignments and readout errors after them. One
  /// state gives all their shots.
  std::vector<Instruction> finalMeasurements;
  /// Whether the state depends on a measurement, a reset or a classical variable. Otherwise the
  /// program has exactly one circuit.
  bool dynamic = false;
  /// Whether it has a channel or a readout error.
  bool noisy = false;
  /// If so, the first such measurement or reset, for messages.
  std::optional<Instruction> midCircuit;
  /// Whether it leaves out a reset, for coming before all gates on its qubit.
  bool resetsFirst = false;

  /// Whether it measures anything. A reset counts as a measurement.
  bool measures() const { return dynamic || !finalMeasurements.empty() || hasOutputs; }
  /// Its gates, to apply to any state. Throws if it is more than gates and final measurements.
  const Circuit& asCircuit() const;

  /// The same with values for its named parameters, in their order.
  Program withParameters(const std::vector<double>& values) const;

  /// A program with no qubits.
  Program() : Program(Circuit()) {}
  /// A program that only applies `circuit`, and perhaps measures every qubit in the end.
  explicit Program(const Circuit& circuit, bool measureAll = false);
};

}  // namespace paddle
