#include "paddle/math/Matrix.h"

#include "paddle/math/base/Fail.h"

namespace paddle {

const Array& MatrixBase::array() const {
  if (sparse_) fail("a dense matrix is needed, but this is {}", sparse_->toString());
  return array_;
}

const SparseArray& MatrixBase::sparseArray() const {
  if (!sparse_) fail("a sparse matrix is needed, but this is dense {}", array_.toString());
  return *sparse_;
}

void MatrixBase::randomizeUniform() {
  if (sparse_) {
    Random::ofThread().fill(*sparse_, 0, 1);
  } else {
    Random::ofThread().fill(array_, 0, 1);
  }
}

Array MatrixBase::denseSource(const MatrixBase& source) const {
  if (source.sparse_ ? source.shape() != shape() : source.getElementCnt() != getElementCnt()) {
    fail("cannot copy a matrix of shape {} to one of shape {}", source.shape().toString(),
         shape().toString());
  }
  return source.sparse_ ? source.sparse_->toDense() : source.array_.reshape(shape());
}

void MatrixBase::copyFrom(const MatrixBase& source) {
  if (sparse_) {
    sparse_->copyFrom(source.sparseArray());
  } else {
    array_.copyFrom(denseSource(source));
  }
}

void MatrixBase::copyFrom(const MatrixBase& source, Stream stream) {
  if (sparse_) {
    sparse_->copyFrom(source.sparseArray(), stream);
  } else if (source.sparse_) {
    stream.synchronize();
    array_.copyFrom(denseSource(source));
  } else {
    array_.copyFrom(denseSource(source), stream);
  }
}

Array MatrixBase::element(size_t row, size_t col) const {
  if (row >= getHeight() || col >= getWidth()) {
    fail("a matrix of shape {} has no element ({}, {})", shape().toString(), row, col);
  }
  if (!sparse_) return array_.slice(0, row, row + 1).slice(1, col, col + 1).to(Place::cpu());

  // Makes a dense row of the one line that holds the element, which checks that line.
  const bool byRow = sparse_->format() == SPARSE_CSR;
  const size_t line = byRow ? row : col;
  const size_t index = byRow ? col : row;
  const std::vector<int> ends = sparse_->offsets().slice(0, line, line + 2).toVector<int>();
  const auto inLine = [&](const Array& part) {
    return part.slice(0, ends[0], ends[1]).hostContiguous();
  };
  std::optional<Array> values;
  if (sparse_->valueKind() == FLOAT_VALUE) values = inLine(array_);
  const SparseArray oneLine(array_.valueType(), 1, byRow ? getWidth() : getHeight(), SPARSE_CSR,
                            Array::of<int>({2}, {0, ends[1] - ends[0]}), inLine(sparse_->indices()),
                            values);
  return oneLine.toDense().slice(1, index, index + 1);
}

void MatrixBase::transposeTo(const MatrixBase& target) const {
  target.array().copyFrom(array().transposed());
}

}  // namespace paddle
