#include "paddle/math/SparseMatrix.h"
#include "paddle/math/SparsePattern.h"
#include "paddle/testing/Support.h"

namespace paddle {
namespace {

using Floats = std::vector<float>;
using Ints = std::vector<int>;

// [[0, 5, 1], [0, 0, 0]], with its 5 given as 2 + 3 and its first row unsorted.
SparseArray jumbled() {
  return {VALUE_TYPE_FLOAT,
          2,
          3,
          SPARSE_CSR,
          Array::of<int>({3}, {0, 3, 3}),
          Array::of<int>({3}, {1, 2, 1}),
          Array::of<float>({3}, {2, 1, 3})};
}

class MatrixOn : public BackendTest {
 protected:
  static bool onGpu() { return place().isGpu(); }
};
INSTANTIATE_FOR(MatrixOn, "CPU", "GPU");

TEST_P(MatrixOn, CopiesStorageAndTransposes) {
  Floats values = {1, 2, 3, 4, 5, 6};
  const MatrixPtr matrix = Matrix::create(2, 3, true, onGpu());
  matrix->copyFrom(CpuMatrix(values.data(), 3, 2));
  EXPECT_EQ(matrix->useGpu(), onGpu());
  EXPECT_TRUE(matrix->isTransposed());
  EXPECT_EQ(matrix->getElement(1, 0), 4);
  MatrixPtr turned;
  matrix->transpose(turned, true);
  EXPECT_EQ(turned->getHeight(), 3U);
  EXPECT_EQ(turned->array().toVector<float>(), Floats({1, 4, 2, 5, 3, 6}));
  EXPECT_REFUSED(matrix->copyFrom(CpuMatrix(2, 2)), "(2, 2)", "(2, 3)");
  EXPECT_REFUSED(matrix->getElement(2, 0), "(2, 0)");
}

TEST_P(MatrixOn, DensifiesASparseMatrix) {
  const MatrixPtr dense = Matrix::create(2, 3, false, onGpu());
  dense->randomizeUniform();
  dense->copyFrom(CpuSparseMatrix(jumbled()), HPPL_STREAM_1);
  EXPECT_EQ(dense->array().toVector<float>(), Floats({0, 5, 1, 0, 0, 0}));
}

TEST_P(MatrixOn, VectorsFillAndCopy) {
  const VectorPtr vector = Vector::create(1000, onGpu());
  vector->uniform(2, 3);
  CpuVector host(1000);
  host.copyFrom(*vector);
  const auto [least, most] = std::minmax_element(host.getData(), host.getData() + 1000);
  EXPECT_TRUE(*least >= 2 && *least < 2.1 && *most > 2.9 && *most < 3);
}

TEST_P(MatrixOn, SparseCopyKeepsStorageOrderAndForgetsTheAnalysis) {
  const SparseArray copy(VALUE_TYPE_FLOAT, 2, 3, 3, FLOAT_VALUE, SPARSE_CSR, place());
  Random(1).fill(copy);
  EXPECT_TRUE(copy.checkedPattern()->lines(SPARSE_CSR).canonical);
  copy.copyFrom(jumbled());
  EXPECT_EQ(copy.indices().toVector<int>(), Ints({1, 2, 1}));
  const SparseLines& columns = copy.checkedPattern()->lines(SPARSE_CSC);
  EXPECT_FALSE(columns.canonical);
  EXPECT_EQ(columns.offsets.toVector<int>(), Ints({0, 0, 2, 3}));
  EXPECT_EQ(columns.positions.toVector<int>(), Ints({0, 2, 1}));
  EXPECT_REFUSED(copy.copyFrom(SparseArray(VALUE_TYPE_FLOAT, 2, 3, 3, FLOAT_VALUE, SPARSE_CSC)),
                 "CSC", "CSR");
}

TEST(Matrix, CopyConstructionIsShallow) {
  const CpuMatrix dense(2, 2);
  const CpuSparseMatrix sparse(2, 2, 1);
  EXPECT_EQ(CpuMatrix(dense).getData(), dense.getData());
  EXPECT_EQ(CpuSparseMatrix(sparse).getRows(), sparse.getRows());
  EXPECT_FALSE(CpuMatrix(nullptr, 0, 0));
  EXPECT_TRUE(CpuSparseMatrix(2, 2, 1, NO_VALUE));
}

TEST(SparseMatrix, ReadsElements) {
  const CpuSparseMatrix matrix(jumbled());
  EXPECT_EQ(matrix.getElement(0, 1), 5);
  EXPECT_EQ(matrix.getElement(1, 1), 0);
  EXPECT_EQ(matrix.getRowStartIdx(1), 3U);
  EXPECT_REFUSED(matrix.getColStartIdx(0), "CSR", "column 0");
}

TEST(SparseMatrix, ReadingIsNoUse) {
  const CpuSparseMatrix matrix(jumbled());
  matrix.getElement(0, 0);
  matrix.sparseArray().toDense();
  matrix.getCols()[0] = 1000000000;
  EXPECT_REFUSED(matrix.sparseArray().checkedPattern(), "1000000000");
  EXPECT_REFUSED(matrix.getElement(0, 0), "1000000000");
}

TEST(SparseMatrix, RandomPatternsAreEvenAndCanonical) {
  for (const size_t nnz : {0, 3, 17, 35}) {
    CpuSparseMatrixT<complex128> matrix(5, 7, nnz, FLOAT_VALUE, SPARSE_CSC);
    matrix.randomizeUniform();
    EXPECT_TRUE(matrix.sparseArray().checkedPattern()->lines(SPARSE_CSC).canonical);
    for (size_t col = 0; col <= 7; ++col) EXPECT_EQ(matrix.getColStartIdx(col), col * nnz / 7);
  }
  EXPECT_REFUSED(CpuSparseMatrix(2, 2, 5).randomizeUniform(), "more entries than positions");
}

TEST(SparseMatrix, KeepsItsAnalysisButARawViewDoesNot) {
  const SparseArray owner = jumbled();
  const auto first = owner.checkedPattern();
  EXPECT_EQ(SparseArray(owner).checkedPattern(), first);
  const CpuSparseMatrix view(owner.values().data<float>(), owner.rows(), owner.cols(), 2, 3, 3);
  view.sparseArray().checkedPattern();
  owner.cols()[1] = 3;
  EXPECT_REFUSED(view.sparseArray().checkedPattern(), "entry 1", "row 0", "column index 3");
  owner.patternChanged();
  EXPECT_REFUSED(owner.checkedPattern(), "column index 3");
}

TEST(SparseMatrix, RefusesBadOffsetsAndSizes) {
  const SparseArray matrix = jumbled();
  matrix.rows()[1] = 4;
  EXPECT_REFUSED(matrix.checkedPattern(), "row 1 runs from 4 to 3");
  EXPECT_REFUSED(CpuSparseMatrix(2, 2, 1).sparseArray().checkedPattern(), "nnz = 1", "from 0 to 0");
  EXPECT_REFUSED(CpuSparseMatrix(size_t{1} << 31, 2, 1), "too large");
  EXPECT_REFUSED(
      SparseArray(VALUE_TYPE_FLOAT, 3, 3, SPARSE_CSR, matrix.offsets(), matrix.indices(), {}),
      "offsets", "int32 (4)");
}

}  // namespace
}  // namespace paddle
