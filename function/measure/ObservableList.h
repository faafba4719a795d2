// Observables as an object, which unlike text can hold sparse matrices.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "paddle/math/SparseArray.h"

namespace paddle {

/// Observables in order, for the key `observables` of the circuit gradients and for
/// CompiledCircuit. Each is a sum of Pauli strings, to which a Hermitian matrix may add.
/// Copies are cheap, and independent of each other.
class ObservableList {
 public:
  /// The matrix of one observable.
  struct Matrix {
    /// That observable's number in the list.
    size_t observable;
    /// On the host, by rows, in complex128, and exactly Hermitian.
    SparseArray entries;
  };

  /// An empty list.
  ObservableList() = default;
  /// Sums separated by commas, such as "Z0 Z1,0.5 X0 Y2 - 2 Z1". Empty text gives an empty list.
  ///@{
  ObservableList(const std::string& sums) { add(sums); }
  ObservableList(const char* sums) { add(sums); }
  ///@}

  /// Appends such sums. The text is read when a function gets the list.
  ObservableList& add(const std::string& sums);
  /// Appends one observable: a copy of a matrix of the state's size, plus one sum of Pauli strings.
  /// Throws unless the matrix is Hermitian, to the rounding of its type.
  ObservableList& add(const SparseArray& matrix, const std::string& sum = "0");

  /// The number of observables.
  size_t size() const { return data_->size; }
  /// Their sums of Pauli strings, separated by commas.
  const std::string& text() const { return data_->text; }
  /// Their matrices, in order.
  const std::vector<Matrix>& matrices() const { return data_->matrices; }
  /// A key for caches: the same for two lists only if one is an unchanged copy of the other.
  const void* identity() const { return data_.get(); }

 private:
  struct Data {
    size_t size = 0;
    std::string text;
    std::vector<Matrix> matrices;
  };

  std::shared_ptr<Data> data_ = std::make_shared<Data>();
};

/// The text of one sum, which adds up these sums of Pauli strings, each times its weight. Throws if
/// one does not read.
std::string weightedSum(const std::vector<std::pair<std::string, double>>& sums);

}  // namespace paddle
