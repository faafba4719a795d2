// Code in Paddle's style: bare includes, global names, and its test helpers.
#include <gtest/gtest-spi.h>

#include "FunctionTest.h"
#include "paddle/math/tests/TensorCheck.h"
#include "paddle/math/tests/test_matrixUtil.h"
#include "paddle/testing/TestMain.h"
#include "paddle/testing/TestUtil.h"
#include "paddle/utils/Util.h"

static_assert(std::is_same_v<::real, float>);
static_assert(std::is_same_v<::hl_stream_t, decltype(::HPPL_STREAM_1)>);

namespace paddle {

// Paddle's tests declare this name in the namespace.
template <DeviceType kDevice>
size_t Function(const BufferArgs& args) {
  const typename Tensor<real, kDevice>::Matrix matrix = args[0].matrix<kDevice>();
  return matrix.getHeight();
}

namespace {

static_assert(std::is_same_v<Tensor<real, DEVICE_TYPE_GPU>::SparseMatrix, GpuSparseMatrix>);
static_assert(std::is_same_v<Tensor<int, DEVICE_TYPE_CPU>::Vector, CpuIVector>);
static_assert(std::is_void_v<Tensor<int, DEVICE_TYPE_CPU>::Matrix>);

// A function without a schema, as Paddle's are written. It adds `step` to its input.
template <DeviceType kDevice>
class Shift : public FunctionBase {
  void init(const FuncConfig& config) override {
    step_ = config.get<real>("step");
    numInputs_ = numOutputs_ = 1;
  }

  void calc(const BufferArgs& inputs, const BufferArgs& outputs) override {
    for (size_t i = 0; i < inputs[0].numElements(); ++i) {
      outputs[0].data<real>()[i] = inputs[0].data<real>()[i] + step_;
    }
  }

  real step_ = 0;
};
REGISTER_TYPED_FUNC(Shift, CPU, Shift);

TEST(Arguments, AliasTheirMatricesAndVectors) {
  const MatrixPtr matrix = Matrix::create(4, 6);
  const CpuIVector vector(5);
  BufferArgs args;
  args.addArg(*matrix, ADD_TO);
  args.addArg(*matrix, TensorShape{2, 2, 6});
  args.addArg(vector);
  args.addArg(CpuMatrix(nullptr, 0, 3));
  EXPECT_EQ(Function<DEVICE_TYPE_CPU>(args), 4U);
  EXPECT_EQ(args[0].getArgType(), ADD_TO);
  BufferArg changed(*matrix, ADD_TO);
  changed.setArgType(ASSIGN_TO);
  EXPECT_EQ(changed.getArgType(), ASSIGN_TO);
  EXPECT_EQ(args[1].data(), matrix->getData());
  EXPECT_EQ(args[1].shape().ndims(), 3U);
  EXPECT_EQ((args[2].vector<int, DEVICE_TYPE_CPU>().getData()), vector.getData());
  EXPECT_EQ(args[3].numElements(), 0U);
  EXPECT_THROW(Function<DEVICE_TYPE_GPU>(args), Exception);
  EXPECT_THROW(args[0].sparse(), Exception);
  EXPECT_THROW(args[4], Exception);
  EXPECT_TRUE(BufferArg(CpuMatrix(2, 3, true), TensorShape{1, 2, 3}).isTransposed());
  EXPECT_THROW(BufferArg(CpuMatrix(2, 3, true), TensorShape{6}), Exception);
}

TEST(Arguments, StaySparseThroughABaseReference) {
  const CpuSparseMatrix sparse(20, 30, 5, FLOAT_VALUE, SPARSE_CSC);
  SparseMatrixArg kept(sparse);
  BufferArgs args;
  args.addArg(static_cast<const Matrix&>(sparse));
  args.addArg(static_cast<BufferArg&>(kept));
  args.addArg(static_cast<const BufferArg&>(kept));
  args.addArg(SparseMatrixArg(
      sparse.getValue(), VALUE_TYPE_FLOAT, {20, 30}, BufferArg(sparse.getRows(), VALUE_TYPE_INT32),
      BufferArg(sparse.getCols(), VALUE_TYPE_INT32), 5, SPARSE_CSC, FLOAT_VALUE));
  EXPECT_EQ(&args[1], &kept);
  for (size_t i = 0; i < args.size(); ++i) {
    EXPECT_EQ(args[i].bufferType(), TENSOR_SPARSE);
    EXPECT_EQ(args[i].shape(), TensorShape({20, 30}));
    EXPECT_EQ(args[i].numElements(), 5U);
    EXPECT_EQ(args[i].sparse().dataFormat(), T_SPARSE_CSC);
    EXPECT_EQ(args[i].sparse().getRowBuf(), sparse.getRows());
    EXPECT_EQ(args[i].sparse().getColBuf(), sparse.getCols());
    EXPECT_EQ(args[i].sparse().SparseMatrix<DEVICE_TYPE_CPU>().getValue(), sparse.getValue());
  }
}

TEST(Memory, AllocatesAtLeastItsSize) {
  const MemoryHandle handle(100, Place::cpu());
  EXPECT_EQ(handle.getSize(), 100U);
  EXPECT_GE(handle.getAllocSize(), 100U);
}

void compareProducts(FunctionPair&& test, SparseFormat format) {
  test.addInputs(BufferArg(VALUE_TYPE_FLOAT, TensorShape{10, 100}));
  test.addInputs(BufferArg(VALUE_TYPE_FLOAT, TensorShape{10, 30}));
  test.addOutputs(SparseMatrixArg(VALUE_TYPE_FLOAT, TensorShape{100, 30}, 50, format, FLOAT_VALUE),
                  ADD_TO);
  test.run();
}

TEST(Harness, ComparesTwoCpuFunctions) {
  compareProducts(Compare2Function<DEVICE_TYPE_CPU, DEVICE_TYPE_CPU>(
                      "MulOp-REF", "MulOp-CPU", FuncConfig().set("aTrans", true)),
                  SPARSE_CSR);
}

TEST(Harness, ComparesTheCpuWithTheGpu) {
  PADDLE_NEEDS_GPU();
  compareProducts(CpuGpuFuncCompare("MulOp", FuncConfig().set("aTrans", true)), SPARSE_CSC);
}

TEST(Harness, CallsBackAndReportsADifference) {
  Compare2Function<DEVICE_TYPE_CPU, DEVICE_TYPE_CPU> test("Shift-CPU", "Shift-CPU",
                                                          FuncConfig().set("step", 1));
  EXPECT_EQ(test.getFunction1()->getNumInputs(), 1);
  EXPECT_EQ(test.getCpuFunction(), test.getFunction1());
  EXPECT_EQ(test.getGpuFunction(), test.getFunction2());
  test.addInputs(BufferArg(VALUE_TYPE_FLOAT, TensorShape{3}));
  test.addOutputs(BufferArg(VALUE_TYPE_FLOAT, TensorShape{3}));
  test.registerInitCallback([](BufferArg& arg, size_t index) { arg.data<real>()[index] = 40; });
  test.run();
  test.getFunction2()->init(FuncConfig().set("step", 2));
  test.registerInitCallback([](BufferArg& arg, size_t) { std::fill_n(arg.data<real>(), 3, 40); });
  EXPECT_NONFATAL_FAILURE(test.run(), "is 42 instead of 41");
}

TEST(Checks, NoticeADifference) {
  static const CpuSparseMatrixPtr a = std::make_shared<CpuSparseMatrix>(3, 3, 1);
  static const CpuSparseMatrixPtr b = std::make_shared<CpuSparseMatrix>(3, 3, 1);
  static const CpuMatrixPtr dense = std::make_shared<CpuMatrix>(3, 3);
  a->randomizeUniform();
  b->copyFrom(*a);
  dense->copyFrom(*a);
  checkSMatrixEqual2(a, b);
  checkSMatrixErr(a, b);
  checkSMatrixEqual2Dense(a, dense);
  autotest::TensorCheckEqual(*dense, *dense);

  b->getValue()[0] += 1;
  EXPECT_FATAL_FAILURE(checkSMatrixEqual(a, b), "entry 0");
  EXPECT_NONFATAL_FAILURE(checkSMatrixErr(a, b), "1 of 1");
  EXPECT_FATAL_FAILURE(checkSMatrixEqual2Dense(b, dense), "row 2");
  dense->getData()[0] = NAN;
  EXPECT_NONFATAL_FAILURE(autotest::TensorCheckEqual(*dense, *dense), "NaN");
}

}  // namespace
}  // namespace paddle

int main(int argc, char** argv) { return paddle::runTests(argc, argv); }
