// QuantizedMulOp: a product of QASYMM8 matrices, exact to the bit.
#pragma once

#include "paddle/function/mul/MulOp.h"
#include "paddle/math/base/HostDevice.h"

namespace paddle {

/// Turns a sum into a byte: times fraction x 2^(-31 - shift), with two roundings.
struct Requantizer {
  int32_t fraction = 0;
  /// Negative for a shift to the left.
  int shift = 0;
  int32_t zeroPoint = 0;

  static PADDLE_HOST_DEVICE int32_t saturated(int64_t value) {
    return static_cast<int32_t>(value < INT32_MIN   ? INT32_MIN
                                : value > INT32_MAX ? INT32_MAX
                                                    : value);
  }

  /// With its bias, a sum may need 33 bits.
  PADDLE_HOST_DEVICE uint8_t operator()(int64_t sum) const {
    if (shift < 0) sum = saturated(sum * (int64_t{1} << -shift));
    int64_t high = (sum * fraction + (1 << 30)) >> 31;
    if (shift > 0) {
      const int64_t size =
          ((static_cast<uint32_t>(high < 0 ? -high : high) >> (shift - 1)) + 1) / 2;
      high = high < 0 ? -size : size;
    }
    const int64_t value = high + zeroPoint;
    return static_cast<uint8_t>(value < 0 ? 0 : value > 255 ? 255 : value);
  }
};

struct QuantizedProblem {
  /// The operands and the batch. C's strides count its own elements.
  MulProblem layout;
  /// Whether C takes the int32 sums.
  bool raw = false;
  int32_t aZeroPoint = 0;
  int32_t bZeroPoint = 0;
  Requantizer requantizer;
  const int32_t* bias = nullptr;
  int64_t biasStride = 0;
};

/// A back end multiplies a - aCentre by b - bCentre, as its instructions want them. This corrects
/// its sums, modulo 2^32, which is exact because the true sums fit.
struct Correction {
  Correction(const QuantizedProblem& problem, uint32_t aCentre, uint32_t bCentre)
      : u(aCentre - problem.aZeroPoint),
        v(bCentre - problem.bZeroPoint),
        constant(static_cast<uint32_t>(problem.layout.k()) * u * v) {}

  /// The row's and the column's sums are of the centred factors.
  PADDLE_HOST_DEVICE int64_t operator()(uint32_t dot, uint32_t rowSum, uint32_t colSum,
                                        int32_t bias) const {
    return int64_t{static_cast<int32_t>(dot + (v * rowSum + constant) + u * colSum)} + bias;
  }

  uint32_t u, v, constant;
};

class QuantizedMulOp {
 public:
  static const FunctionSchema& schema();
  void configure(const FuncConfig& config);
  QuantizedProblem validate(const BufferArgs& inputs, const BufferArgs& outputs) const;

  static size_t ops(const QuantizedProblem& problem) { return MulOp::ops(problem.layout); }
  static void reference(const QuantizedProblem& problem);
  static void cpu(const QuantizedProblem& problem, Workspace& workspace);
  static void gpu(const QuantizedProblem& problem, Workspace& workspace);
  static std::vector<Case> cases();

 private:
  QuantizedProblem settings_;
};

}  // namespace paddle
