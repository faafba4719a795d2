#pragma once

#include <cstddef>
#include <cstdint>

namespace paddle {

/// X on the qubits of `flips` alone, Z on those of `signs` alone, and Y on those of both.
struct PauliTerm {
  double weight = 1;
  uint64_t flips = 0;
  uint64_t signs = 0;
  /// Which sum it belongs to, where there are several.
  size_t observable = 0;
};

}  // namespace paddle
