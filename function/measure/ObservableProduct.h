// Observables times states, with which a gradient's walk backwards starts.
#pragma once

#include "paddle/function/measure/Observables.h"
#include "paddle/math/Array.h"
#include "paddle/math/Workspace.h"
#include "paddle/math/base/HostDevice.h"

namespace paddle {

/// Says which sum H of the observables belongs to each state.
struct ObservableWeights {
  /// A row of `count` weights for each state. If it is null, state i has the observable
  /// (first + i step) mod count alone.
  const double* rows = nullptr;
  uint64_t count = 1;
  uint64_t first = 0;
  uint64_t step = 0;

  PADDLE_HOST_DEVICE uint64_t onlyOf(uint64_t item) const { return (first + item * step) % count; }
  /// `only` is `onlyOf(item)`.
  PADDLE_HOST_DEVICE double of(uint64_t item, uint64_t only, uint64_t observable) const {
    return rows != nullptr ? rows[item * count + observable] : observable == only ? 1 : 0;
  }
};

/// H times each of some contiguous states, on the workspace's device.
struct ObservableProduct {
  ValueType type;
  int qubits;
  uint64_t count;
  const void* states;
  ObservableWeights weights;
  /// Unless it is null, it gets twice the products, which is the gradient of <state|H|state>.
  void* gradients = nullptr;
  /// Unless it is null, it gets the real part of each <state|H|state>.
  double* sums = nullptr;
  int64_t sumStride = 1;
  /// For Pauli strings only. With these states, the sums are the imaginary parts of <bra|H|state>,
  /// over the indices that have all of `controls`.
  const void* bras = nullptr;
  uint64_t controls = 0;
};

/// With j an element's number in a tile, it adds +-weight tile[j ^ flips] to element j, or i times
/// that. The signs are as in TileTerm.
struct alignas(16) ProductTerm {
  double weight;
  uint64_t outerSigns;
  unsigned observable;
  uint16_t signs;
  uint16_t flips;
  /// Bit i is the parity of i in the highest four bits of `signs`.
  uint16_t odd;
  bool imaginary;
  /// Whether the next term differs in `flips` or in `imaginary`.
  bool last;
};

/// Observables, with what the products need on each device.
class ProductObservables {
 public:
  explicit ProductObservables(Observables paulis, std::vector<ObservableList::Matrix> matrices = {})
      : paulis_(std::move(paulis)), matrices_(std::move(matrices)) {}

  Observables& paulis() { return paulis_; }
  const std::vector<ObservableList::Matrix>& matrices() const { return matrices_; }

  /// These set the gradients and the sums, from the Pauli strings.
  void applyPaulisOnCpu(const ObservableProduct& product, Workspace& workspace);
  void applyPaulisOnGpu(const ObservableProduct& product, Workspace& workspace);
  /// These add the share of `matrices()[which]`.
  void addMatrixOnCpu(const ObservableProduct& product, size_t which, Workspace& workspace) const;
  void addMatrixOnGpu(const ObservableProduct& product, size_t which, Workspace& workspace);

 private:
  /// Those of each of `paulis_.passes(qubits)`.
  const std::vector<std::vector<ProductTerm>>& termsFor(int qubits);

  Observables paulis_;
  std::vector<ObservableList::Matrix> matrices_;
  std::map<int, std::vector<std::vector<ProductTerm>>> terms_;
  /// By the address of the terms or the matrix on the host, and the GPU's number.
  std::map<std::pair<const void*, int>, std::shared_ptr<const std::vector<Array>>> onGpu_;
};

/// `count` rows of `slots` sums, each of which lies in `parts` neighbouring parts.
struct PartialSums {
  const double* partial;
  uint64_t count;
  uint64_t slots;
  uint64_t parts;
  double* sums;
  int64_t rowStride;
  /// Each slot's place in a row of `sums`. Null stands for one slot, at 0.
  const int* places = nullptr;
  bool adds = false;
};

/// In a fixed order.
void addUpOnCpu(const PartialSums& parts);
void addUpOnGpu(const PartialSums& parts);

}  // namespace paddle
