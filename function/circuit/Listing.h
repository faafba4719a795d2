#pragma once

#include "paddle/function/circuit/Program.h"

namespace paddle {

/// What a reader writes: instructions in their source's order. Each kGates instruction has the
/// gates from its `operand` to its `target`.
struct Listing : Declarations {
  std::vector<CircuitGate> gates;
  std::vector<Instruction> instructions;
};

/// Moves final measurements to the end, and joins the gates between the others into circuits.
Program arrange(Listing listing);

}  // namespace paddle
