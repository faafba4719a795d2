// The sparse matrix that functions read and write.
#pragma once

#include <memory>
#include <optional>

#include "paddle/math/Array.h"

namespace paddle {

class SparsePattern;

/// Whether a sparse matrix stores its entries by rows or by columns. Either is called a line.
enum SparseFormat {
  SPARSE_CSR = 0,  ///< Compressed sparse rows.
  SPARSE_CSC,      ///< Compressed sparse columns.
};

/// "CSR" or "CSC".
inline const char* sparseFormatName(SparseFormat format) {
  return format == SPARSE_CSR ? "CSR" : "CSC";
}

/// Whether a sparse matrix stores values.
enum SparseValueType {
  NO_VALUE = 0,  ///< It is only a pattern, and every stored entry is 1.
  FLOAT_VALUE,   ///< Each entry has a value, of whatever type.
};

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

  /// The type of the values.
  ValueType valueType() const { return values_.valueType(); }
  /// (height, width).
  const TensorShape& shape() const { return shape_; }
  /// The number of stored entries.
  size_t nnz() const { return indices_.size(); }
  /// Whether its lines are rows or columns.
  SparseFormat format() const { return format_; }
  /// Whether it stores values.
  SparseValueType valueKind() const { return valueKind_; }
  /// Where the memory lies.
  Place place() const { return offsets_.place(); }
  /// The first entry of each line, and then nnz().
  const Array& offsets() const { return offsets_; }
  /// Each entry's column in CSR, or its row in CSC.
  const Array& indices() const { return indices_; }
  /// Each entry's value. It has no data with NO_VALUE.
  const Array& values() const { return values_; }
  /// As in Paddle: the offsets in CSR, and the indices in CSC.
  int* rows() const { return (format_ == SPARSE_CSR ? offsets_ : indices_).data<int>(); }
  /// As in Paddle: the indices in CSR, and the offsets in CSC.
  int* cols() const { return (format_ == SPARSE_CSR ? indices_ : offsets_).data<int>(); }
  /// Such as "float32 (2, 3) CSR with 4 entries".
  std::string toString() const;

  /// The analysis that the built-in functions work from, which the matrix then keeps. It is opaque
  /// to a host. Throws if the pattern is invalid.
  std::shared_ptr<const SparsePattern> checkedPattern() const;
  /// The same check, for code that only reads the matrix: it does not count as a use.
  void checkPattern() const;
  /// Call this after writing to the offsets or indices of a matrix that has been used.
  void patternChanged() const;

  /// Copies pattern and values in storage order, from a matrix that is alike in all else.
  void copyFrom(const SparseArray& source) const;
  /// The same, but it may run until `stream` is synchronised.
  void copyFrom(const SparseArray& source, Stream stream) const;
  /// A new copy in `place`.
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
