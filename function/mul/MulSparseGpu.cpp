// Chooses between cuSPARSE and our own kernels. cuSPARSE gets what it computes exactly and
// deterministically, and faster: many long rows times one vector, and a few sampled sums of medium
// length. With several dense columns each of its SpMM algorithms gives other bits from run to run
// once a row is long, and CSR_ALG2 does for any matrix (cuSPARSE 12.6).
#include "paddle/function/mul/MulSparseGpu.h"

#include <climits>

#include "paddle/function/mul/MulKernelsGpu.h"
#include "paddle/function/mul/MulRoute.h"
#include "paddle/function/product/blas/LongSums.h"
#include "paddle/math/base/Log.h"
#include "paddle/math/gpu/CudaSparse.h"

namespace paddle {
namespace {

constexpr size_t kCusparseAlignment = 16;

// Each of these three gives the reason against cuSPARSE, or null if there is none.
const char* commonObstacle(const MulProblem& problem, const SparseLines& lines) {
  if (!lines.canonical) return "indices are unsorted or repeated";
  if (problem.b().conj) return "a dense factor is conjugated";
  for (const void* data : {problem.a().data, problem.b().data, problem.c().data,
                           lines.offsets.data(), lines.indices.data()}) {
    if (!isAligned(data, kCusparseAlignment)) return "an address is not a multiple of 16";
  }
  return nullptr;
}

const char* spmvObstacle(const MulProblem& problem, const SparseLines& lines) {
  if (problem.n() > 1) return "cuSPARSE is not deterministic for several dense columns";
  if (lines.firstPieces.size() < 1024) return "cuSPARSE is faster only with many long rows";
  if (!hasContiguousRows(problem.b().transposed()) ||
      !hasContiguousRows(problem.c().transposed())) {
    return "a vector is strided";
  }
  return commonObstacle(problem, lines);
}

// The distance between the rows of a factor, if cuSPARSE can take it, and else 0.
int64_t leadingDimension(const MulOperand& operand) {
  const auto width = static_cast<int64_t>(operand.cols);
  const int64_t leading = operand.rows == 1 ? width : operand.rowStride;
  // cuSPARSE has 32-bit indices here.
  return leading >= width && leading <= INT_MAX / static_cast<int64_t>(operand.rows) ? leading : 0;
}

// Our usual sampled kernel gives a row one warp, which is too little only if the rows are few.
bool hasFewRows(const MulProblem& problem, const SparseLines& lines) {
  return problem.m() + lines.pieces.size() <= 4096;
}

const char* sddmmObstacle(const MulProblem& problem, const SparseLines& lines) {
  if (problem.k() <= 1024 || !hasFewRows(problem, lines)) return "cuSPARSE is slower";
  if (problem.a().conj) return "a dense factor is conjugated";
  if (leadingDimension(problem.a()) == 0 || leadingDimension(problem.b().transposed()) == 0) {
    return "a dense factor is too large, or its rows overlap or run backwards";
  }
  return commonObstacle(problem, lines);
}

void cusparseTimesVector(const MulProblem& problem, const SparseLines& lines,
                         Workspace& workspace) {
  const auto a = describeSparse(lines, problem.k(), problem.a().data, problem.type);
  const auto x = describeVector(problem.b().data, problem.type, problem.k());
  const auto y = describeVector(problem.c().data, problem.type, problem.m());
  const CudaScale alpha(problem.scaleAB, problem.type);
  const CudaScale beta(problem.scaleT, problem.type);
  const auto call = [&](auto function, auto last) {
    // ALG2 is the one that cuSPARSE documents as deterministic.
    checkCuda(function(cusparseHandle(), CUSPARSE_OPERATION_NON_TRANSPOSE, alpha.address(), a.get(),
                       x.get(), beta.address(), y.get(), cudaTypeOf(problem.type),
                       CUSPARSE_SPMV_CSR_ALG2, last),
              "cuSPARSE's SpMV");
  };
  size_t bytes = 0;
  call(cusparseSpMV_bufferSize, &bytes);
  call(cusparseSpMV, workspace.take(bytes));
}

void cusparseSampled(const MulProblem& problem, const SparseLines& lines, Workspace& workspace) {
  const auto a = describeMatrix(problem.a().data, problem.type, problem.m(), problem.k(),
                                leadingDimension(problem.a()), CUSPARSE_ORDER_ROW);
  const auto b = describeMatrix(problem.b().data, problem.type, problem.k(), problem.n(),
                                leadingDimension(problem.b().transposed()), CUSPARSE_ORDER_COL);
  const auto c = describeSparse(lines, problem.n(), problem.c().data, problem.type);
  const CudaScale alpha(problem.scaleAB, problem.type);
  const CudaScale beta(problem.scaleT, problem.type);
  const auto call = [&](auto function, auto last) {
    checkCuda(function(cusparseHandle(), CUSPARSE_OPERATION_NON_TRANSPOSE,
                       CUSPARSE_OPERATION_NON_TRANSPOSE, alpha.address(), a.get(), b.get(),
                       beta.address(), c.get(), cudaTypeOf(problem.type),
                       CUSPARSE_SDDMM_ALG_DEFAULT, last),
              "cuSPARSE's SDDMM");
  };
  size_t bytes = 0;
  call(cusparseSDDMM_bufferSize, &bytes);
  call(cusparseSDDMM, workspace.take(bytes));
}

}  // namespace

void orderValuesOnGpu(MulProblem& problem, Workspace& workspace) {
  const SparseLines& lines = problem.pattern->lines(problem.a().rowFormat());
  MulOperand& a = problem.operands[kSlotA];
  if (a.data == nullptr || a.conj || lines.positions.data() != nullptr ||
      !isAligned(a.data, kCusparseAlignment)) {
    void* values = workspace.take(lines.indices.size() * sizeOfValuType(problem.type));
    gatherValuesOnGpu(problem, lines, values);
    a.data = values;
  }
}

void sparseTimesDenseOnGpu(MulProblem problem, Workspace& workspace) {
  const SparseLines& lines = problem.pattern->lines(problem.a().rowFormat());
  makeRowsContiguous(problem, kSlotB, workspace);
  if (const char* obstacle = spmvObstacle(problem, lines)) {
    CALL_LOG(1) << "  our sparse x dense kernel: " << obstacle;
    sparseTimesDenseKernel(problem, lines, workspace);
  } else {
    CALL_LOG(1) << "  cuSPARSE: a sparse matrix times one vector";
    cusparseTimesVector(problem, lines, workspace);
  }
}

void sampledOnGpu(MulProblem problem, Workspace& workspace) {
  const SparseLines& lines = problem.pattern->lines(problem.c().rowFormat());
  makeRowsContiguous(problem, kSlotA, workspace);
  makeColumnsContiguous(problem, kSlotB, workspace);
  // cuSPARSE adds a sum's terms one by one, and a warp shares them among its 32 lanes.
  if (problem.k() > longestSerialSum(problem.type) * (hasFewRows(problem, lines) ? 1 : 32)) {
    CALL_LOG(1) << "  our sampled kernel for long sums";
    sampledInBlocksKernel(problem, lines);
  } else if (const char* obstacle = sddmmObstacle(problem, lines)) {
    CALL_LOG(1) << "  our sampled kernel: " << obstacle;
    (problem.k() < kAscendingSumLength ? sampledInOrderKernel : sampledRowsKernel)(problem, lines);
  } else {
    CALL_LOG(1) << "  cuSPARSE: a sampled product";
    cusparseSampled(problem, lines, workspace);
  }
}

}  // namespace paddle
