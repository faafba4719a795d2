// Sums of equal terms, whose roundings do not cancel, along every path that takes long sums.
#include "paddle/testing/Support.h"

namespace paddle {
namespace {

constexpr size_t kLong = (size_t{1} << 20) + 77;
constexpr std::array<ValueType, 2> kSingle = {VALUE_TYPE_FLOAT, VALUE_TYPE_COMPLEX64};

class LongSums : public BackendTest {
 protected:
  static Array filled(ValueType type, const TensorShape& shape, double value) {
    const Array one = Array::of<double>({1}, {value}).convert(type);
    return Array::view(one.data(), type, shape, Strides(shape.ndims())).to(place());
  }

  // Each line has all its entries.
  static SparseArray full(ValueType type, size_t height, size_t width, SparseFormat format) {
    const size_t length = format == SPARSE_CSR ? width : height;
    std::vector<int> offsets(height * width / length + 1);
    std::vector<int> indices(height * width);
    for (size_t i = 0; i < offsets.size(); ++i) offsets[i] = static_cast<int>(i * length);
    for (size_t i = 0; i < indices.size(); ++i) indices[i] = static_cast<int>(i % length);
    return {type,
            height,
            width,
            format,
            placed({offsets.size()}, offsets),
            placed({indices.size()}, indices),
            filled(type, {indices.size()}, 1)};
  }

  static void expectAll(const AnyArray& array, double expected, double tolerance = 1e-4) {
    double worst = 0;
    for (const complex128 value :
         valuesOf(array).convert(VALUE_TYPE_COMPLEX128).toVector<complex128>())
      worst =
          std::isnan(value.real()) ? INFINITY : std::max(worst, std::abs(value / expected - 1.0));
    EXPECT_LT(worst, tolerance) << valuesOf(array).toString();
  }

  static void expectProduct(const FuncConfig& config, const AnyArray& a, const AnyArray& b,
                            const AnyArray& c, size_t terms) {
    call("MulOp", config, {a, b}, c);
    expectAll(c, 0.1 * static_cast<double>(terms));
  }
};
INSTANTIATE_FOR(LongSums, "CPU", "GPU");

TEST_P(LongSums, OfDenseProducts) {
  for (const ValueType type : kSingle) {
    for (const auto& [m, n] : {std::pair<size_t, size_t>(1, 1), {1, 2}, {3, 1}, {3, 2}}) {
      const Array a = filled(type, {m, kLong}, 0.1);
      const Array b = filled(type, {kLong, n}, 1);
      const Array c = filled(type, {m, n}, NAN);
      expectProduct({}, a, b, c, kLong);
      expectProduct(FuncConfig().set("aTrans", true).set("bTrans", true), a.reshape({kLong, m}),
                    b.reshape({n, kLong}), c, kLong);
    }
  }
}

TEST_P(LongSums, OfABatchOfMoreProductsThanFitTheScratchMemory) {
  constexpr size_t kTerms = 4200;
  constexpr size_t kRows = 1025;
  const Array a = filled(VALUE_TYPE_FLOAT, {kRows, kTerms}, 0.1);
  const Array b = filled(VALUE_TYPE_FLOAT, {2, kTerms, kRows}, 1);
  const Array c = filled(VALUE_TYPE_FLOAT, {2, kRows, kRows}, 5);
  call("MulOp", FuncConfig().set("scaleAB", 2).set("scaleT", 3), {a, b}, c);
  expectAll(c, 0.2 * kTerms + 15);
}

TEST_P(LongSums, InFloat16AreRoundedOnce) {
  const Array c = filled(VALUE_TYPE_FLOAT16, {2, 2}, 1000);
  call("MulOp", FuncConfig().set("scaleAB", 0.01),
       {filled(VALUE_TYPE_FLOAT16, {2, kLong}, 0.1), filled(VALUE_TYPE_FLOAT16, {kLong, 2}, 1.1)},
       c, ADD_TO);
  expectAll(c, 1000 + 0.01 * kLong * float16(0.1) * float16(1.1), 0x1p-11);
}

TEST_P(LongSums, InBfloat16AreRoundedOnce) {
  for (const size_t terms : {size_t{5000}, kLong}) {
    const Array c = filled(VALUE_TYPE_BFLOAT16, {2, 2}, 512);
    // These products are far beyond the range of float16.
    call("MulOp", FuncConfig().set("scaleAB", 0x1p-40),
         {filled(VALUE_TYPE_BFLOAT16, {2, terms}, 1e5),
          filled(VALUE_TYPE_BFLOAT16, {terms, 2}, 3e6)},
         c, ADD_TO);
    expectAll(c, 512 + 0x1p-40 * static_cast<double>(terms) * bfloat16(1e5) * bfloat16(3e6),
              0x1p-8);
  }
}

TEST_P(LongSums, OfSparseProducts) {
  for (const ValueType type : kSingle) {
    const SparseArray row = full(type, 1, kLong, SPARSE_CSR);
    const SparseArray column = full(type, kLong, 1, SPARSE_CSR);
    for (const size_t n : {1, 4}) {
      const Array b = filled(type, {kLong, n}, 0.1);
      expectProduct({}, row, b, filled(type, {1, n}, NAN), kLong);
      expectProduct({}, b.transposed(), column, filled(type, {n, 1}, NAN), kLong);
    }
    expectProduct(FuncConfig().set("bTrans", true), filled(type, {2, kLong}, 0.1),
                  filled(type, {2, kLong}, 1), full(type, 2, 2, SPARSE_CSC), kLong);
  }
}

TEST_P(LongSums, OfContractions) {
  for (const ValueType type : kSingle) {
    // Neighbouring rows and terms share their elements, so that the factors take little memory.
    const Array tenths = filled(type, {8 * kLong + 16}, 0.1);
    const Array ones = filled(type, {8 * kLong + 16}, 1);
    for (const auto& [m, n, k] :
         {std::array<size_t, 3>{1, 1, 8 * kLong}, {3, 2, kLong}, {16, 4, kLong}}) {
      const Array c = filled(type, {m, n}, NAN);
      call("Contract", FuncConfig().set("expr", "ik,jk->ij"),
           {Array::view(tenths.data(), type, {m, k}, {1, 1}),
            Array::view(ones.data(), type, {n, k}, {1, 1})},
           c);
      expectAll(c, 0.1 * static_cast<double>(k));
    }
  }
}

TEST_P(LongSums, OfTallQr) {
  for (const ValueType type : kSingle) {
    constexpr size_t kRows = size_t{1} << 19;
    // The second column is the first in its upper half, and 0 below.
    const Array a = filled(type, {kRows, 2}, 0.1);
    a.slice(0, kRows / 2, kRows).slice(1, 1, 2).copyFrom(filled(type, {kRows / 2, 1}, 0));
    const Array q = filled(type, a.shape(), NAN);
    const Array r = filled(type, {2, 2}, NAN);
    const Array logdet = filled(VALUE_TYPE_FLOAT, TensorShape::scalar(), NAN);
    const auto run = [](const std::string& name, const std::vector<AnyArray>& inputs,
                        const std::vector<AnyArray>& outputs) {
      makeFunction(name + "-" + GetParam())->calc(argsOf(inputs), argsOf(outputs));
    };
    const double root = std::sqrt(kRows);
    run("QR", {a}, {q, r, logdet});
    expectAll(q.slice(0, 0, kRows / 2), 1 / root, 1e-3);
    expectAll(r.slice(0, 0, 1).slice(1, 0, 1), 0.1 * root);
    expectAll(r.slice(1, 1, 2), 0.05 * root);
    expectAll(logdet, std::log(0.005 * kRows));

    const Array tau = filled(type, {2}, NAN);
    run("Geqrf", {a}, {a, tau});
    expectAll(a.slice(0, 0, 2).slice(1, 1, 2), -0.05 * root);
    run("Ungqr", {a, tau}, {q});
    expectAll(q.slice(0, 2, kRows / 2), -1 / root);
  }
}

}  // namespace
}  // namespace paddle
