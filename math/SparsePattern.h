#pragma once

#include <atomic>

#include "paddle/math/SparseArray.h"

namespace paddle {

/// A pattern as lines of entries: its rows or its columns. The arrays are int32, in the matrix's
/// place.
struct SparseLines {
  /// A line with more entries is long, and a GPU takes it in pieces of this many.
  static constexpr int kPiece = 128;

  Array offsets;
  Array indices;
  /// Where each entry's value is stored. Without data, that is the entry's own position.
  Array positions;
  /// For each piece, its line and its first entry.
  Array pieces;
  /// For each long line its first piece, and then their count. Both are empty without long lines.
  Array firstPieces;
  /// Whether each line's indices ascend without a repeat.
  bool canonical = false;
};

/// A pattern that has been checked, and what has been worked out about it. Threads may share it.
class SparsePattern {
 public:
  /// Throws unless the offsets rise from 0 to the number of indices and each index is below
  /// `lineLength`. It reads the pattern on the host, so on a GPU it synchronises.
  SparsePattern(const Array& offsets, const Array& indices, size_t lineLength, SparseFormat format);
  ~SparsePattern();

  /// The rows for SPARSE_CSR and the columns for SPARSE_CSC. The first request for the form that
  /// is not stored builds it, which synchronises.
  const SparseLines& lines(SparseFormat format) const;

 private:
  SparseFormat format_;
  size_t lineLength_;
  SparseLines stored_;
  /// Owned, and null until it is asked for.
  mutable std::atomic<const SparseLines*> transposed_{nullptr};
};

}  // namespace paddle
