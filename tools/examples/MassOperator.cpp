// Applies the mass operator of trilinear finite elements on the unit cube, in one fused launch.
#include <cmath>
#include <iostream>
#include <numeric>

#include "AcroTensor.hpp"

int main() try {
  constexpr int kElements = 32 * 32 * 32;
  constexpr int kNodes = 2;
  constexpr int kPoints = 2;

  // The two linear basis functions at the Gauss points, and each point's share of the volume.
  acro::Tensor basis(kPoints, kNodes);
  for (int p = 0; p < kPoints; ++p) {
    basis(p, 1) = 0.5 + (p - 0.5) / std::sqrt(3.0);
    basis(p, 0) = 1 - basis(p, 1);
  }
  acro::Tensor weights(kElements, kPoints, kPoints, kPoints);
  weights.Set(1.0 / weights.GetSize());
  acro::Tensor x(kElements, kNodes, kNodes, kNodes);
  acro::Tensor y(kElements, kNodes, kNodes, kNodes);
  x.Set(1);

  acro::Tensor t(kElements, kPoints, kNodes, kNodes);
  acro::Tensor u(kElements, kPoints, kPoints, kNodes);
  acro::Tensor v(kElements, kPoints, kPoints, kPoints);
  for (acro::Tensor* scratch : {&t, &u, &v}) scratch->SetScratch();

  acro::TensorEngine engine(acro::isCudaReady() ? "Cuda" : "CPUInterpreted");
  engine.BeginMultiKernelLaunch();
  engine("T_e_r_a_b = B_r_c X_e_a_b_c", t, basis, x);
  engine("U_e_q_r_a = B_q_b T_e_r_a_b", u, basis, t);
  engine("V_e_p_q_r = W_e_p_q_r B_p_a U_e_q_r_a", v, weights, basis, u);
  engine("U_e_p_q_c = B_r_c V_e_p_q_r", u, basis, v);
  engine("T_e_p_b_c = B_q_b U_e_p_q_c", t, basis, u);
  engine("Y_e_a_b_c = B_p_a T_e_p_b_c", y, basis, t);
  engine.EndMultiKernelLaunch();

  // Applied to the constant 1, the operator's results add up to the volume.
  y.MoveFromGPU();
  const double volume = std::accumulate(y.GetData(), y.GetData() + y.GetSize(), 0.0);
  std::cout << "the cube's volume, by " << engine.GetExecType() << ": " << volume << '\n';
  return std::abs(volume - 1) < 1e-9 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
