// Noise as Qiskit Aer writes it in JSON.
#pragma once

#include "paddle/function/circuit/Channel.h"

namespace paddle {

/// From the JSON of one error's `to_dict()`.
Channel channelFromAer(const std::string& json, int qubits);

}  // namespace paddle
