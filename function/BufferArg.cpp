#include "paddle/function/BufferArg.h"

#include "paddle/math/base/Fail.h"

namespace paddle {
namespace {

// An argument without a shape, as Paddle allows here, is taken on trust.
int* indexData(const BufferArg& arg, const char* name, size_t needed) {
  const bool tooShort = arg.shape().ndims() > 0 && arg.numElements() < needed;
  if (arg.valueType() != VALUE_TYPE_INT32 || tooShort || !arg.array().isContiguous()) {
    fail("a sparse argument's {} must be {} contiguous int32, but are {}", name, needed,
         arg.toString());
  }
  return arg.data<int>();
}

SparseArray rawView(void* values, ValueType type, const TensorShape& shape, const BufferArg& rows,
                    const BufferArg& cols, size_t nnz, SparseFormat format,
                    SparseValueType valueKind) {
  if (shape.ndims() != 2) fail("a sparse argument must have rank 2, not {}", shape.toString());
  const bool byRow = format == SPARSE_CSR;
  return SparseArray::view(values, type, indexData(rows, "rows", byRow ? shape[0] + 1 : nnz),
                           indexData(cols, "cols", byRow ? nnz : shape[1] + 1), shape[0], shape[1],
                           nnz, valueKind, format);
}

}  // namespace

BufferArg::BufferArg(const MatrixBase& matrix, const TensorShape& shape, ArgType argType)
    : BufferArg(matrix.array().reshape(shape), argType, matrix.isTransposed()) {
  const size_t rank = shape.ndims();
  if (trans_ &&
      (rank < 2 || shape[rank - 2] != matrix.getHeight() || shape[rank - 1] != matrix.getWidth())) {
    fail("{} has the transposed flag, which would mean nothing under the shape {}",
         matrix.array().toString(), shape.toString());
  }
}

const SparseMatrixArg& BufferArg::sparse() const {
  if (!isSparseArg()) fail("a sparse argument is needed, but this is dense {}", toString());
  return static_cast<const SparseMatrixArg&>(*this);
}

std::string BufferArg::toString() const {
  return isSparseArg() ? sparse().sparseArray().toString() : array_.toString();
}

SparseMatrixArg::SparseMatrixArg(ValueType type, const TensorShape& shape, size_t nnz,
                                 SparseFormat format, SparseValueType valueKind, ArgType argType)
    : SparseMatrixArg(nullptr, type, shape, BufferArg(nullptr, VALUE_TYPE_INT32),
                      BufferArg(nullptr, VALUE_TYPE_INT32), nnz, format, valueKind, argType) {}

SparseMatrixArg::SparseMatrixArg(void* values, ValueType type, const TensorShape& shape,
                                 const BufferArg& rows, const BufferArg& cols, size_t nnz,
                                 SparseFormat format, SparseValueType valueKind, ArgType argType)
    : SparseMatrixArg(rawView(values, type, shape, rows, cols, nnz, format, valueKind), argType) {}

void BufferArgs::addArg(const Array& array, ArgType argType) {
  args_.push_back(std::make_shared<BufferArg>(array, argType));
}

void BufferArgs::addArg(const SparseArray& matrix, ArgType argType) {
  args_.push_back(std::make_shared<SparseMatrixArg>(matrix, argType));
}

void BufferArgs::addArg(const AnyArray& array, ArgType argType) {
  std::visit([&](const auto& held) { addArg(held, argType); }, array);
}

void BufferArgs::addArg(const MatrixBase& matrix, ArgType argType) {
  if (matrix.isSparse()) {
    addArg(SparseMatrixArg(matrix, argType));
  } else {
    addArg(BufferArg(matrix, argType));
  }
}

void BufferArgs::addArg(const MatrixBase& matrix, const TensorShape& shape, ArgType argType) {
  addArg(BufferArg(matrix, shape, argType));
}

void BufferArgs::addArg(BufferArg& arg) {
  // An empty owner makes a pointer that owns nothing.
  args_.emplace_back(std::shared_ptr<void>(), &arg);
}

void BufferArgs::addArg(const BufferArg& arg) {
  args_.push_back(arg.isSparseArg() ? std::make_shared<SparseMatrixArg>(arg.sparse())
                                    : std::make_shared<BufferArg>(arg));
}

std::string BufferArgs::toString() const {
  std::string text;
  for (const auto& arg : args_) text += (text.empty() ? "" : "; ") + arg->toString();
  return "[" + text + "]";
}

void BufferArgs::refuseIndex(size_t index) const {
  fail("a list of {} arguments has no argument {}", size(), index);
}

BufferArgs argsOf(const std::vector<AnyArray>& arrays, ArgType argType) {
  BufferArgs args;
  for (const AnyArray& array : arrays) args.addArg(array, argType);
  return args;
}

}  // namespace paddle
