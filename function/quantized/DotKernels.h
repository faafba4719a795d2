// The inner loops of the 8-bit product on the CPU. Each works on 32-bit words that hold
// neighbouring terms: A's from 0 to 255, and B's from -128 to 127.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "paddle/function/quantized/QuantizedMulOp.h"

namespace paddle {

struct DotKernel {
  static constexpr size_t kRows = 6;
  static constexpr size_t kMaxCols = 64;

  const char* name;
  /// 4 of 8 bits, or 2 of 16.
  size_t termsOfWord;
  size_t cols;
  /// sums[kRows][cols] from a[words][kRows] and b[words][cols].
  void (*multiply)(const int32_t* a, const int32_t* b, size_t words, int32_t* sums);
};

/// Those that this processor can run, the fastest first.
std::vector<DotKernel> dotKernels();

void multiplyQuantized(const QuantizedProblem& problem, const DotKernel& kernel,
                       Workspace& workspace);

}  // namespace paddle
