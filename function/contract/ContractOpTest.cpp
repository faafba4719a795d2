#include "paddle/function/contract/ContractOp.h"

#include <fmt/ranges.h>

#include <numeric>

#include "paddle/function/contract/Binding.h"
#include "paddle/testing/ContractCases.h"
#include "paddle/testing/Support.h"

namespace paddle {
namespace {

using Doubles = std::vector<double>;

FuncConfig expr(const std::string& text) { return FuncConfig().set("expr", text); }

class Contract : public BackendTest {
 protected:
  // Element p of input t, as the case files define it.
  static Array caseInput(const TensorShape& shape, uint64_t t) {
    constexpr std::array<double, 6> kValues = {-2, -1, 1, 2, 3, 4};
    Doubles values(shape.getElements());
    for (uint64_t i = 0; i < values.size(); ++i) {
      const uint64_t p = i % 65521;
      values[i] = kValues[((p + 1) * (p + 7 * t + 3) * 7919 + 101 * t) % 65521 % 6];
    }
    return placed(shape, values);
  }

  static Array result(const std::string& text, const std::vector<AnyArray>& inputs) {
    const OutputSpec spec = ContractOp::schema().outputSpecs(expr(text), argsOf(inputs)).at(0);
    Array output = placed(spec.shape, Doubles(spec.shape.getElements(), NAN));
    call("Contract", expr(text), inputs, output);
    return output;
  }

  static double checksum(const Array& array) {
    double sum = 0;
    size_t p = 0;
    for (const double value : array.toVector<double>())
      sum += value * static_cast<double>(1 + p++ % 251);
    return sum;
  }

  static Array zeros(const TensorShape& shape) {
    return placed(shape, Doubles(shape.getElements()));
  }

  // The reference would visit this many points.
  static bool isTooLarge(const std::string& text, const std::vector<AnyArray>& inputs,
                         const TensorShape& output) {
    const contract::Step step = contract::bind(contract::parseNotation(text), argsOf(inputs),
                                               argsOf({Array(VALUE_TYPE_DOUBLE, output)}))
                                    .steps[0];
    return GetParam() == "REF" && step.volume(step.inputMask()) > 3e7;
  }
};
INSTANTIATE_FOR(Contract, "REF", "CPU", "GPU");

TEST_P(Contract, TheEinsumCases) {
  for (const nlohmann::json& item : casesIn("einsum")) {
    SCOPED_TRACE(item.at("name"));
    std::vector<AnyArray> inputs;
    for (const std::vector<size_t> dims : item.at("shapes"))
      inputs.emplace_back(caseInput(TensorShape(dims), inputs.size()));
    const nlohmann::json& expected = item.at("expected");
    if (expected == "error") {
      EXPECT_THROW(result(item.at("expr"), inputs), Exception);
      continue;
    }
    const TensorShape shape(expected.at("shape").get<std::vector<size_t>>());
    if (isTooLarge(item.at("expr"), inputs, shape)) continue;
    const Array output = result(item.at("expr"), inputs);
    EXPECT_EQ(output.shape(), shape);
    EXPECT_EQ(checksum(output), expected.at("checksum"));
    if (expected.contains("values")) {
      EXPECT_EQ(output.toVector<double>(), expected.at("values"));
    }
  }
}

TEST_P(Contract, TheBenchmarksChecks) {
  for (const nlohmann::json& item : casesIn("contractions")) {
    SCOPED_TRACE(item.at("name"));
    const ContractOperands operands(item, item.at("check").at("extents"), caseInput);
    if (isTooLarge(item.at("expr"), operands.inputs, operands.outputShape)) continue;
    EXPECT_EQ(checksum(result(item.at("expr"), operands.inputs)), item.at("check").at("checksum"));
  }
}

TEST_P(Contract, AcrotensorStatements) {
  const Array a = placed<double>({2, 2}, {1, 2, 3, 4});
  const Array b = placed<double>({2}, {10, 100});
  const Array out = placed<double>({2, 2}, {1, 1, 1, 1});
  call("Contract", expr("Out_i_j -= A_j_k1 B_k1"), {a, b}, out);
  EXPECT_EQ(out.toVector<double>(), Doubles({-209, -429, -209, -429}));
  call("Contract", expr("A_i_i=B_iB_j_j"), {b, a}, out);
  EXPECT_EQ(out.toVector<double>(), Doubles({50, 0, 0, 500}));
  call("Contract", expr("A_i_i += B_i"), {b}, out);
  EXPECT_EQ(out.toVector<double>(), Doubles({60, 0, 0, 600}));
}

TEST_P(Contract, StatementsTakeInputsByTermOrByName) {
  const Array a = placed<double>({2, 2}, {1, 2, 3, 4});
  const Array b = placed<double>({2}, {1, 10});
  const auto function =
      makeFunction("Contract-" + GetParam(), expr("T_i = A_i_j B_j; Y_i = A_i_j T_j; Y_i += B_i"));
  for (const std::vector<AnyArray>& inputs : {std::vector<AnyArray>{a, b, a, b}, {a, b}}) {
    const Array t = zeros({2});
    const Array y = zeros({2});
    function->calc(argsOf(inputs), argsOf({t, y}));
    EXPECT_EQ(t.toVector<double>(), Doubles({21, 43}));
    EXPECT_EQ(y.toVector<double>(), Doubles({108, 245}));
  }
}

TEST_P(Contract, TheRightSideSeesOldValues) {
  const Array a = placed<double>({2, 2}, {1, 2, 3, 4});
  call("Contract", expr("ij,jk->ik"), {a, a}, a);
  EXPECT_EQ(a.toVector<double>(), Doubles({7, 10, 15, 22}));

  // One function meets the same shapes apart, in place, and shifted.
  constexpr size_t kCount = 5000;
  const auto function = makeFunction("Contract-" + GetParam(), expr("ej,ij->ei"));
  const Array swap = placed<double>({2, 2}, {0, 1, 1, 0});
  for (const size_t shift : {kCount, size_t{0}, size_t{1}}) {
    const Array all = caseInput({2 * kCount, 2}, 0);
    const Array expected = all.slice(0, 0, kCount).slice(1, 0, 2, -1).to(Place::cpu());
    function->calc(argsOf({all.slice(0, 0, kCount), swap}),
                   argsOf({all.slice(0, shift, shift + kCount)}));
    TensorCheckEqual(expected, all.slice(0, shift, shift + kCount));
  }
}

TEST_P(Contract, ReadsZeroStrides) {
  const Array row = placed<double>({2}, {1, 2});
  const Array rows = Array::view(row.data<double>(), {70000, 2}, {0, 1});
  EXPECT_EQ(result("ni,nj->ij", {rows, rows}).toVector<double>(), Doubles({7e4, 14e4, 14e4, 28e4}));
  EXPECT_EQ(result("ni,ni,j->nj", {rows, rows, row}).slice(0, 69999, 70000).toVector<double>(),
            Doubles({5, 10}));
}

TEST_P(Contract, TakesAnyCharacterOutsideAsciiAsAnIndex) {
  const Array a = placed<double>({2, 2}, {0, 1, 2, 3});
  EXPECT_EQ(result("Àb,bÁ->ÀÁ", {a, a}).toVector<double>(), Doubles({2, 3, 6, 11}));
  EXPECT_EQ(result("𝛼×, ×中", {a, a}).toVector<double>(), Doubles({2, 6, 3, 11}));
  EXPECT_REFUSED(result("αβ,β1", {a, a}), "character 5", "\n  αβ,β1\n      ^");
  EXPECT_REFUSED(result("αβ->γ", {a}), "the output's index γ");
  EXPECT_REFUSED(result("i\xC3", {a}), "character 2", "i?");
}

TEST_P(Contract, TakesMoreIndicesThanAsciiHasLetters) {
  std::string text;
  for (int i = 0; i < 60; ++i) text += {'\xC3', static_cast<char>(0x80 + i)};
  std::vector<size_t> dims(60, 1);
  dims.front() = dims.back() = 2;
  const Array a = placed<double>(TensorShape(dims), {0, 1, 2, 3});
  EXPECT_EQ(result(text + "->û", {a}).toVector<double>(), Doubles({2, 4}));
}

TEST_P(Contract, NamesTheFault) {
  const Array m = zeros({3, 4});
  const Array v = zeros({5});
  EXPECT_REFUSED(call("Contract", expr("ij, j1->i"), {m, v}, v), "character 6",
                 "\n  ij, j1->i\n       ^");
  EXPECT_REFUSED(call("Contract", expr("A_i = 2 B_i"), {v}, v), "character 7", "capital letter");
  EXPECT_REFUSED(call("Contract", expr("ij,j->i"), {m, v}, zeros({3})),
                 "index j is 4 in input 0 of shape (3, 4), but 5 in input 1 of shape (5)");
  EXPECT_REFUSED(call("Contract", expr("Y_i = M_i_j"), {m}, v), "index i is 3 in input 0 (M)",
                 "5 in output 0 (Y)");
  EXPECT_REFUSED(call("Contract", expr("Y_i = A_i B_i"), {v, zeros({1})}, v), "index i is 5",
                 "but 1");
  EXPECT_REFUSED(call("Contract", expr("i->i"), {placed<float>({1}, {1})}, zeros({1})), "one type");
  EXPECT_REFUSED(call("Contract", expr("A_i = B_i; C_i = A_i"), {v}, v), "assigns 2 tensors");
  EXPECT_REFUSED(call("Contract", expr("i->i").set("scratch", 1), {v}, v),
                 "scratch names output 1");
  EXPECT_REFUSED(call("Contract", expr(std::string(32, ',')), {v}, v), "limit is 32 operands");
}

class FastContract : public Contract {};
INSTANTIATE_FOR(FastContract, "CPU", "GPU");

TEST_P(FastContract, TakesARingOf32Operands) {
  const std::string letters = "abcdefghijklmnopqrstuvwxyzABCDEFa";
  std::vector<std::string> terms;
  terms.reserve(32);
  for (size_t i = 0; i < 32; ++i) terms.push_back(letters.substr(i * 7 % 32, 2));
  // The trace of Fibonacci's matrix to the 32nd power is the 32nd Lucas number.
  const std::vector<AnyArray> inputs(32, placed<double>({2, 2}, {1, 1, 1, 0}));
  EXPECT_EQ(result(fmt::to_string(fmt::join(terms, ",")), inputs).toVector<double>(),
            Doubles({4870847}));
}

TEST_P(FastContract, CopiesOperandsForALargeProduct) {
  const Array a = caseInput({24, 23, 22, 25}, 0);
  const Array b = caseInput({22, 21, 24, 26}, 1);
  const Array expected(VALUE_TYPE_DOUBLE, {size_t{23} * 25, size_t{21} * 26});
  makeFunction("MulOp-CPU")
      ->calc(
          argsOf(
              {a.permute({1, 3, 0, 2}).to(Place::cpu()).reshape({size_t{23} * 25, size_t{24} * 22}),
               b.permute({2, 0, 1, 3})
                   .to(Place::cpu())
                   .reshape({size_t{24} * 22, size_t{21} * 26})}),
          argsOf({expected}));
  TensorCheckEqual(expected.reshape({23, 25, 21, 26}).permute({2, 0, 3, 1}),
                   result("fbea,ecfd->cbda", {a, b}));
}

TEST_P(FastContract, SumsMoreThan2To31Terms) {
  // Every row starts one element after the last, so the matrix takes little memory.
  constexpr size_t kSide = 46400;
  const Array ones = placed({2 * kSide}, Doubles(2 * kSide, 1));
  EXPECT_EQ(result("ij->", {Array::view(ones.data<double>(), {kSide, kSide}, {1, 1})})
                .toVector<double>()[0],
            kSide * kSide);
}

TEST_P(FastContract, LeavesScratchUnwrittenWhereItFuses) {
  const Array t = zeros({100, 2});
  const Array y = zeros({100});
  const Array x = caseInput({100, 2}, 0);
  makeFunction("Contract-" + GetParam(), expr("T_e_i = X_e_i X_e_i; Y_e = T_e_i").set("scratch", 0))
      ->calc(argsOf({x}), argsOf({t, y}));
  TensorCheckEqual(result("ei,ei->e", {x, x}), y);
  TensorCheckEqual(zeros({100, 2}), t);
}

TEST(ContractOnCpu, TransposesAcrossSeveralTilesWithRaggedEdges) {
  Doubles values(size_t{131} * 3 * 298);
  std::iota(values.begin(), values.end(), 1);
  for (const ValueType type :
       {VALUE_TYPE_FLOAT, VALUE_TYPE_DOUBLE, VALUE_TYPE_COMPLEX64, VALUE_TYPE_COMPLEX128}) {
    const Array all = Array::of({131, 3, 298}, values).convert(type);
    for (const Array& a : {all.slice(2, 0, 149), all.slice(2, 0, 298, -2)}) {
      const Array out = Array(type, {149, 3, 262}).slice(2, 0, 262, -2);
      makeFunction("Contract-CPU", expr("ijk->kji"))->calc(argsOf({a}), argsOf({out}));
      TensorCheckEqual(a.permute({2, 1, 0}), out);
      makeFunction("Contract-CPU", expr("Out_k_j_i -= A_i_j_k"))->calc(argsOf({a}), argsOf({out}));
      TensorCheckEqual(Array::of(out.shape(), Doubles(out.size())).convert(type), out);
    }
  }
}

TEST(ContractOrder, IsAsGoodAsSumFactorisation) {
  for (const nlohmann::json& item : casesIn("contractions")) {
    const ContractOperands operands(item, item.at("extents"), [](const TensorShape& shape, size_t) {
      return Array::view(nullptr, VALUE_TYPE_DOUBLE, shape);
    });
    const BufferArgs outputs =
        argsOf({Array::view(nullptr, VALUE_TYPE_DOUBLE, operands.outputShape)});
    // The file counts a lone multiplication as 1, and `ops` as 2.
    EXPECT_LE(
        makeFunction("Contract-CPU", expr(item.at("expr")))->ops(argsOf(operands.inputs), outputs),
        1.05 * item.at("flops").get<double>())
        << item.at("name");
  }
}

TEST(ContractSource, HasNeitherUsersNamesNorTheBatchExtent) {
  const auto sourceFor = [](const std::string& text, const std::vector<TensorShape>& shapes) {
    std::vector<AnyArray> arrays;
    arrays.reserve(shapes.size());
    for (const TensorShape& shape : shapes) arrays.emplace_back(Array(VALUE_TYPE_DOUBLE, shape));
    return contractSource(expr(text), argsOf({arrays.begin() + 1, arrays.end()}),
                          argsOf({arrays[0]}));
  };
  const auto sources = [&](size_t e) {
    return sourceFor("Own_zebra_a_b = Basis_a_i Basis_b_j Own2_zebra_i_j",
                     {{e, 4, 4}, {4, 3}, {4, 3}, {e, 3, 3}}) +
           sourceFor("mej,eij->mei", {{3, e, 4}, {3, e, 5}, {e, 4, 5}}) +
           sourceFor("ije,jke->ike", {{3, 3, e}, {3, 3, e}, {3, 3, e}}) +
           sourceFor("eij,e->ij", {{20, 20}, {e, 20, 20}, {e}}) +
           sourceFor("ei,ej->ij", {{20, 20}, {e, 20}, {e, 20}}) +
           sourceFor("ej,ij->ei", {{e, 40}, {e, 40}, {40, 40}});
  };
  const std::string source = sources(500);
  EXPECT_EQ(source, sources(77777));
  EXPECT_EQ(source.find("zebra"), std::string::npos);
  EXPECT_EQ(source.find("Basis"), std::string::npos);
}

}  // namespace
}  // namespace paddle
