// Observables name the user's qubits, of which a program may leave the idle ones out.
#pragma once

#include "paddle/function/circuit/Program.h"

namespace paddle {

/// The same sums in the numbers of the program's own qubits. Throws if they do not read, or name a
/// qubit that the user's circuit lacks.
std::string checkedObservables(const Program& program, const std::string& text);

}  // namespace paddle
