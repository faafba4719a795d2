#pragma once

#include <memory>
#include <optional>

#include "paddle/math/SparsePattern.h"

namespace paddle {

/// With NO_VALUE, every stored entry is 1.
enum SparseValueType { NO_VALUE = 0, FLOAT_VALUE };

/// A CSR or CSC matrix of any value type, on the host or a GPU. Copies are shallow.
///
/// Indices are zero-based int32. Within a line they may come in any order, and repeats add up.
/// A matrix checks and analyses its pattern at its first call, and keeps the result until
/// `copyFrom` or `patternChanged`. Values are never cached.
class SparseArray {
 public:
  /// Allocates `nnz` entries. The pattern starts as zeros, and the values undefined.
  SparseArray(ValueType type, size_t height, size_t width, size_t nnz, SparseValueType valueKind,
              SparseFormat format, Place place = Place::cpu());
  /// Shares three contiguous vectors, which may be views. Without `values`, `type` only says what
  /// the ones convert to.
  SparseArray(ValueType type, size_t height, size_t width, SparseFormat format, Array offsets,
              Array indices, std::optional<Array> values);
  /// A raw view of the caller's arrays, given as Paddle does: for CSR `rows` holds the offsets, and
  /// for CSC `cols` does. It keeps nothing, so every use checks the pattern again.
  static SparseArray view(void* values, ValueType type, int* rows, int* cols, size_t height,
                          size_t width, size_t nnz, SparseValueType valueKind, SparseFormat format);

  ValueType valueType() const { return values_.valueType(); }
  const TensorShape& shape() const { return shape_; }
  size_t nnz() const { return indices_.size(); }
  SparseFormat format() const { return format_; }
  SparseValueType valueKind() const { return valueKind_; }
  Place place() const { return offsets_.place(); }
  const Array& offsets() const { return offsets_; }
  const Array& indices() const { return indices_; }
  /// Has no data with NO_VALUE.
  const Array& values() const { return values_; }
  int* rows() const { return (format_ == SPARSE_CSR ? offsets_ : indices_).data<int>(); }
  int* cols() const { return (format_ == SPARSE_CSR ? indices_ : offsets_).data<int>(); }
  /// Such as "float32 (2, 3) CSR with 4 entries".
  std::string toString() const;

  /// Throws if the pattern is invalid.
  std::shared_ptr<const SparsePattern> checkedPattern() const;
  /// The same check, for code that only reads the matrix: it does not count as a use.
  void checkPattern() const;
  /// Call this after writing to the offsets or indices of a matrix that has been used.
  void patternChanged() const;

  /// Copies pattern and values in storage order, from a matrix that is alike in all else.
  void copyFrom(const SparseArray& source) const;
  void copyFrom(const SparseArray& source, Stream stream) const;
  SparseArray to(Place place) const;
  /// A new dense host array.
  Array toDense() const;

 private:
  struct Cache;

  size_t lineLength() const { return shape_[format_ == SPARSE_CSR ? 1 : 0]; }
  void prepareCopy(const SparseArray& source) const;

  TensorShape shape_;
  SparseFormat format_;
  SparseValueType valueKind_;
  Array offsets_;
  Array indices_;
  Array values_;
  /// Null in a raw view.
  std::shared_ptr<Cache> cache_;
};

}  // namespace paddle
