#pragma once

#include <optional>

#include "paddle/function/circuit/Program.h"
#include "paddle_like/simulator/stretches/DrawnCircuits.h"

namespace paddle {

/// A program's circuits, each of which keeps its identity, and so its plan, whatever angles a shot
/// computes. An angle that needs a computed value is a parameter, and all others are numbers.
class ComputedAngles {
 public:
  /// `named` has the values of the program's named parameters.
  ComputedAngles(const Program& program, std::vector<double> named);

  /// The program's circuit of this number, for a shot with that classical memory.
  BoundCircuit of(size_t number, const BitWords& memory);

 private:
  struct Rewritten {
    Circuit circuit;
    /// Its parameters, as expressions in the program's.
    std::vector<Angle> angles;
  };

  bool isComputed(const AngleOp& op) const;
  Rewritten rewrite(const Circuit& circuit) const;

  const Program& program_;
  size_t named_;
  /// The named ones, and then the computed ones as they were last read.
  std::vector<double> values_;
  std::vector<std::optional<Rewritten>> rewritten_;
};

}  // namespace paddle
