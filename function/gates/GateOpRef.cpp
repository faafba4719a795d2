// The definition of the gates, as naive loops in double precision over each gate's whole matrix.
#include <vector>

#include "paddle/function/gates/GateOp.h"

namespace paddle {
namespace {

template <class T>
std::vector<complex128> wholeMatrix(const GateProblem& problem) {
  const auto g = [&](int index) {
    return complex128(static_cast<const T*>(problem.numbers.data)[problem.numbers.offset(index)]);
  };
  const complex128 i(0, 1);
  switch (problem.kind) {
    case GateKind::kX:
      return {0, 1, 1, 0};
    case GateKind::kY:
      return {0, -i, i, 0};
    case GateKind::kZ:
      return {1, 0, 0, -1};
    case GateKind::kZPow:
      return {1, 0, 0, g(0)};
    case GateKind::kSwap:
      return {1, 0, 0, 0, /**/ 0, 0, 1, 0, /**/ 0, 1, 0, 0, /**/ 0, 0, 0, 1};
    case GateKind::kFsim:
      return {1, 0, 0, 0, /**/ 0, g(0), g(1), 0, /**/ 0, g(2), g(3), 0, /**/ 0, 0, 0, g(4)};
    case GateKind::kMatrix:
      break;
  }
  std::vector<complex128> matrix(size_t{1} << (2 * problem.targetCount));
  for (size_t index = 0; index < matrix.size(); ++index) matrix[index] = g(static_cast<int>(index));
  return matrix;
}

template <class T>
void applyToState(const GateProblem& problem, const std::vector<complex128>& matrix, T* state) {
  const int64_t size = int64_t{1} << problem.qubits;
  const int64_t side = int64_t{1} << problem.targetCount;
  std::vector<complex128> old(size);
  for (int64_t index = 0; index < size; ++index) old[index] = state[index * problem.stride];

  for (int64_t index = 0; index < size; ++index) {
    if ((index & problem.controlMask) != problem.controlMask) continue;
    int64_t row = 0;
    for (int j = 0; j < problem.targetCount; ++j) row |= (index >> problem.targets[j] & 1) << j;
    complex128 sum = 0;
    for (int64_t col = 0; col < side; ++col) {
      int64_t source = index;
      for (int j = 0; j < problem.targetCount; ++j)
        source ^= ((row ^ col) >> j & 1) << problem.targets[j];
      // The zeros of a named gate are no terms, so they do not spread a NaN.
      const complex128 entry = matrix[row * side + col];
      if (entry != 0.0 || problem.kind == GateKind::kMatrix) sum += entry * old[source];
    }
    state[index * problem.stride] = T(sum);
  }
}

}  // namespace

void GateOp::reference(const GateProblem& problem) {
  visitTypeAmong<complex64, complex128>(problem.type, [&](auto zero) {
    using T = decltype(zero);
    const std::vector<complex128> matrix = wholeMatrix<T>(problem);
    for (size_t step = 0; step < loopCount(problem.batch); ++step) {
      applyToState(problem, matrix,
                   static_cast<T*>(problem.state) + loopOffsets(problem.batch, step)[0]);
    }
  });
}

}  // namespace paddle
