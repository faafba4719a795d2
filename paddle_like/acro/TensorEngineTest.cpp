#include "AcroTensor.hpp"
#include "paddle/testing/Support.h"

namespace acro {
namespace {

using paddle::Array;
using paddle::refuses;
using Doubles = std::vector<double>;

constexpr int kE = 21;
constexpr int kP = 3;
constexpr int kQ = 4;

Array arrayOf(Tensor& tensor) {
  tensor.MoveFromGPU();
  std::vector<size_t> dims(tensor.GetRank());
  for (int dim = 0; dim < tensor.GetRank(); ++dim) dims[dim] = tensor.GetDim(dim);
  return Array::view(tensor.GetData(), paddle::TensorShape(dims));
}

Tensor tensorOf(const Tensor::Ints& dims, const Doubles& values) {
  Tensor tensor(dims);
  std::copy(values.begin(), values.end(), tensor.GetData());
  return tensor;
}

Doubles valuesOf(Tensor& tensor) { return arrayOf(tensor).toVector<double>(); }

class AcroEngine : public paddle::BackendTest {
 protected:
  void SetUp() override {
    BackendTest::SetUp();
    if (!IsSkipped() && GetParam() == "GPU") engine_.SetExecutorType("Cuda");
  }

  Tensor randomTensor(const Tensor::Ints& dims) {
    Tensor tensor(dims);
    random_.fill(arrayOf(tensor));
    return tensor;
  }

  static void expectReference(const std::string& expr, const TensorEngine::Tensors& inputs,
                              Tensor& actual) {
    paddle::BufferArgs args;
    for (Tensor* input : inputs) args.addArg(arrayOf(*input));
    const Array expected(paddle::VALUE_TYPE_DOUBLE, arrayOf(actual).shape());
    paddle::makeFunction("Contract-REF", paddle::FuncConfig().set("expr", expr))
        ->calc(args, paddle::argsOf({expected}));
    paddle::TensorCheckErr(expected, arrayOf(actual));
  }

  TensorEngine engine_;

 private:
  paddle::Random random_{paddle::testSeed()};
};
INSTANTIATE_FOR(AcroEngine, "CPU", "GPU");

TEST_P(AcroEngine, TheMassSequence) {
  Tensor v = randomTensor({kQ, kP});
  Tensor w = randomTensor({kE, kQ, kQ, kQ});
  Tensor x = randomTensor({kE, kP, kP, kP});
  enum Mode { kOneByOne, kFused, kFusedWithScratch };
  for (const Mode mode : {kOneByOne, kFused, kFusedWithScratch}) {
    Tensor y = randomTensor({kE, kP, kP, kP});
    Tensor t = randomTensor({kE, kQ, kP, kP});
    Tensor u = randomTensor({kE, kQ, kQ, kP});
    Tensor points = randomTensor({kE, kQ, kQ, kQ});
    for (Tensor* scratch : {&t, &u, &points}) scratch->SetScratch(mode == kFusedWithScratch);
    if (mode != kOneByOne) engine_.BeginMultiKernelLaunch();
    engine_("T_e_r_a_b = V_r_c X_e_a_b_c", t, v, x);
    engine_("U_e_q_r_a = V_q_b T_e_r_a_b", u, v, t);
    engine_("P_e_p_q_r = W_e_p_q_r V_p_a U_e_q_r_a", points, w, v, u);
    engine_("U_e_p_q_c = V_r_c P_e_p_q_r", u, v, points);
    engine_("T_e_p_b_c = V_q_b U_e_p_q_c", t, v, u);
    engine_("Y_e_a_b_c = V_p_a T_e_p_b_c", y, v, t);
    if (mode != kOneByOne) engine_.EndMultiKernelLaunch();
    expectReference("pl,qm,rn,epqr,pa,qb,rc,eabc->elmn", {&v, &v, &v, &w, &v, &v, &v, &x}, y);
    if (mode != kFusedWithScratch) expectReference("qb,rc,epqr->epbc", {&v, &v, &points}, t);
  }
}

TEST_P(AcroEngine, TheDiffusionSequence) {
  Tensor v = randomTensor({kQ, kP});
  Tensor slope = randomTensor({kQ, kP});
  Tensor k = randomTensor({kE, 3, 3, kQ, kQ, kQ});
  Tensor x = randomTensor({kE, kP, kP, kP});
  // Along each axis, the matrix for each direction of the gradient.
  std::vector<Tensor> stacks;
  for (int axis = 0; axis < 3; ++axis) {
    stacks.emplace_back(3, kQ, kP);
    for (int m = 0; m < 3; ++m)
      std::copy_n((m == axis ? slope : v).GetData(), kQ * kP, &stacks[axis](m, 0, 0));
  }
  for (const bool scratch : {false, true}) {
    Tensor y = randomTensor({kE, kP, kP, kP});
    Tensor s = randomTensor({kE, kP, kP, kQ});
    Tensor t = randomTensor({kE, kP, kQ, kQ});
    Tensor g = randomTensor({3, kE, kQ, kQ, kQ});
    Tensor h = randomTensor({3, kE, kQ, kQ, kQ});
    for (Tensor* tensor : {&s, &t, &g, &h}) tensor->SetScratch(scratch);
    const auto matrix = [&](int axis, int m) -> Tensor& { return axis == m ? slope : v; };
    engine_.BeginMultiKernelLaunch();
    for (int m = 0; m < 3; ++m) {
      SliceTensor part(g, m);
      if (m != 1) engine_("S_e_a_b_r = B_r_c X_e_a_b_c", s, matrix(2, m), x);
      engine_("T_e_a_q_r = B_q_b S_e_a_b_r", t, matrix(1, m), s);
      engine_("G_e_p_q_r = B_p_a T_e_a_q_r", part, matrix(0, m), t);
    }
    engine_("H_m_e_p_q_r = K_e_m_n_p_q_r G_n_e_p_q_r", h, k, g);
    for (int m = 0; m < 3; ++m) {
      SliceTensor part(h, m);
      engine_("T_e_c_p_q = B_r_c H_e_p_q_r", t, matrix(2, m), part);
      engine_("S_e_b_c_p = B_q_b T_e_c_p_q", s, matrix(1, m), t);
      engine_(m == 0 ? "Y_e_a_b_c = B_p_a S_e_b_c_p" : "Y_e_a_b_c += B_p_a S_e_b_c_p", y,
              matrix(0, m), s);
    }
    engine_.EndMultiKernelLaunch();

    Tensor* const axes = stacks.data();
    expectReference("upl,uqm,urn,euvpqr,vpa,vqb,vrc,eabc->elmn",
                    {axes, axes + 1, axes + 2, &k, axes, axes + 1, axes + 2, &x}, y);
    if (!scratch) expectReference("vpa,vqb,vrc,eabc->vepqr", {axes, axes + 1, axes + 2, &x}, g);
  }
}

TEST_P(AcroEngine, BindsByPositionAndSeesOldValues) {
  Tensor a = tensorOf({2}, {1, 2});
  Tensor b = tensorOf({2}, {10, 20});
  engine_("A_i -= B_i B_i", a, a, b);
  EXPECT_EQ(a.IsOnGPU(), GetParam() == "GPU");
  EXPECT_EQ(TensorEngine::IsGPUAvailable(), paddle::gpuCount() > 0);
  EXPECT_EQ(valuesOf(a), Doubles({-9, -38}));
  EXPECT_TRUE(paddle::mentions(engine_.GetImplementation("A_i = B_i", a, b),
                               {GetParam() == "GPU" ? "__global__" : "Interpreted\n"}));
  EXPECT_EQ(valuesOf(a), Doubles({-9, -38}));
}

TEST_P(AcroEngine, ALaunchKeepsItsOrderAtAnyLength) {
  Tensor one = tensorOf({2, 1, 1}, {1, 1});
  Tensor count = tensorOf({2, 1, 1}, {0, 0});
  Tensor det(2);
  count.SetScratch();
  engine_.BeginMultiKernelLaunch();
  for (int i = 0; i < 300; ++i) engine_("C_e_i_j += O_e_i_j", count, one);
  engine_.BatchMatrixDet(det, count);
  engine_.EndMultiKernelLaunch();
  EXPECT_EQ(valuesOf(det), Doubles({300, 300}));
}

TEST_P(AcroEngine, WritesATensorThatSharesMemoryWithScratch) {
  Tensor x = tensorOf({4}, {2, 2, 2, 2});
  Tensor y = tensorOf({4}, {0, 0, 0, 0});
  Tensor z(4);
  if (GetParam() == "GPU") y.MoveToGPU();
  Tensor scratch(4, y.GetData(), y.GetDeviceData(), y.IsOnGPU());
  scratch.SetScratch();
  engine_.BeginMultiKernelLaunch();
  engine_("S_e = X_e", scratch, x);
  engine_("Z_e = S_e X_e", z, scratch, x);
  engine_("Y_e = Z_e X_e", y, z, x);
  engine_("Z_e = Y_e", z, y);
  engine_.EndMultiKernelLaunch();
  EXPECT_EQ(valuesOf(y), Doubles({8, 8, 8, 8}));
}

TEST_P(AcroEngine, InvertsInPlaceAndMovesValuesByIndex) {
  Tensor a = tensorOf({1, 2, 2}, {1, 2, 0, 4});
  Tensor det(1);
  engine_.Clear();
  engine_.BatchMatrixInvDet(a, det, a);
  EXPECT_EQ(valuesOf(a), Doubles({1, -0.5, 0, 0.25}));
  EXPECT_EQ(valuesOf(det), Doubles({4}));

  IndexMapping map(3, 4);
  std::copy_n(std::array{2, 0, 2, 0}.begin(), 4, &map[0]);
  Tensor nodes = tensorOf({3}, {1, 2, 3});
  engine_.FlatIndexedScatter(a, nodes, map);
  engine_.FlatIndexedSumGather(nodes, a, map);
  EXPECT_EQ(valuesOf(a), Doubles({3, 1, 3, 1}));
  EXPECT_EQ(valuesOf(nodes), Doubles({2, 0, 6}));
  EXPECT_REFUSED(engine_.FlatIndexedScatter(a, det, map), "domain 3");
  map.SwitchFromGPU();
  map[1] = 3;
  EXPECT_REFUSED(engine_.FlatIndexedScatter(a, nodes, map), "entry 1 is 3");
}

TEST_P(AcroEngine, RefusesAndStaysUsable) {
  Tensor two = tensorOf({2}, {1, 2});
  Tensor three(3);
  Tensor square(4, 4);
  Tensor none;
  for (const char* text :
       {"i->i", "A = B_i", "A_i = B_i + B_i", "A_i = B_i;", "A_i = B_i C_i", "A_i = B_i_j", ""})
    EXPECT_THROW(engine_(text, two, two), std::runtime_error) << text;
  EXPECT_REFUSED(engine_("A_i = B_i", two, none), "Init");
  EXPECT_REFUSED(engine_.BatchMatrixInverse(square, square), "from 1 to 3");
  EXPECT_REFUSED(engine_.SetExecutorType("Other"), "CPUInterpreted");
  EXPECT_REFUSED(engine_.EndMultiKernelLaunch(), "no multi-kernel launch");
  engine_.BeginMultiKernelLaunch();
  EXPECT_REFUSED(engine_.BeginMultiKernelLaunch(), "already");
  EXPECT_REFUSED(engine_("A_i = B_i", three, two), "index i is 2");
  EXPECT_REFUSED(engine_.GetImplementation("A_i = B_i", two, two), "inside");
  engine_("A_i = B_j", three, two);
  engine_.EndMultiKernelLaunch();
  EXPECT_EQ(valuesOf(three), Doubles({3, 3, 3}));
}

}  // namespace
}  // namespace acro
