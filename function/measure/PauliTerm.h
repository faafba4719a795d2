// One term of a Hamiltonian or an observable.
#pragma once

#include <cstddef>
#include <cstdint>

namespace paddle {

/// A weighted product of Pauli matrices: X on the qubits of `flips` alone, Z on those of `signs`
/// alone, and Y on those of both.
struct PauliTerm {
  /// The real factor in front of the product.
  double weight = 1;
  /// Bit k is set if qubit k has X or Y.
  uint64_t flips = 0;
  /// Bit k is set if qubit k has Z or Y.
  uint64_t signs = 0;
  /// Which sum it belongs to, where there are several.
  size_t observable = 0;
};

}  // namespace paddle
