// Values worked out by hand, which pin the reference, and refusals.
#include "paddle/function/mul/MulOp.h"
#include "paddle/function/product/blas/MulDense.h"
#include "paddle/testing/Support.h"

namespace paddle {
namespace {

using Floats = std::vector<float>;

class Mul : public BackendTest {
 protected:
  static Array a() { return placed<float>({2, 3}, {1, 2, 3, 4, 5, 6}); }
  static Array b() { return placed<float>({3, 2}, {7, 8, 9, 10, 11, 12}); }
  static Array filled(const TensorShape& shape, float value) {
    return placed(shape, Floats(shape.getElements(), value));
  }

  static SparseArray sparse(size_t height, size_t width, SparseFormat format,
                            const std::vector<int>& offsets, const std::vector<int>& indices,
                            const std::optional<Floats>& values) {
    std::optional<Array> stored;
    if (values) stored = placed({values->size()}, *values);
    return {VALUE_TYPE_FLOAT,
            height,
            width,
            format,
            placed({offsets.size()}, offsets),
            placed({indices.size()}, indices),
            stored};
  }

  static Floats product(const FuncConfig& config, const AnyArray& left, const AnyArray& right,
                        const AnyArray& c, ArgType argType = ASSIGN_TO) {
    call("MulOp", config, {left, right}, c, argType);
    return valuesOf(c).toVector<float>();
  }
};
INSTANTIATE_FOR(Mul, "REF", "CPU", "GPU");

TEST_P(Mul, ScalesAndAccumulates) {
  EXPECT_EQ(product({}, a(), b(), filled({2, 2}, NAN)), Floats({58, 64, 139, 154}));
  EXPECT_EQ(product({}, a(), b(), filled({2, 2}, 1), ADD_TO), Floats({59, 65, 140, 155}));
  EXPECT_EQ(product(FuncConfig().set("scaleAB", 0.5).set("scaleT", 2), a(), b(), filled({2, 2}, 1)),
            Floats({31, 34, 71.5, 79}));
  EXPECT_EQ(product(FuncConfig().set("scaleT", 0), a(), b(), filled({2, 2}, NAN), ADD_TO),
            Floats({58, 64, 139, 154}));
  EXPECT_EQ(
      product(FuncConfig().set("scaleAB", 0), filled({2, 3}, NAN), b(), filled({2, 2}, 1), ADD_TO),
      Floats({1, 1, 1, 1}));
}

TEST_P(Mul, TransposesByKeyOrElseByFlag) {
  const FuncConfig both = FuncConfig().set("aTrans", true).set("bTrans", true);
  EXPECT_EQ(product(both, b(), a(), filled({2, 2}, 0)), Floats({58, 139, 64, 154}));

  const Array stored = a();
  const MatrixPtr flagged = Matrix::create(stored.data<float>(), 2, 3, true, place().isGpu());
  BufferArgs inputs;
  inputs.addArg(*flagged);
  inputs.addArg(placed<float>({2}, {1, 10}));
  for (const FuncConfig& config : {FuncConfig(), FuncConfig().set("aTrans", true)}) {
    const Array c = filled({3}, 0);
    makeFunction("MulOp-" + GetParam(), config)->calc(inputs, argsOf({c}));
    EXPECT_EQ(c.toVector<float>(), Floats({41, 52, 63}));
  }
  EXPECT_REFUSED(makeFunction("MulOp-" + GetParam(), FuncConfig().set("aTrans", false))
                     ->calc(inputs, argsOf({filled({3}, 0)})),
                 "op(A) is 2 x 3");
}

TEST_P(Mul, ConjugatesAndKeepsScalesInDouble) {
  const auto times = [](const FuncConfig& config) {
    const Array c = placed<complex128>({1, 1}, {{0, 1}});
    call("MulOp", config,
         {placed<complex128>({1, 1}, {{1, 2}}), placed<complex128>({1, 1}, {{3, 4}})}, c);
    return c.toVector<complex128>()[0];
  };
  EXPECT_EQ(times({}), complex128(-5, 10));
  EXPECT_EQ(times(FuncConfig().set("aConj", true)), complex128(11, -2));
  EXPECT_EQ(times(FuncConfig().set("bConj", true)), complex128(11, 2));
  EXPECT_EQ(times(FuncConfig().set("scaleAB", complex64(0, 1)).set("scaleT", complex64(0, 2))),
            complex128(-12, -5));
  EXPECT_EQ(times(FuncConfig().set("scaleAB", 0).set("scaleT", 0.1)), complex128(0, 0.1));
}

TEST_P(Mul, AScaleKeepsItsValueOutsideTheRangeOfTheType) {
  const auto dense = [](float value) { return filled({1, 1}, value); };
  const auto single = [](float value) {
    return sparse(1, 1, SPARSE_CSR, {0, 1}, {0}, Floats{value});
  };
  // The last two have products that float32 cannot hold either.
  for (const auto& [x, scale] : {std::pair(0x1p60F, 0x1p-170), std::pair(0x1p-10F, 0x1p140),
                                 std::pair(0x1p100F, 0x1.1p-140), std::pair(0x1p-100F, 0x1p190)}) {
    const FuncConfig config = FuncConfig().set("scaleAB", scale);
    const Floats expected = {static_cast<float>(scale * x * x)};
    EXPECT_EQ(product(config, dense(x), dense(x), dense(NAN)), expected);
    EXPECT_EQ(product(config, single(x), dense(x), dense(NAN)), expected);
    EXPECT_EQ(product(config, dense(x), single(x), dense(NAN)), expected);
    EXPECT_EQ(product(config, dense(x), dense(x), single(NAN)), expected);
  }
  const FuncConfig shrink = FuncConfig().set("scaleT", 0x1p-160);
  EXPECT_EQ(product(shrink, dense(0x1p-60F), dense(1), dense(0x1p100F)), Floats({0x1p-59F}));
  EXPECT_EQ(product(shrink, filled({1, 0}, 0), filled({0, 1}, 0), dense(0x1p100F)),
            Floats({0x1p-60F}));
  EXPECT_EQ(product(shrink, sparse(1, 1, SPARSE_CSR, {0, 1}, {0}, {}), dense(2), dense(1)),
            Floats({2}));

  const Array huge = placed<complex64>({1}, {{0, 0x1p100F}});
  const Array c = placed<complex64>({1, 1}, {0});
  call("MulOp", FuncConfig().set("scaleAB", complex128(0, 0x1p-200)).set("aConj", true),
       {huge.reshape({1, 1}), huge.reshape({1, 1})}, c);
  EXPECT_EQ(c.toVector<complex64>()[0], complex64(0, 1));
  const Array half = placed<float16>({1, 1}, {float16(3)});
  const Array zero = placed<float16>({1, 1}, {float16(0)});
  call("MulOp", FuncConfig().set("scaleAB", 1e50), {zero, zero}, half, ADD_TO);
  EXPECT_EQ(half.toVector<float16>()[0], 3.0F);
}

TEST_P(Mul, RefusesAnOutputThatStoresAPositionTwice) {
  const Floats old = {1, 2, 3};
  const SparseArray csr = sparse(2, 2, SPARSE_CSR, {0, 0, 3}, {0, 1, 0}, old);
  EXPECT_REFUSED(product({}, a(), b(), csr), "output C", "row 1, column 0 more than once");
  EXPECT_EQ(csr.values().toVector<float>(), old);
  EXPECT_REFUSED(product({}, a(), b(), sparse(2, 2, SPARSE_CSC, {0, 0, 3}, {0, 0, 1}, old)),
                 "row 0, column 1 more than once");
}

TEST_P(Mul, TakesVectorsAndBroadcastsBatches) {
  const Array x = placed<float>({3}, {1, 0, -1});
  EXPECT_EQ(product({}, a(), x, filled({2}, 0)), Floats({-2, -2}));
  EXPECT_EQ(product({}, x, b(), filled({2}, 0)), Floats({-4, -4}));
  EXPECT_EQ(product({}, x, x, filled(TensorShape::scalar(), 0)), Floats({2}));
  EXPECT_EQ(product({}, a().reshape({2, 1, 1, 3}), b().reshape({2, 3, 1}), filled({2, 2, 1, 1}, 0)),
            Floats({50, 68, 122, 167}));
}

TEST_P(Mul, SumsUnsortedAndRepeatedEntriesAndWritesEmptyRows) {
  // [[1, 0, 5], [0, 0, 0]], with its 5 given as 2 + 3.
  const SparseArray csr = sparse(2, 3, SPARSE_CSR, {0, 3, 3}, {2, 0, 2}, Floats{2, 1, 3});
  const SparseArray csc = sparse(2, 3, SPARSE_CSC, {0, 1, 1, 3}, {0, 0, 0}, Floats{1, 2, 3});
  for (const SparseArray& s : {csr, csc}) {
    EXPECT_EQ(product({}, s, b(), filled({2, 2}, NAN)), Floats({62, 68, 0, 0}));
    EXPECT_EQ(product({}, b(), s, filled({3, 3}, NAN)), Floats({7, 0, 35, 9, 0, 45, 11, 0, 55}));
    EXPECT_EQ(product(FuncConfig().set("bTrans", true), a(), s, filled({2, 2}, NAN)),
              Floats({16, 0, 34, 0}));
  }
  EXPECT_EQ(
      product({}, sparse(2, 3, SPARSE_CSR, {0, 2, 3}, {0, 2, 1}, {}), b(), filled({2, 2}, NAN)),
      Floats({18, 20, 9, 10}));
}

TEST_P(Mul, AMissingEntryDoesNotMeetANan) {
  const SparseArray first = sparse(1, 2, SPARSE_CSR, {0, 1}, {0}, Floats{2});
  EXPECT_EQ(product({}, first, placed<float>({2}, {3, NAN}), filled({1}, 0)), Floats({6}));
  EXPECT_EQ(product({}, first, placed<float>({2, 2}, {3, 4, NAN, NAN}), filled({1, 2}, 0)),
            Floats({6, 8}));
}

TEST_P(Mul, SamplesOnTheOutputsPattern) {
  EXPECT_EQ(
      product({}, a(), b(), sparse(2, 2, SPARSE_CSR, {0, 1, 3}, {1, 1, 0}, Floats{NAN, NAN, NAN})),
      Floats({64, 154, 139}));
  EXPECT_EQ(product({}, a(), b(), sparse(2, 2, SPARSE_CSC, {0, 1, 1}, {1}, Floats{1}), ADD_TO),
            Floats({140}));
}

TEST_P(Mul, AnEmptyProductStillScalesC) {
  const FuncConfig twice = FuncConfig().set("scaleT", 2);
  const SparseArray none = sparse(2, 3, SPARSE_CSR, {0, 0, 0}, {}, Floats{});
  EXPECT_EQ(product(twice, filled({1, 0}, 0), filled({0, 2}, 0), filled({1, 2}, 3)),
            Floats({6, 6}));
  EXPECT_EQ(product({}, filled({1, 0}, 0), filled({0, 2}, 0), filled({1, 2}, NAN)), Floats({0, 0}));
  EXPECT_EQ(product(twice, none, b(), filled({2, 2}, 3)), Floats({6, 6, 6, 6}));
}

TEST_P(Mul, SeesNewValuesAtOnceAndANewPatternWhenTold) {
  const SparseArray s = sparse(2, 2, SPARSE_CSC, {0, 1, 1}, {0}, Floats{2});
  const Array x = placed<float>({2}, {1, 10});
  EXPECT_EQ(product({}, s, x, filled({2}, 0)), Floats({2, 0}));
  s.values().copyFrom(filled({1}, 3));
  EXPECT_EQ(product({}, s, x, filled({2}, 0)), Floats({3, 0}));
  s.indices().copyFrom(Array::of<int>({1}, {1}));
  s.patternChanged();
  EXPECT_EQ(product({}, s, x, filled({2}, 0)), Floats({0, 3}));
}

TEST_P(Mul, UpdatesOneBlockOfAMatrixFromAnother) {
  const Array whole = placed<float>({2, 4}, {1, 2, 0, 0, 3, 4, 0, 0});
  const Array left = whole.slice(1, 0, 2);
  product({}, left, left, whole.slice(1, 2, 4));
  EXPECT_EQ(whole.toVector<float>(), Floats({1, 2, 7, 10, 3, 4, 15, 22}));
  EXPECT_REFUSED(product({}, left, left, whole.slice(1, 1, 3)), "output C", "overlaps input A");
}

TEST_P(Mul, RefusesAndLeavesCAlone) {
  const Array c = filled({2, 2}, 7);
  const std::string name = "MulOp-" + GetParam();
  EXPECT_REFUSED(product({}, a(), a(), c), name, "op(A) is 2 x 3 and op(B) is 2 x 3");
  EXPECT_REFUSED(product({}, b(), a(), c), name, "output C is float32 (2, 2)", "(3, 3)");
  EXPECT_REFUSED(product({}, filled({2, 2, 3}, 0), filled({3, 3, 2}, 0), c), "do not broadcast");
  EXPECT_REFUSED(product({}, filled(TensorShape::scalar(), 0), b(), c), "input A",
                 "vector or a matrix");
  EXPECT_REFUSED(product({}, a(), Array(VALUE_TYPE_DOUBLE, {3, 2}, place()), c),
                 "B is float64 (3, 2)");
  EXPECT_REFUSED(product({}, Array(VALUE_TYPE_INT32, {2, 3}, place()), b(), c), "input A is int32");
  EXPECT_REFUSED(product(FuncConfig().set("scaleT", complex64(1, 2)), a(), b(), c),
                 "scaleT is 1+2i");
  const Array indices = placed<int>({1}, {0});
  EXPECT_REFUSED(
      product({}, a(), b(),
              SparseArray(VALUE_TYPE_FLOAT, 2, 2, SPARSE_CSR, placed<int>({3}, {0, 1, 1}), indices,
                          Array::view(indices.data(), VALUE_TYPE_FLOAT, {1}))),
      "its own pattern");
  const SparseArray bad = sparse(2, 3, SPARSE_CSR, {0, 1, 2}, {0, 3}, Floats{1, 1});
  EXPECT_REFUSED(product({}, bad, b(), c), name, "input A", "row 1", "column index 3", "3 columns");
  EXPECT_REFUSED(
      product({}, b(), sparse(2, 3, SPARSE_CSC, {0, 1, 1, 1}, {-1}, {}), filled({3, 3}, 0)),
      "input B", "row index -1");
  EXPECT_REFUSED(product({}, bad, bad, c), "at most one");
  EXPECT_REFUSED(product({}, a(), b(), sparse(2, 2, SPARSE_CSR, {0, 0, 0}, {}, {})),
                 "needs values");
  EXPECT_EQ(c.toVector<float>(), Floats({7, 7, 7, 7}));
}

TEST(MulOp, CountsOperationsFromShapesAlone) {
  const auto ops = [](const BufferArg& a) {
    BufferArgs inputs;
    BufferArgs outputs;
    inputs.addArg(a);
    inputs.addArg(BufferArg(a.valueType(), {3, 5}));
    outputs.addArg(BufferArg(a.valueType(), {2, 5}));
    return makeFunction("MulOp-GPU")->ops(inputs, outputs);
  };
  EXPECT_EQ(ops(BufferArg(VALUE_TYPE_FLOAT, {2, 3})), 60U);
  EXPECT_EQ(ops(SparseMatrixArg(VALUE_TYPE_COMPLEX64, {2, 3}, 4, SPARSE_CSR, FLOAT_VALUE)), 160U);
  EXPECT_REFUSED(ops(BufferArg(VALUE_TYPE_FLOAT, {2, 4})), "inner extents");
}

// Standard CBLAS, and so MKL, has no such operation.
TEST(MulOp, NeverAsksTheBlasToConjugateWithoutTransposing) {
  Random random(testSeed());
  MulOp op;
  op.configure(FuncConfig().set("aConj", true).set("bConj", true));
  GemmLibrary library = openBlasLibrary();
  library.gemm = [](const MulProblem& /*problem*/, const GemmLayouts& layouts, Workspace&) {
    EXPECT_TRUE(layouts[kSlotA].trans && layouts[kSlotB].trans);
  };
  const auto square = [&] { return random.array(VALUE_TYPE_COMPLEX64, {3, 3}); };
  const BufferArgs inputs = argsOf({square(), square()});
  const BufferArgs outputs = argsOf({square()});
  Workspace workspace(DEVICE_TYPE_CPU);
  multiplyDense(op.validate(inputs, outputs), library, workspace);
}

TEST(MulOp, SplitsExtentsThatPassTheLibrarysLimit) {
  Random random(testSeed());
  const Array c = random.array(VALUE_TYPE_DOUBLE, {2, 11, 13});
  const Array expected = c.to(Place::cpu());
  const BufferArgs inputs = argsOf(
      {random.array(VALUE_TYPE_DOUBLE, {2, 11, 9}), random.array(VALUE_TYPE_DOUBLE, {9, 13})});
  const FuncConfig config = FuncConfig().set("scaleT", 3);
  makeFunction("MulOp-REF", config)->calc(inputs, argsOf({expected}));

  MulOp op;
  op.configure(config);
  GemmLibrary library = openBlasLibrary();
  library.limit = 4;
  library.gemm = [](const MulProblem& piece, const GemmLayouts& layouts, Workspace& workspace) {
    EXPECT_LE(std::max({piece.m(), piece.n(), piece.k()}), 4U);
    for (const GemmLayout& layout : layouts) EXPECT_LE(layout.leading, 4);
    openBlasLibrary().gemm(piece, layouts, workspace);
  };
  Workspace workspace(DEVICE_TYPE_CPU);
  multiplyDense(op.validate(inputs, argsOf({c})), library, workspace);
  TensorCheckErr(expected, c);
}

}  // namespace
}  // namespace paddle
