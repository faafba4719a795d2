// The reader of OpenQASM 2 and 3.
#pragma once

#include <functional>
#include <string>

#include "paddle/function/circuit/Program.h"

namespace paddle {

/// Gets a file's number of qubits before its own gates are expanded, and may throw to refuse the
/// file. `Simulator::checkRoom` is made for it.
using QubitCheck = std::function<void(int)>;

/// Reads OpenQASM from text. An error gives `name`, the line, the column and the cause. Included
/// files are looked for beside `name`, and then in the working directory. Idle qubits are left out,
/// as far as `reading` allows, only under noise or if there are more than Circuit::kMaxQubits.
Program parseQasm(std::string text, const std::string& name = "<text>",
                  const QubitCheck& check = {}, const Reading& reading = {});

/// Reads an OpenQASM file, as `parseQasm` reads text.
Program readQasm(const std::string& path, const QubitCheck& check = {},
                 const Reading& reading = {});

}  // namespace paddle
