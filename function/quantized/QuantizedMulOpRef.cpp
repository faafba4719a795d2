// The definition, in 64-bit integers.
#include <algorithm>

#include "paddle/function/quantized/QuantizedMulOp.h"

namespace paddle {
namespace {

int64_t within32Bits(int64_t value) { return std::clamp<int64_t>(value, INT32_MIN, INT32_MAX); }

int64_t stepsOf(int64_t sum, const QuantizedColumn& by) {
  const int64_t scaled = by.shift < 0 ? within32Bits(sum * (int64_t{1} << -by.shift)) : sum;
  const int64_t high = (scaled * by.fraction + (int64_t{1} << 30)) >> 31;
  const int64_t divisor = int64_t{1} << std::max(by.shift, 0);
  return (high + (high < 0 ? -divisor : divisor) / 2) / divisor;
}

}  // namespace

void QuantizedMulOp::reference(const QuantizedProblem& problem) {
  const MulProblem& p = problem.layout;
  for (size_t step = 0; step < loopCount(p.batch); ++step) {
    const LoopOffsets start = loopOffsets(p.batch, step);
    const auto at = [&](MulSlot slot, size_t row, size_t col) {
      return start[slot] + static_cast<int64_t>(row) * p.operands[slot].rowStride +
             static_cast<int64_t>(col) * p.operands[slot].colStride;
    };
    const auto byte = [&](MulSlot slot, size_t row, size_t col) -> int64_t {
      const int64_t bits = static_cast<const uint8_t*>(p.operands[slot].data)[at(slot, row, col)];
      return problem.isSigned[slot] && bits > 127 ? bits - 256 : bits;
    };
    for (size_t i = 0; i < p.m(); ++i) {
      for (size_t j = 0; j < p.n(); ++j) {
        const QuantizedColumn& column = problem.column(j);
        int64_t sum = problem.bias != nullptr
                          ? problem.bias[static_cast<int64_t>(j) * problem.biasStride]
                          : 0;
        for (size_t k = 0; k < p.k(); ++k)
          sum +=
              (byte(kSlotA, i, k) - problem.aZeroPoint) * (byte(kSlotB, k, j) - column.bZeroPoint);
        const int64_t value =
            problem.raw() ? sum : stepsOf(sum, column) + problem.requantizer.zeroPoint;
        visitTypeAmong<uint8_t, int8_t, int32_t>(p.type, [&](auto zero) {
          using Limits = std::numeric_limits<decltype(zero)>;
          static_cast<decltype(zero)*>(p.c().data)[at(kSlotC, i, j)] =
              static_cast<decltype(zero)>(std::clamp<int64_t>(value, Limits::min(), Limits::max()));
        });
      }
    }
  }
}

}  // namespace paddle
