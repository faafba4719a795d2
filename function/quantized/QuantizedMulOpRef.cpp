// The definition, in 64-bit integers.
#include <algorithm>

#include "paddle/function/quantized/QuantizedMulOp.h"

namespace paddle {
namespace {

int64_t within32Bits(int64_t value) { return std::clamp<int64_t>(value, INT32_MIN, INT32_MAX); }

uint8_t byteOf(int64_t sum, const Requantizer& by) {
  const int64_t scaled = by.shift < 0 ? within32Bits(sum * (int64_t{1} << -by.shift)) : sum;
  const int64_t high = (scaled * by.fraction + (int64_t{1} << 30)) >> 31;
  const int64_t divisor = int64_t{1} << std::max(by.shift, 0);
  const int64_t rounded = (high + (high < 0 ? -divisor : divisor) / 2) / divisor;
  return static_cast<uint8_t>(std::clamp<int64_t>(rounded + by.zeroPoint, 0, 255));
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
      return static_cast<const uint8_t*>(p.operands[slot].data)[at(slot, row, col)];
    };
    for (size_t i = 0; i < p.m(); ++i) {
      for (size_t j = 0; j < p.n(); ++j) {
        int64_t sum = problem.bias != nullptr
                          ? problem.bias[static_cast<int64_t>(j) * problem.biasStride]
                          : 0;
        for (size_t k = 0; k < p.k(); ++k)
          sum +=
              (byte(kSlotA, i, k) - problem.aZeroPoint) * (byte(kSlotB, k, j) - problem.bZeroPoint);
        if (problem.raw) {
          static_cast<int32_t*>(p.c().data)[at(kSlotC, i, j)] =
              static_cast<int32_t>(within32Bits(sum));
        } else {
          static_cast<uint8_t*>(p.c().data)[at(kSlotC, i, j)] = byteOf(sum, problem.requantizer);
        }
      }
    }
  }
}

}  // namespace paddle
