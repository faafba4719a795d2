// Another spelling of a circuit's Pauli rotations, which suits those of chemistry.
#pragma once

#include <deque>
#include <optional>

#include "paddle/function/circuit/plan/Ladders.h"

namespace paddle {

struct RespelledGates {
  /// They point into `made`, and into the circuit.
  std::vector<KeptGate> gates;
  std::deque<CircuitGate> made;
};

/// Holds each one-qubit Clifford gate back, so that a change of basis meets its inverse, and the
/// phase between them becomes a Pauli rotation. CX from one of its X and Y to the others then leave
/// a rotation of that one qubit between CZ. Neighbours that flip the same qubits share those CX.
///
/// It is empty if no rotation or phase reads three qubits or more.
std::optional<RespelledGates> respellRotations(const std::vector<KeptGate>& gates, int qubits);

}  // namespace paddle
