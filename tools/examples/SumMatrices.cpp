// Sums a thousand weighted 3 x 3 matrices with Acrotensor's interface.
#include <iostream>

#include "AcroTensor.hpp"

int main() try {
  constexpr int kCount = 1000;
  acro::Tensor matrices(kCount, 3, 3);
  acro::Tensor weights(kCount);
  acro::Tensor sum(3, 3);
  for (int i = 0; i < matrices.GetSize(); ++i) matrices[i] = i % 9;
  weights.Set(0.5);

  acro::TensorEngine engine(acro::isCudaReady() ? "Cuda" : "CPUInterpreted");
  engine("S_i_j = A_n_i_j B_n", sum, matrices, weights);
  sum.MoveFromGPU();
  sum.Print();
  return sum(2, 2) == 8 * 0.5 * kCount ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
