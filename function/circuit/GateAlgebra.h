// What several parts of the engine need to know about one gate.
#pragma once

#include <array>

#include "paddle/function/circuit/Circuit.h"

namespace paddle {

using Matrix4 = std::array<complex128, 16>;

constexpr Matrix4 kSwap = {1, 0, 0, 0, /**/ 0, 0, 1, 0, /**/ 0, 1, 0, 0, /**/ 0, 0, 0, 1};

bool isSwap(const MatrixGate& matrix);
bool isCx(const CircuitGate& gate);

/// As Circuit::addPauliRotation takes it. The qubits of an I are left out.
CircuitGate pauliRotation(const std::string& letters, const std::vector<int>& qubits,
                          const Angle& angle, uint64_t controls);

/// A one-qubit unitary U for which U X adjoint(U) is Z, or with `fromY` the same of Y.
std::array<complex128, 4> turnToZ(bool fromY);

/// Null for a gate without one.
const Angle* angleOf(const CircuitGate& gate);
/// Whether it has an angle that is no number.
bool hasParameter(const CircuitGate& gate);

/// The conjugate transpose, which undoes a unitary gate.
CircuitGate adjointOf(CircuitGate gate);

/// For a gate that has an angle.
CircuitGate withAngle(CircuitGate gate, Angle angle);
/// Throws if it is not finite.
double finiteValueOf(const Angle& angle, const std::vector<double>& values);
/// The same gate with numbers for its angles. Throws if one is not finite.
CircuitGate withParameters(CircuitGate gate, const std::vector<double>& values);
/// A circuit without parameters.
Circuit withParameters(const Circuit& circuit, const std::vector<double>& values);
/// An empty circuit with the same parameters.
Circuit withoutGates(const Circuit& circuit, int qubits);

/// Its targets and its controls.
uint64_t qubitsOf(const CircuitGate& gate);

bool hasChannel(const Circuit& circuit);
/// For all that takes a circuit to be one matrix.
[[noreturn]] void refuseChannel();

/// Whether it has an evolution, whose series takes two more states.
bool evolves(const Circuit& circuit);
/// The sum of the weights' sizes, which bounds the norm.
double weightOf(const std::vector<PauliTerm>& hamiltonian);
/// Throws if an evolution's series would be too long.
void checkEvolutionLength(double weight, double time);

}  // namespace paddle
