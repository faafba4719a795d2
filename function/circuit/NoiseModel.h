// Which noise comes with which operation of a circuit.
#pragma once

#include <array>
#include <optional>

#include "paddle/function/circuit/Channel.h"

namespace paddle {

/// The errors of a device. They attach to operations by name and by the user's numbers of the
/// qubits, while a circuit is read. An error follows its operation, but precedes a measurement.
class NoiseModel {
 public:
  /// In the order of an operation's arguments.
  using Qubits = std::vector<size_t>;
  /// The probability of each recorded bit for each true one: [2 * true + recorded].
  using Readout = std::array<double, 4>;

  /// How idle qubits decay during a `delay`. Qubits that the lists lack are refused.
  struct Relaxation {
    std::vector<double> t1;       ///< Each qubit's T1 in seconds. It may be infinite.
    std::vector<double> t2;       ///< Likewise.
    std::vector<double> excited;  ///< Each qubit's probability of 1 in equilibrium.
    std::optional<double> dt;     ///< The seconds in the device's unit of time.
  };

  /// Reads the JSON of Qiskit Aer's `NoiseModel.to_dict(serializable=True)`, or of `pl.save_noise`.
  static NoiseModel fromJson(const std::string& text);
  /// Reads a file with such JSON.
  static NoiseModel read(const std::string& path);

  /// Attaches an error to the operation with this name or label, such as "cx", "reset" or
  /// "measure". With `qubits` it holds for those alone, and replaces there the errors that hold for
  /// all. Several errors in one place follow each other.
  NoiseModel& add(const Channel& error, const std::string& operation, const Qubits& qubits = {});
  /// Measurements record 1 for 0, and 0 for 1, with these probabilities: of one qubit, or else of
  /// all that have none of their own.
  NoiseModel& addReadout(double oneForZero, double zeroForOne, std::optional<size_t> qubit = {});
  /// Without this, or an error for "delay", a model refuses a circuit with a delay. Empty lists
  /// say that a delay does nothing.
  NoiseModel& setRelaxation(Relaxation relaxation);

  /// The same model, for a circuit whose qubit j is the device's `qubits[j]`. Errors are still
  /// added by the device's numbers.
  NoiseModel onQubits(Qubits qubits) const;

  /// Whether any error is attached to this name.
  bool names(const std::string& operation) const { return errors_.count(operation) > 0; }
  /// The errors of one operation, in order.
  const std::vector<Channel>& errorsOf(const std::string& operation, const Qubits& qubits) const;
  /// Empty if the qubit is read without error.
  std::optional<Readout> readoutOf(size_t qubit) const;
  /// The relaxation, if any, during a delay of `seconds` plus `ticks` times dt.
  std::optional<Channel> relaxationOf(size_t qubit, double seconds, double ticks) const;
  /// The names that have errors, for messages.
  std::vector<std::string> operations() const;

 private:
  size_t onDevice(size_t qubit) const;

  /// The device's numbers for a circuit's qubits, unless they are the same.
  std::optional<Qubits> numbers_;
  std::map<std::string, std::map<Qubits, std::vector<Channel>>> errors_;
  std::map<std::optional<size_t>, Readout> readouts_;
  std::optional<Relaxation> relaxation_;
  std::vector<Channel> none_;
};

}  // namespace paddle
