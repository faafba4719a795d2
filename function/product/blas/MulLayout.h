// Ways to restate a product, shared by the CPU and the GPU.
#pragma once

#include "paddle/function/product/blas/Combination.h"
#include "paddle/function/product/blas/MulProblem.h"

namespace paddle {

/// The same product as C^T = op(B)^T op(A)^T.
MulProblem transposed(const MulProblem& problem);

/// The one product that starts at `offsets`, without a batch.
MulProblem batchItem(const MulProblem& problem, const LoopOffsets& offsets);

inline void* advanced(void* data, int64_t elements, ValueType type) {
  return static_cast<char*>(data) + elements * sizeOfValuType(type);
}

/// Whether the address is a multiple of `bytes`, a power of two.
inline bool isAligned(const void* data, size_t bytes) {
  return (reinterpret_cast<uintptr_t>(data) & (bytes - 1)) == 0;
}

/// Whether a dense operand's rows are each contiguous.
inline bool hasContiguousRows(const MulOperand& operand) {
  return operand.cols == 1 || operand.colStride == 1;
}

/// Points a problem's dense operand at a compact copy in the workspace.
class CompactCopy {
 public:
  enum Order { kRowMajor, kColumnMajor };

  /// Copies the elements in, except those of a C that is not read.
  CompactCopy(MulProblem& problem, MulSlot slot, Order order, Workspace& workspace);
  /// Copies the elements back to the caller's memory.
  void store() const;

 private:
  DeviceType device_;
  size_t elementBytes_;
  void* original_;
  void* copy_ = nullptr;
  /// Stride 0 walks the copy, and stride 1 the original.
  Loops loops_;
};

/// Points an operand at new memory for another type, in the same order. Stride 0 of the loops that
/// it returns walks that memory, and stride 1 the original. It copies nothing.
Loops redirect(MulProblem& problem, MulSlot slot, ValueType type, Workspace& workspace);

/// Each copies a dense factor to the workspace, unless it is already so. On a GPU that includes
/// being aligned to whole elements.
void makeRowsContiguous(MulProblem& problem, MulSlot slot, Workspace& workspace);
void makeColumnsContiguous(MulProblem& problem, MulSlot slot, Workspace& workspace);

/// Matrices that lie one below the other and share their B are one taller product.
void foldBatchIntoRows(MulProblem& problem);

}  // namespace paddle
