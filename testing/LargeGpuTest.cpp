// Every family on a GPU past 2^31 elements, and other sizes that are too large for the sweep.
#include "paddle/testing/Support.h"

namespace paddle {
namespace {

constexpr size_t kRows = 61;
constexpr ValueType kFloat = VALUE_TYPE_FLOAT;

class PastTwoBillion : public ::testing::Test {
 protected:
  void SetUp() override {
    PADDLE_NEEDS_GPU();
    PADDLE_NEEDS_GPU_GIB(50);
  }

  Array rows(ValueType type, std::vector<size_t> dims, double low = -1, double high = 1) {
    dims.insert(dims.begin(), kRows);
    return random_.array(type, TensorShape(dims), low, high);
  }

  // Repeats each argument that has kRows rows until the largest passes 2^31 elements. Every repeat
  // of an output must then be what the CPU makes of one.
  static void expectRepeats(const std::string& type, const FuncConfig& config,
                            const std::vector<AnyArray>& inputs,
                            const std::vector<AnyArray>& outputs) {
    SCOPED_TRACE(type + " " + config.toString());
    size_t largest = 0;
    const auto repeats = [](const AnyArray& array) {
      return std::holds_alternative<Array>(array) && valuesOf(array).shape()[0] == kRows;
    };
    for (const auto* list : {&inputs, &outputs}) {
      for (const AnyArray& array : *list)
        largest = std::max(largest, repeats(array) ? valuesOf(array).size() : 0);
    }
    const size_t count = (size_t{1} << 31) / largest + 3;
    const auto grown = [&](const std::vector<AnyArray>& list) {
      std::vector<AnyArray> all;
      for (const AnyArray& array : list) {
        all.push_back(copyTo(array, Place::gpu()));
        if (!repeats(array)) continue;
        const Array one = valuesOf(all.back());
        const Array many(one.valueType(), {count, one.size()}, Place::gpu());
        many.copyFrom(Array::view(one.data(), one.valueType(), many.shape(), {0, 1}));
        TensorShape shape = one.shape();
        shape.setDim(0, count * kRows);
        all.back() = many.reshape(shape);
      }
      return all;
    };
    const BufferArgs results = argsOf(grown(outputs));
    makeFunction(type + "-GPU", config)->calc(argsOf(grown(inputs)), results);
    makeFunction(type + "-CPU", config)->calc(argsOf(inputs), argsOf(outputs));
    for (size_t i = 0; i < outputs.size(); ++i) {
      for (const size_t repeat : {size_t{0}, count / 2, count - 3, count - 1})
        TensorCheckErr(valuesOf(outputs[i]),
                       results[i].array().slice(0, repeat * kRows, (repeat + 1) * kRows));
    }
  }

  Random random_{testSeed()};
};

TEST_F(PastTwoBillion, Products) {
  expectRepeats("MulOp", {}, {rows(kFloat, {5}), random_.array(kFloat, {5, 4000})},
                {rows(kFloat, {4000})});
  expectRepeats("MulOp", {}, {rows(kFloat, {4000}), random_.array(kFloat, {4000, 3})},
                {rows(kFloat, {3})});
  const SparseArray sparse(kFloat, 40, 4000, 9000, FLOAT_VALUE, SPARSE_CSR);
  random_.fill(sparse);
  expectRepeats("MulOp", {}, {rows(kFloat, {40}), sparse}, {rows(kFloat, {4000})});
  constexpr ValueType kByte = VALUE_TYPE_BYTE;
  expectRepeats("QuantizedMulOp", FuncConfig().set("cScale", 2000),
                {rows(kByte, {20}, 0, 256), random_.array(kByte, {20, 4001}, 0, 256)},
                {rows(kByte, {4001})});
}

TEST_F(PastTwoBillion, Contractions) {
  const auto expr = [](const char* text) { return FuncConfig().set("expr", text); };
  const Array basis = random_.array(kFloat, {5, 5});
  expectRepeats("Contract", expr("ai,bj,eij->eab"), {basis, basis, rows(kFloat, {5, 5})},
                {rows(kFloat, {5, 5})});
  expectRepeats("Contract", expr("ij->i"), {rows(kFloat, {3000})}, {rows(kFloat, {})});
  expectRepeats("Contract", expr("aibj,cij->abc"),
                {rows(kFloat, {20, 40, 20}), random_.array(kFloat, {24, 20, 20})},
                {rows(kFloat, {40, 24})});
  expectRepeats("FlatIndexedScatter", {},
                {random_.array(kFloat, {9}), rows(VALUE_TYPE_INT32, {}, 0, 9)}, {rows(kFloat, {})});
}

TEST_F(PastTwoBillion, SmallMatrices) {
  const auto matrices = [&](size_t m, size_t n) {
    Array a = rows(kFloat, {m, n});
    random_.fill(Array::view(a.data<float>(), {kRows, n},
                             {static_cast<int64_t>(m * n), static_cast<int64_t>(n + 1)}),
                 20, 21);
    return a;
  };
  expectRepeats("BatchMatrixInvDet", {}, {matrices(3, 3)},
                {rows(kFloat, {3, 3}), rows(kFloat, {})});
  for (const size_t m : {32, 400, 600})
    expectRepeats("QR", {}, {matrices(m, m / 8)},
                  {rows(kFloat, {m, m / 8}), rows(kFloat, {m / 8, m / 8}), rows(kFloat, {})});
}

TEST_F(PastTwoBillion, States) {
  constexpr ValueType kComplex = VALUE_TYPE_COMPLEX64;
  const auto states = [&] { return rows(kComplex, {1 << 15}, -0.01, 0.01); };
  expectRepeats("ApplyGate", FuncConfig().set("targets", {14, 0, 5}),
                {random_.array(kComplex, {8, 8})}, {states()});
  expectRepeats("ApplyCircuit", FuncConfig().set("qasm", "qreg q[15]; U(1,2,3) q; CX q[0], q[14];"),
                {}, {states()});
  expectRepeats("Collapse", FuncConfig().set("qubits", 14).set("result", 1), {}, {states()});
  expectRepeats("Probabilities", FuncConfig().set("qubits", {1, 14}), {states()},
                {rows(VALUE_TYPE_DOUBLE, {4})});
  expectRepeats("Expectation", FuncConfig().set("observables", "1,X14 Z0"), {states()},
                {rows(VALUE_TYPE_DOUBLE, {2})});
}

// The partial sums of these long rows pass 2^26, so the columns are taken in two slabs.
TEST(LargeSparseProduct, TakesItsColumnsInSlabs) {
  PADDLE_NEEDS_GPU();
  Random random(testSeed());
  const SparseArray a(kFloat, 4096, 700, size_t{4096} * 600, FLOAT_VALUE, SPARSE_CSR);
  random.fill(a);
  const Array b = random.array(kFloat, {700, 4001});
  const Array expected(kFloat, {4096, 4001});
  const Array actual = random.array(kFloat, expected.shape()).to(Place::gpu());
  makeFunction("MulOp-CPU")->calc(argsOf({a, b}), argsOf({expected}));
  makeFunction("MulOp-GPU")
      ->calc(argsOf({copyTo(a, Place::gpu()), b.to(Place::gpu())}), argsOf({actual}));
  TensorCheckErr(expected, actual);
}

}  // namespace
}  // namespace paddle
