#pragma once

#include <functional>
#include <map>

#include "paddle/function/circuit/Program.h"
#include "paddle_like/simulator/State.h"

namespace paddle {

/// Runs the program once for each history of measurements that some shot takes, and counts the
/// results. It leaves `state` as the last history had it before the final measurements.
/// `progress` may be empty.
std::map<std::string, size_t> runShots(const Program& program, State& state, size_t shots,
                                       uint64_t seed, const std::function<void(double)>& progress);

/// A basis state's bits, with qubit 0 rightmost and the program's idle qubits put back.
std::string basisText(const Program& program, uint64_t index);

/// The circuit that the program first applies to the state of all zeros, or null.
const Circuit* circuitFromZeros(const Program& program);

}  // namespace paddle
