// Owning descriptors of arrays for cuSPARSE. For code that is built only with a CUDA toolkit.
#pragma once

#include <memory>

#include "paddle/math/SparsePattern.h"
#include "paddle/math/gpu/Cuda.h"

namespace paddle {

/// The CSR matrix whose rows are `lines`.
inline std::shared_ptr<cusparseSpMatDescr> describeSparse(const SparseLines& lines, size_t cols,
                                                          void* values, ValueType type) {
  cusparseSpMatDescr_t matrix = nullptr;
  checkCuda(
      cusparseCreateCsr(&matrix, static_cast<int64_t>(lines.offsets.size() - 1),
                        static_cast<int64_t>(cols), static_cast<int64_t>(lines.indices.size()),
                        lines.offsets.data(), lines.indices.data(), values, CUSPARSE_INDEX_32I,
                        CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, cudaTypeOf(type)),
      "describing a sparse matrix");
  return {matrix, cusparseDestroySpMat};
}

inline std::shared_ptr<cusparseDnMatDescr> describeMatrix(void* data, ValueType type, size_t rows,
                                                          size_t cols, int64_t leading,
                                                          cusparseOrder_t order) {
  cusparseDnMatDescr_t matrix = nullptr;
  checkCuda(cusparseCreateDnMat(&matrix, static_cast<int64_t>(rows), static_cast<int64_t>(cols),
                                leading, data, cudaTypeOf(type), order),
            "describing a dense matrix");
  return {matrix, cusparseDestroyDnMat};
}

inline std::shared_ptr<cusparseDnVecDescr> describeVector(void* data, ValueType type, size_t size) {
  cusparseDnVecDescr_t vector = nullptr;
  checkCuda(cusparseCreateDnVec(&vector, static_cast<int64_t>(size), data, cudaTypeOf(type)),
            "describing a vector");
  return {vector, cusparseDestroyDnVec};
}

}  // namespace paddle
