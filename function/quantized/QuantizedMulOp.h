// QuantizedMulOp: a product of 8-bit matrices, exact to the bit.
#pragma once

#include <map>

#include "paddle/function/mul/MulOp.h"
#include "paddle/math/base/HostDevice.h"

namespace paddle {

/// What may differ between the columns of B and C.
struct QuantizedColumn {
  int32_t bZeroPoint = 0;
  /// A sum's multiplier is fraction x 2^(-31 - shift).
  int32_t fraction = 0;
  /// Negative for a shift to the left.
  int32_t shift = 0;
};

/// The columns that a config describes: one for each of B's, or else one that stands for them all.
struct QuantizedColumns {
  std::vector<QuantizedColumn> each;
  int32_t leastZeroPoint = 0;
  int32_t mostZeroPoint = 0;
  /// Copies of `each` by the GPU's number, made at the first call there.
  std::map<int, Array> onGpus;
};

/// Turns a sum into a byte, with two roundings.
struct Requantizer {
  int32_t zeroPoint = 0;
  /// The least value of C's type: 0 or -128.
  int32_t least = 0;

  static PADDLE_HOST_DEVICE int32_t saturated(int64_t value) {
    return static_cast<int32_t>(value < INT32_MIN   ? INT32_MIN
                                : value > INT32_MAX ? INT32_MAX
                                                    : value);
  }

  /// With its bias, a sum may need 33 bits. An int8 is returned as its byte.
  PADDLE_HOST_DEVICE uint8_t operator()(int64_t sum, const QuantizedColumn& column) const {
    const int shift = column.shift;
    if (shift < 0) sum = saturated(sum * (int64_t{1} << -shift));
    int64_t high = (sum * column.fraction + (1 << 30)) >> 31;
    if (shift > 0) {
      const int64_t size =
          ((static_cast<uint32_t>(high < 0 ? -high : high) >> (shift - 1)) + 1) / 2;
      high = high < 0 ? -size : size;
    }
    const int64_t value = high + zeroPoint;
    return static_cast<uint8_t>(value < least ? least : value > least + 255 ? least + 255 : value);
  }
};

struct QuantizedProblem {
  /// The operands and the batch, in C's type. With int32, C takes the sums themselves.
  MulProblem layout;
  /// Whether A's bytes are int8, and whether B's are.
  std::array<bool, 2> isSigned{};
  int32_t aZeroPoint = 0;
  std::shared_ptr<QuantizedColumns> columns;
  Requantizer requantizer;
  const int32_t* bias = nullptr;
  int64_t biasStride = 0;

  bool raw() const { return layout.type == VALUE_TYPE_INT32; }
  const QuantizedColumn& column(size_t j) const {
    return columns->each[columns->each.size() > 1 ? j : 0];
  }
  /// The middle of a factor's type.
  int32_t middleOf(MulSlot slot) const { return isSigned[slot] ? 0 : 128; }
  /// What a factor's byte is xor-ed with to give its value less that middle, as an int8.
  uint8_t flipOf(MulSlot slot) const { return isSigned[slot] ? 0 : 0x80; }
};

/// A back end multiplies a - aCentre by b - bCentre, as its instructions want them. This corrects
/// its sums, modulo 2^32, which is exact because the true sums fit.
struct Correction {
  Correction(const QuantizedProblem& problem, uint32_t aCentre, uint32_t ownBCentre)
      : aShift(aCentre - problem.aZeroPoint),
        rowShift(static_cast<uint32_t>(problem.layout.k()) * aShift),
        bCentre(ownBCentre) {}

  /// The row's and the column's sums are of the centred factors.
  PADDLE_HOST_DEVICE int64_t operator()(uint32_t dot, uint32_t rowSum, uint32_t colSum,
                                        const QuantizedColumn& column, int32_t bias) const {
    const uint32_t bShift = bCentre - column.bZeroPoint;
    return int64_t{static_cast<int32_t>(dot + bShift * (rowSum + rowShift) + aShift * colSum)} +
           bias;
  }

  uint32_t aShift, rowShift, bCentre;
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
  MulOp layout_;
  QuantizedProblem settings_;
};

}  // namespace paddle
